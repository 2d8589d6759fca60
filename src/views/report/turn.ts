import { costOf, type Pricer } from "../../analysis/cost/cost.ts";
import { agentLabel, type PlacedTurn } from "../../model/family.ts";
import type { TimelineNeeds } from "../../model/needs.ts";
import type { Request } from "../../model/request.ts";
import { type ToolCall, toolLabel } from "../../model/tool-call.ts";
import { durationMs, modelsOf, requestsOf, totalsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import { grouped, plural } from "../../support/words.ts";
import { type Counted, costNote, usageColumns } from "../kit/columns.ts";
import { threadHeading, turnLabel } from "../kit/heading.ts";
import { describeNotice, describeWait, noticeSummary } from "../kit/notices.ts";
import { PHASES, requestNumber, usageNote } from "../kit/requests.ts";
import { type Column, table } from "../kit/table.ts";
import { duration, paint, paragraphs, type Screen, type Style, safe, truncate, wrap } from "../kit/text.ts";
import { outcomeInWords, timed, waitsOf } from "../kit/time.ts";
import { steeringLines, timeLines } from "../kit/turn-notes.ts";
import { turnRows } from "../trace/rows.ts";
import type { Setting } from "./report.ts";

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

function requestTable(screen: Screen, placed: PlacedTurn<TimelineNeeds>, price: Pricer | null): string[] {
  const { turn } = placed;
  const counted = (requests: Request[]): Counted => ({
    totals: totalsOf(requests),
    cost: price && costOf(requests, price),
  });
  const severalModels = modelsOf(turn.requests).length > 1;
  const rows = turnRows(placed).flatMap((row): Row[] => {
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
    const note = error ?? usageNote(request);
    return [
      { number: row.number ?? "", what, line: source.line, time, counted: counted([request]) },
      ...(note ? [noteRow(`  ${note}`, null, "", error ? "red" : "yellow")] : []),
    ];
  });
  const total = counted(turn.requests);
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
  return rows.length > 0 ? table(screen, columns, [...rows, last], (row) => row.style) : ["No request."];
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

function turnSection(
  screen: Screen,
  { thread, turn }: PlacedTurn<TimelineNeeds>,
  isFirst: boolean,
  price: Pricer | null,
): string[] {
  const name = isFirst ? `Turn ${turn.index}` : `${agentLabel(thread)}, turn ${turn.index}`;
  const status = turn.error ? `${turn.status}: ${turn.error.replaceAll("_", " ")}` : turn.status;
  const facts = [
    status,
    turn.rolledBack && "rolled back",
    turn.realtime && "realtime",
    duration(durationMs(turn)),
    modelsOf(turn.requests).join(", "),
  ];
  const heading = [
    `${paint(screen, "bold", safe(name))}  ${truncate(safe(facts.filter(Boolean).join("  ")), screen.width - name.length - 2)}`,
    ...(turn.prompt ? [truncate(`> ${turnLabel(turn)}`, screen.width)] : []),
    ...steeringLines(screen, turn),
    ...timeLines(screen, { thread, turn }),
  ];
  return paragraphs(heading, requestTable(screen, { thread, turn }, price), noticeLines(screen, turn));
}

/** A turn's requests, phases and tool calls, then those of the child turns that it prompted. */
export function turnReport(
  { screen, price, argumentFor }: Setting,
  placed: readonly [PlacedTurn<TimelineNeeds>, ...PlacedTurn<TimelineNeeds>[]],
): string[] {
  const turns = placed.map(({ turn }) => turn);
  const notes = [
    noticeSummary(turns),
    price && costNote(costOf(requestsOf(turns), price)),
    "~ marks what is inferred or estimated, ? what was not recorded.",
    `\`inspect show ${argumentFor(placed[0].thread)} LINE\` prints a line${placed.length > 1 ? " of the first table" : ""}.`,
  ];
  return paragraphs(
    threadHeading(screen, placed[0].thread),
    ...placed.map((one, index) => turnSection(screen, one, index === 0, price)),
    notes.flatMap((note) => (note ? wrap(screen, note) : [])),
  );
}
