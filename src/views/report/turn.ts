import { costOf, type Pricer } from "../../analysis/cost/cost.ts";
import { agentLabel, type PlacedTurn } from "../../model/family.ts";
import type { TimelineNeeds } from "../../model/needs.ts";
import type { Request } from "../../model/request.ts";
import type { Thread } from "../../model/thread.ts";
import { type ToolCall, toolLabel } from "../../model/tool-call.ts";
import { durationMs, modelsOf, requestsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import { tokensUsed } from "../../model/usage.ts";
import { groupBy } from "../../support/collections.ts";
import { grouped, listed, plural, shortId } from "../../support/words.ts";
import { type Counted, costNote, usageColumns } from "../kit/columns.ts";
import { duration } from "../kit/formats.ts";
import { threadHeading, turnLabel } from "../kit/heading.ts";
import { capturedNotices, describeNotice, describeWait } from "../kit/notices.ts";
import { PHASES, requestNumber, usageNote } from "../kit/requests.ts";
import { fitting } from "../kit/shorten.ts";
import { type Column, table } from "../kit/table.ts";
import { paint, paragraphs, type Screen, type Style, safe, truncate, wrap } from "../kit/text.ts";
import { outcomeInWords, timed, waitsOf } from "../kit/time.ts";
import { compactionInWords, errorInWords, failureInWords, steeringLines, timeLines } from "../kit/turn-notes.ts";
import { type TimelineRow, turnRows } from "../trace/rows.ts";
import type { Setting } from "./report.ts";
import { childRows } from "./rows.ts";
import { usageSentence } from "./summary.ts";
import { counted, turnTable } from "./table.ts";

interface Row {
  number: string;
  what: string;
  line: number | null;
  time: string;
  counted: Counted | null;
  style?: Style;
}

const noteRow = (what: string, line: number | null, time: string, style: Style): Row => ({
  number: "",
  what,
  line,
  time,
  counted: null,
  style,
});

function callRows(call: ToolCall, time: string): Row[] {
  const outcome = outcomeInWords(call);
  return [
    noteRow(`  ${toolLabel(call)}${outcome && ` (${outcome})`}`, call.source.line, time, call.error ? "red" : "dim"),
    ...waitsOf(call).map((wait) => noteRow(`    ${wait.what}`, null, `~${duration(wait.ms)}`, "yellow")),
  ];
}

const MOST_STEERING_LINES = 6;
export const MOST_CHILD_ROWS = 8;

/** Every request costs about what the one before did. What sets one apart is what the cache did not hold, and its output. */
export const requestWeight = ({ usage, phase }: Request): number =>
  phase === "compact" ? Number.MAX_VALUE : usage ? tokensUsed(usage) : 0;

/** The rows of each request: its own, and those of its calls and its install. A new context window goes with the request before it. */
function requestGroups(
  placed: PlacedTurn<TimelineNeeds>,
  price: Pricer | null,
): { request: Request | null; rows: Row[] }[] {
  const { turn } = placed;
  const severalModels = modelsOf(turn.requests).length > 1;
  const rowsOf = (row: TimelineRow): Row[] => {
    const { kind, call, request, source, error } = row;
    const time = timed(row);
    if (call) return callRows(call, time);
    if (kind === "install") {
      const tokens = (row.compaction ?? row.newWindow)?.install?.estimatedTokens ?? null;
      const what = `${PHASES.install} (install)${tokens === null ? "" : ` ~${grouped(tokens)}`}`;
      return [noteRow(what, source.line, time, "magenta")];
    }
    if (!request) return [];
    const what = `${PHASES[request.phase]} (${request.phase})${severalModels ? ` ${request.settings.model}` : ""}`;
    const failure = row.compaction && error ? `failed: ${errorInWords(row.compaction.error)}` : error;
    const notes = [
      row.compaction && compactionInWords(turn, row.compaction),
      request.causedByHook && "for a stop hook",
      failure ?? usageNote(request),
    ];
    return [
      { number: row.number ?? "", what, line: source.line, time, counted: counted([request], price) },
      ...notes.flatMap((note) => (note ? noteRow(`  ${note}`, null, "", note === failure ? "red" : "yellow") : [])),
    ];
  };
  const groups: { request: Request | null; rows: Row[] }[] = [];
  for (const row of turnRows(placed).slice(1)) {
    const { request } = row;
    if (groups.length === 0 || (request && request !== groups.at(-1)?.request)) groups.push({ request, rows: [] });
    groups.at(-1)?.rows.push(...rowsOf(row));
  }
  return groups;
}

function requestTable({ screen, price, limit }: Setting, placed: PlacedTurn<TimelineNeeds>): string[] {
  const groups = requestGroups(placed, price);
  const weigh = ({ request }: (typeof groups)[number]) => (request ? requestWeight(request) : 0);
  const [shown, others] = fitting(groups, limit, weigh, ({ rows }) => rows.length);
  const leftOut = others.flatMap(({ request }) => request ?? []);
  const rows = shown.flatMap((group) => group.rows);
  if (leftOut.length > 0)
    rows.push({
      ...noteRow(plural(leftOut.length, "other request"), null, "", "dim"),
      counted: counted(leftOut, price),
    });
  const total = counted(placed.turn.requests, price);
  const ofRequests = (column: Column<Counted>): Column<Row> => ({
    ...column,
    cell: (row, width) => (row.counted ? column.cell(row.counted, width) : ""),
  });
  const columns: Column<Row>[] = [
    { title: "Req", align: "right", cell: (row) => row.number },
    { title: "Request or tool", least: 30, cell: (row) => row.what },
    { title: "Line", align: "right", cell: (row) => String(row.line ?? "") },
    ...usageColumns(total.totals).map(ofRequests),
    { title: "Time", align: "right", cell: (row) => row.time },
  ];
  const last: Row = { number: "", what: "Total", line: null, time: "", counted: total, style: "bold" };
  const note = "These had the most uncached input and output. --limit 0 shows all requests.";
  const notes = leftOut.length > 0 ? wrap(screen, note).map((line) => paint(screen, "dim", line)) : [];
  return rows.length > 0 ? [...table(screen, columns, [...rows, last], (row) => row.style), ...notes] : ["No request."];
}

function noticeLines(screen: Screen, turn: Turn): string[] {
  return turn.requests.flatMap((request, index) => {
    const notices = turn.notices.filter((notice) => notice.request === request);
    const wait = describeWait(notices);
    const heading = `Request ${requestNumber(turn, index)} had ${plural(notices.length, "SafetyBuffering notice")}${wait && `; ${wait}`}:`;
    return notices.length === 0
      ? []
      : [...wrap(screen, heading), ...notices.flatMap((notice) => wrap(screen, describeNotice(notice), "  - "))];
  });
}

const MOST_TOOLS_NAMED = 3;

function callsSentence({ thread, turn }: PlacedTurn<TimelineNeeds>): string {
  const calls = turn.requests.flatMap((request) => thread.calls.of(request));
  if (calls.length === 0) return "";
  const commonest = [...groupBy(calls, toolLabel)]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MOST_TOOLS_NAMED);
  const named = listed(commonest.map(([label, { length }]) => `${label} (${grouped(length)})`));
  const failed = calls.filter(({ error }) => error !== null).length;
  return `Of ${plural(calls.length, "tool call")}, the commonest were ${named}${failed > 0 ? `, and ${grouped(failed)} did not succeed` : ""}.`;
}

/** A table of this many requests is read at a glance. */
const FEW_REQUESTS = 5;

/** What a long turn comes to. */
export function turnSummary(placed: PlacedTurn<TimelineNeeds>, price: Pricer | null): string {
  const { turn } = placed;
  const inputs = turn.requests.flatMap(({ usage, phase }) => (usage && phase === "sample" ? usage.input : []));
  const compactions = turn.compactions.filter(({ install }) => install).length;
  const through = compactions > 0 ? `, with ${plural(compactions, "compaction")}` : "";
  const growth =
    inputs.length > 1
      ? ` The first request read ${grouped(inputs[0] ?? 0)} tokens and the last ${grouped(inputs.at(-1) ?? 0)}${through}.`
      : "";
  return usageSentence(`Turn ${turn.index}`, counted(turn.requests, price)) + growth;
}

function turnSection(setting: Setting, placed: PlacedTurn<TimelineNeeds>, isFirst: boolean): string[] {
  const { screen, price, limit } = setting;
  const { thread, turn } = placed;
  const name = isFirst ? `Turn ${turn.index}` : `${agentLabel(thread)}, turn ${turn.index}`;
  const facts = [
    turn.status,
    turn.rolledBack && "rolled back",
    turn.realtime && "realtime",
    duration(durationMs(turn)),
    modelsOf(turn.requests).join(", "),
  ];
  const steering = steeringLines(screen, turn);
  const unshown = steering.splice(limit ?? MOST_STEERING_LINES).length;
  const end = turn.endSource && ` on line ${turn.endSource.line}`;
  const heading = [
    `${paint(screen, "bold", safe(name))}  ${truncate(safe(facts.filter(Boolean).join("  ")), screen.width - name.length - 2)}`,
    ...(turn.prompt || (isFirst && turn.trigger) ? [truncate(`> ${turnLabel(turn)}`, screen.width)] : []),
    ...steering,
    ...(unshown > 0 ? [`> and ${grouped(unshown)} more`] : []),
    ...(turn.status === "failed" ? wrap(screen, `It failed${end ?? ""}: ${failureInWords(turn)}.`) : []),
    ...timeLines(screen, placed),
  ];
  const summary =
    turn.requests.length > FEW_REQUESTS
      ? wrap(screen, `${turnSummary(placed, price)} ${callsSentence(placed)}`.trim())
      : [];
  return paragraphs(heading, summary, requestTable(setting, placed), noticeLines(screen, turn));
}

/** Child turns are shown in full if that keeps the whole within about two screens. */
const MOST_LINES_IN_ALL = 50;

/** A turn's requests, phases and tool calls, then the child turns that it prompted. */
export function turnReport(
  setting: Setting,
  placed: readonly [PlacedTurn<TimelineNeeds>, ...PlacedTurn<TimelineNeeds>[]],
): string[] {
  const { screen, price, limit, argumentFor } = setting;
  const [first, ...children] = placed;
  const turns = placed.map(({ turn }) => turn);
  const own = turnSection(setting, first, true);
  const sections =
    children.length <= (limit ?? MOST_CHILD_ROWS) ? children.map((one) => turnSection(setting, one, false)) : null;
  const inFull =
    sections && (limit !== null || children.length === 0 || own.length + sections.flat().length <= MOST_LINES_IN_ALL);
  const nameOf = (thread: Thread) => `${shortId(thread.id)} ${thread.agentName ?? thread.relation}`;
  const notes = [
    capturedNotices(turns),
    price && costNote(costOf(requestsOf(turns), price)),
    "~ marks what is inferred or estimated, ? what was not recorded.",
    `\`inspect show ${argumentFor(first.thread)} LINE\` prints a line${inFull && children.length > 0 ? " of the first table" : ""}.`,
  ];
  return paragraphs(
    threadHeading(screen, first.thread),
    own,
    ...(inFull
      ? sections
      : [turnTable(screen, childRows(children, limit ?? MOST_CHILD_ROWS, nameOf), price, "Child thread")]),
    notes.flatMap((note) => (note ? wrap(screen, note) : [])),
  );
}
