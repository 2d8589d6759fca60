import { Calendar } from "../../analysis/sessions/calendar.ts";
import { type Grouping, isWithinThread } from "../../analysis/sessions/groupings.ts";
import { shortNames } from "../../analysis/sessions/projects.ts";
import { addAmounts, NO_TIER, type RequestPlace, type SessionRow } from "../../analysis/sessions/sessions.ts";
import { isBounded } from "../../model/period.ts";
import { groupBy, largest } from "../../support/collections.ts";
import { grouped, lastPartOf, plural, shortId } from "../../support/words.ts";
import { barColumn, costCell, costNote, requestsColumn, usageColumns } from "../kit/columns.ts";
import { shortFolder } from "../kit/heading.ts";
import { markdownRows, markdownText } from "../kit/markdown.ts";
import { isUnknown, requestCount } from "../kit/requests.ts";
import { type Column, table } from "../kit/table.ts";
import { oneLine, paint, paragraphs, type Screen, truncate, widthOf, wrap } from "../kit/text.ts";
import { numberOfRequest } from "./document.ts";
import { detailOf, type SessionList, titleOf } from "./list.ts";

const KEY_TITLES: Partial<Record<Grouping, string>> = { week: "Week from", version: "Codex" };

const keyTitle = (by: Grouping): string => KEY_TITLES[by] ?? by.charAt(0).toUpperCase() + by.slice(1);

const isFolderKey = (by: Grouping): boolean => by === "project" || by === "repository";

/** About how much of the screen the columns take that every table keeps, and all the usual ones. */
const NUMBERS_WIDTH = 36;
const ALL_NUMBERS_WIDTH = 58;

/** Shortens each name, unless that would make two of them the same. */
function shortened(names: readonly string[], shorten: (name: string) => string): (name: string) => string {
  const alike = groupBy(new Set(names), shorten);
  return (name) => (alike.get(shorten(name))?.length === 1 ? shorten(name) : name);
}

function folderNames(screen: Screen, folders: readonly string[]): (folder: string) => string {
  const room = Math.max(20, screen.width - NUMBERS_WIDTH);
  const short = shortNames([...new Set(folders.map(shortFolder))]);
  const cut = shortened([...short.values()], (name) => truncate(name, room));
  return (folder) => {
    const name = shortFolder(folder);
    return widthOf(name) <= screen.width - ALL_NUMBERS_WIDTH ? name : cut(short.get(name) ?? name);
  };
}

/** A row that sums others up. It has one key, its label, and no session. */
const sumRow = (label: string, rows: readonly SessionRow[]): SessionRow => ({
  keys: [label],
  root: null,
  place: null,
  sessions: 0,
  threads: 0,
  lastActiveAt: 0,
  counterDiffers: false,
  ...addAmounts(rows),
});

const isSum = ({ sessions }: SessionRow): boolean => sessions === 0;

/** The least width of a name that may be cut to make room for the numbers. */
const NAME_WIDTH = 14;

function keyColumn(screen: Screen, { shown, leftOut }: SessionList, by: Grouping, index: number): Column<SessionRow> {
  const title = keyTitle(by);
  const keyOf = ({ keys }: SessionRow) => keys[index] ?? "";
  const named = (nameOf: (row: SessionRow) => string) => (row: SessionRow) => (isSum(row) ? keyOf(row) : nameOf(row));
  const allKeys = () => [...shown, ...leftOut].map(keyOf);
  if (isFolderKey(by)) {
    const nameOf = folderNames(screen, allKeys());
    return { title, least: 20, cell: named((row) => nameOf(keyOf(row))) };
  }
  if (by === "session") {
    const nameOf = shortened(allKeys(), shortId);
    return { title, cell: named((row) => nameOf(keyOf(row)) + (row.counterDiffers ? "*" : "")) };
  }
  return { title, least: by === "model" ? 20 : undefined, cell: keyOf };
}

function placeColumns(list: SessionList): Column<SessionRow>[] {
  const { by, calendar } = list;
  const of = (cell: (place: RequestPlace) => string) => (row: SessionRow) => (row.place ? cell(row.place) : "");
  const thread: Column<SessionRow> = {
    title: "Thread",
    cell: ({ place, keys: [label = ""] }) => (place ? shortId(place.thread.id) : label),
  };
  const ended = ({ lastActiveAt }: SessionRow) => (lastActiveAt ? calendar.minute(lastActiveAt) : "");
  if (by[0] === "request")
    return [
      thread,
      { title: "Request", align: "right", cell: of(numberOfRequest) },
      { title: "Ended", cell: ended },
      { title: "Model", least: NAME_WIDTH, rank: 1, cell: of(({ request }) => request.settings.model ?? "") },
    ];
  return [
    thread,
    { title: "Turn", align: "right", cell: of(({ request }) => String(request.turn)) },
    { title: "Ended", rank: 4, cell: ended },
    { title: "Prompt", least: 10, rank: 1, cell: (row) => oneLine(titleOf(list, row) ?? "") },
  ];
}

/** The name that the user gave a session's file, if it says more than the id does. */
function givenName({ names }: SessionList, { root }: SessionRow): string {
  const name = root && names.get(root.id);
  if (!root || !name || root.id.includes(name)) return "";
  const short = shortened([...names.values()], lastPartOf)(name);
  return short.includes(root.id) ? "" : short;
}

function labelColumns(screen: Screen, list: SessionList): Column<SessionRow>[] {
  const { by, calendar, names } = list;
  if (isWithinThread(by[0])) return placeColumns(list);
  const keys = by.map((one, index) => keyColumn(screen, list, one, index));
  if (!by.includes("session"))
    return [
      ...keys,
      { title: "Sessions", align: "right", rank: 3, cell: (row) => (isSum(row) ? "" : grouped(row.sessions)) },
    ];
  const title: Column<SessionRow> = { title: "Title", least: 18, cell: (row) => oneLine(titleOf(list, row) ?? "") };
  if (names.size > 0)
    return [
      ...keys,
      { title: "Named", least: NAME_WIDTH, cell: (row) => (list.titled ? givenName(list, row) : "") },
      { ...title, least: 10, rank: 3 },
      {
        title: "Turns",
        align: "right",
        rank: 2,
        cell: ({ root }) => (root && by.length === 1 ? grouped(root.turns) : ""),
      },
    ];
  const active = ({ lastActiveAt }: SessionRow) => (lastActiveAt && by.length === 1 ? calendar.day(lastActiveAt) : "");
  return [...keys, { title: "Active", rank: 2, cell: active }, by.length > 1 ? { ...title, rank: 2 } : title];
}

/** A row with some requests that left no usage: its tokens are the least that it used. */
const isShort = ({ totals }: SessionRow): boolean => totals.unrecordedRequests > 0 && !isUnknown(totals);

const SHORT_MARK: Column<SessionRow> = { title: "", cell: (row) => (isShort(row) ? "+" : "") };

/** Where room is short, input and output give way: after the text if runs are compared, and else before it. */
function numberColumns(list: SessionList, total: SessionRow): Column<SessionRow>[] {
  const { by, names } = list;
  const hasLongText = names.size === 0 && by.some((one) => one === "session" || one === "turn" || isFolderKey(one));
  const usage = usageColumns(total.totals).flatMap((column): Column<SessionRow>[] => {
    if (column.title === "Cached" && isWithinThread(by[0])) return [{ ...column, rank: 2 }];
    if (column.title === "Total") return [column, SHORT_MARK];
    return [/^(In|Out)put$/.test(column.title) ? { ...column, rank: hasLongText ? 5 : 2 } : column];
  });
  return by[0] === "request" ? usage : [{ ...requestsColumn, rank: by[0] === "turn" ? 2 : undefined }, ...usage];
}

function columnsOf(screen: Screen, list: SessionList, total: SessionRow): Column<SessionRow>[] {
  const traceId = ({ place }: SessionRow) => (place && detailOf(list, place)?.traceId) ?? "";
  return [...labelColumns(screen, list), ...numberColumns(list, total), { title: "Trace", cell: traceId }];
}

/** Also says what a bound such as `5h` came to. */
function periodWords({ period, calendar }: SessionList): string {
  if (!isBounded(period)) return "";
  const from = Number.isFinite(period.from) ? ` from ${calendar.minute(period.from)}` : "";
  const to = Number.isFinite(period.to) ? ` until ${calendar.minute(period.to)}` : "";
  return `${from}${to} (${calendar.timeZone ?? "local time"})`;
}

function headline(list: SessionList, { totals, cost }: SessionRow): string {
  const tokens = plural(totals.usage.total, "token");
  const amount = isUnknown(totals) ? "Unknown usage" : totals.unrecordedRequests > 0 ? `At least ${tokens}` : tokens;
  const dollars = cost.pricedTokens > 0 ? `, or ${costCell(cost)} at API prices,` : "";
  return `${amount}${dollars} in ${plural(requestCount(totals), "request")}${periodWords(list)}.`;
}

function notesOf({ by, shown, leftOut, priced }: SessionList, { totals, cost }: SessionRow): string[] {
  const tier = by.indexOf("tier");
  const notes = [
    leftOut.length > 0 &&
      `${grouped(shown.length)} of ${grouped(shown.length + leftOut.length)} rows are shown; --limit N shows more, and --limit 0 all.`,
    totals.unrecordedRequests > 0 &&
      `${plural(totals.unrecordedRequests, "request")} left no usage. A row with + used more than it shows, and ? is unknown.`,
    by.includes("session") &&
      shown.some((row) => row.counterDiffers) &&
      "* Codex's own counter gives another total; `inspect explain ID` says why.",
    shown.some(({ keys }) => keys[tier] === NO_TIER) &&
      `"${NO_TIER}" is the standard tier, or one that was not recorded, as before Codex 0.144.`,
    priced && costNote(cost),
  ];
  return notes.flatMap((note) => note || []);
}

function rowsOf({ shown, leftOut, leavesOutOldest }: SessionList): { rows: SessionRow[]; total: SessionRow } {
  const total = sumRow("Total", [...shown, ...leftOut]);
  const label = `${grouped(leftOut.length)} ${leavesOutOldest ? "earlier" : "more"}`;
  const rest = leftOut.length > 0 ? [sumRow(label, leftOut)] : [];
  return { rows: leavesOutOldest ? [...rest, ...shown, total] : [...shown, ...rest, total], total };
}

const NEXT_STEPS: Partial<Record<Grouping, string>> = {
  session: "`inspect ID` shows a session's turns.",
  turn: "`inspect THREAD --turn N` shows a turn, and `inspect export` its trace.",
  request: "--format csv lists every request, with its response id.",
};

const noSession = (list: SessionList): string => `No session was found${periodWords(list)}.`;

export function sessionsReport(screen: Screen, list: SessionList): string[] {
  if (list.shown.length === 0) return wrap(screen, noSession(list));
  const { rows, total } = rowsOf(list);
  const most = largest(list.shown, ({ totals }) => totals.usage.total);
  const bars = barColumn<SessionRow>((row) => (isSum(row) ? 0 : row.totals.usage.total / most), 6);
  return paragraphs(
    wrap(screen, headline(list, total)).map((line) => paint(screen, "bold", line)),
    table(screen, [...columnsOf(screen, list, total), bars], rows, (row) => (row === total ? "bold" : undefined)),
    [...notesOf(list, total), NEXT_STEPS[list.by[0]] ?? []].flat().flatMap((note) => wrap(screen, note)),
  );
}

/** Wide enough that no name is cut. */
const PAGE: Screen = { width: 120, colour: false, calendar: new Calendar() };

export function sessionsMarkdown(list: SessionList): string[] {
  if (list.shown.length === 0) return [markdownText(noSession(list))];
  const { rows, total } = rowsOf(list);
  const columns = columnsOf(PAGE, list, total).flatMap((column): Column<SessionRow>[] => {
    if (column === SHORT_MARK || /^(Reasoning|Cache write)$/.test(column.title)) return [];
    return [
      column.title === "Total" ? { ...column, cell: (row) => column.cell(row, 0) + SHORT_MARK.cell(row, 0) } : column,
    ];
  });
  return paragraphs(
    [markdownText(headline(list, total))],
    markdownRows(columns, rows.slice(0, -1), total),
    ...notesOf(list, total).map((note) => [markdownText(note)]),
  );
}
