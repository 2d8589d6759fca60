import type { Grouping } from "../../analysis/sessions/groupings.ts";
import { shortNames } from "../../analysis/sessions/projects.ts";
import { addAmounts, type SessionRow } from "../../analysis/sessions/sessions.ts";
import { isBounded } from "../../model/period.ts";
import { groupBy, largest } from "../../support/collections.ts";
import { grouped, plural, shortId } from "../../support/words.ts";
import { barColumn, costNote, requestsColumn, usageColumns } from "../kit/columns.ts";
import { shortFolder } from "../kit/heading.ts";
import { isUnknown } from "../kit/requests.ts";
import { type Column, table } from "../kit/table.ts";
import { oneLine, paragraphs, type Screen, truncate, widthOf, wrap } from "../kit/text.ts";
import type { SessionList } from "./list.ts";

const KEY_TITLES: Record<Grouping, string> = {
  session: "Session",
  hour: "Hour",
  day: "Day",
  week: "Week from",
  month: "Month",
  model: "Model",
  project: "Project",
  repository: "Repository",
  version: "Codex",
};

/** About how much of the screen the columns take that every table keeps, and all the usual ones. */
const NUMBERS_WIDTH = 36;
const ALL_NUMBERS_WIDTH = 58;

/** Shortens each name, unless that would make two of them the same. */
function shortened(names: readonly string[], shorten: (name: string) => string): (name: string) => string {
  const alike = groupBy(names, shorten);
  return (name) => (alike.get(shorten(name))?.length === 1 ? shorten(name) : name);
}

function keyNamer(screen: Screen, { by, rows }: SessionList): (key: string) => string {
  const keys = rows.map(({ key }) => key);
  if (by === "session") return shortened(keys, shortId);
  if (by !== "project" && by !== "repository") return (key) => key;
  const room = Math.max(20, screen.width - NUMBERS_WIDTH);
  const short = shortNames(keys.map(shortFolder));
  const cut = shortened([...short.values()], (name) => truncate(name, room));
  return (key) => {
    const name = shortFolder(key);
    return widthOf(name) <= screen.width - ALL_NUMBERS_WIDTH ? name : cut(short.get(name) ?? name);
  };
}

/** A row with some requests that left no usage: its tokens are the least that it used. */
const isShort = ({ totals }: SessionRow): boolean => totals.unrecordedRequests > 0 && !isUnknown(totals);

function closingRow(key: string, rows: readonly SessionRow[]): SessionRow {
  return { key, root: null, sessions: 0, threads: 0, lastActiveAt: 0, counterDiffers: false, ...addAmounts(rows) };
}

function columnsOf(screen: Screen, list: SessionList, closing: readonly SessionRow[], total: SessionRow) {
  const { by, rows, shown, titles, calendar } = list;
  const nameOf = keyNamer(screen, list);
  const most = largest(rows.slice(0, shown), (row) => row.totals.usage.total);
  const ofSessions = by === "session";
  const hasLongText = ofSessions || by === "project" || by === "repository";
  const usage = usageColumns(total.totals).flatMap((column): Column<SessionRow>[] => {
    if (column.title === "Total") return [column, { title: "", cell: (row) => (isShort(row) ? "+" : "") }];
    return [hasLongText && /^(In|Out)put$/.test(column.title) ? { ...column, rank: 5 } : column];
  });
  const columns: Column<SessionRow>[] = [
    {
      title: KEY_TITLES[by],
      cell: (row) => (closing.includes(row) ? row.key : nameOf(row.key) + (row.root && row.counterDiffers ? "*" : "")),
    },
    { title: "Active", rank: 2, cell: (row) => (row.root && row.lastActiveAt ? calendar.day(row.lastActiveAt) : "") },
    { title: "Title", least: 18, cell: (row) => oneLine((row.root && titles?.get(row.key)) ?? "") },
    {
      title: "Sessions",
      align: "right",
      rank: 3,
      cell: (row) => (ofSessions || !row.sessions ? "" : grouped(row.sessions)),
    },
    requestsColumn,
    ...usage,
    barColumn((row) => (closing.includes(row) ? 0 : row.totals.usage.total / most), 6),
  ];
  return columns;
}

/** Says what a bound such as `5h` came to. */
function periodNote({ period, calendar }: SessionList): string {
  const from = Number.isFinite(period.from) ? ` from ${calendar.minute(period.from)}` : "";
  const to = Number.isFinite(period.to) ? ` until ${calendar.minute(period.to)}` : "";
  return `${from}${to} (${calendar.timeZone ?? "local time"})`;
}

export function sessionsReport(screen: Screen, list: SessionList): string[] {
  const { by, rows, shown, priced } = list;
  const period = isBounded(list.period) && periodNote(list);
  if (rows.length === 0) return wrap(screen, `No session was found${period || ""}.`);
  const visible = rows.slice(0, shown);
  const total = closingRow("Total", rows);
  const closing =
    rows.length > shown ? [closingRow(`${grouped(rows.length - shown)} more`, rows.slice(shown)), total] : [total];
  const { unrecordedRequests } = total.totals;
  const notes = [
    period && `Requests${period}.`,
    rows.length > shown &&
      `${grouped(shown)} of ${grouped(rows.length)} rows are shown; --limit N shows more, and --limit 0 all.`,
    unrecordedRequests > 0 &&
      `${plural(unrecordedRequests, "request")} left no usage. A row with + used more than it shows, and ? is unknown.`,
    by === "session" &&
      visible.some((row) => row.counterDiffers) &&
      "* Codex's own counter gives another total; `inspect explain ID` says why.",
    priced && costNote(total.cost),
  ];
  const columns = columnsOf(screen, list, closing, total);
  return paragraphs(
    table(screen, columns, [...visible, ...closing], (row) => (row === total ? "bold" : undefined)),
    notes.flatMap((note) => (note ? wrap(screen, note) : [])),
  );
}
