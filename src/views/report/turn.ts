import { costOf, type Pricer } from "../../analysis/cost/cost.ts";
import { agentLabel, type PlacedTurn } from "../../model/family.ts";
import type { Compaction, Request } from "../../model/request.ts";
import type { Interval } from "../../model/source.ts";
import type { ToolCall } from "../../model/tool-call.ts";
import { durationMs, modelsOf, requestsOf, totalsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import { grouped, plural } from "../../support/words.ts";
import { type Counted, costNote, usageColumns } from "../kit/columns.ts";
import { threadHeading, turnLabel } from "../kit/heading.ts";
import { describeNotice, describeWait, noticeSummary } from "../kit/notices.ts";
import { type Column, table } from "../kit/table.ts";
import { duration, paint, paragraphs, type Screen, type Style, safe, truncate, wrap } from "../kit/text.ts";

interface Row {
  number: string;
  what: string;
  line: number | null;
  time: string;
  counted: Counted | null;
  style?: Style;
}

/** A time that was worked out from the lines around it is marked with a tilde. */
export function timed(interval: Interval): string {
  const text = duration(durationMs(interval));
  return text && interval.timing !== "recorded" ? `~${text}` : text;
}

function callRow(call: ToolCall): Row {
  const what = `  ${call.name}${call.command ? ` ${call.command}` : ""}${call.error ? ` (${call.error})` : ""}`;
  const time = timed({ ...call, timing: call.timed ? "recorded" : "inferred" });
  return { number: "", what, line: call.source.line, time, counted: null, style: call.error ? "red" : "dim" };
}

function installRows({ install }: Compaction): Row[] {
  if (!install) return [{ number: "", what: "not installed", line: null, time: "", counted: null, style: "red" }];
  const what = `install${install.estimatedTokens === null ? "" : ` (~${grouped(install.estimatedTokens)} tokens)`}`;
  return [{ number: "", what, line: install.source.line, time: timed(install), counted: null, style: "magenta" }];
}

function requestTable(screen: Screen, turn: Turn, price: Pricer | null): string[] {
  const counted = (requests: Request[]): Counted => ({
    totals: totalsOf(requests),
    cost: price && costOf(requests, price),
  });
  const severalModels = modelsOf(turn.requests).length > 1;
  const rows = turn.requests.flatMap((request, index): Row[] => {
    const notes = [
      severalModels && request.settings.model,
      request.missing && request.phase === "sample" && `(${request.missing})`,
    ];
    const what = [request.phase, ...notes.filter(Boolean)].join(" ");
    return [
      { number: String(index + 1), what, line: request.source.line, time: timed(request), counted: counted([request]) },
      ...turn.compactions.filter((compaction) => compaction.request === request).flatMap(installRows),
      ...request.toolCalls.map(callRow),
    ];
  });
  const total = counted(turn.requests);
  const ofRequests = (column: Column<Counted>): Column<Row> => ({
    ...column,
    cell: (row, width) => (row.counted ? column.cell(row.counted, width) : ""),
  });
  const columns: Column<Row>[] = [
    { title: "Req", align: "right", cell: (row) => row.number },
    { title: "Phase or tool", least: 26, cell: (row) => row.what },
    { title: "Line", align: "right", cell: (row) => String(row.line ?? "") },
    ...usageColumns(total.totals).map(ofRequests),
    { title: "Time", align: "right", rank: 2, cell: (row) => row.time },
  ];
  const last: Row = { number: "", what: "Total", line: null, time: "", counted: total, style: "bold" };
  return rows.length > 0 ? table(screen, columns, [...rows, last], (row) => row.style) : ["No request."];
}

function noticeLines(screen: Screen, turn: Turn): string[] {
  return turn.requests.flatMap((request, index) => {
    const notices = turn.notices.filter((notice) => notice.request === request);
    const wait = describeWait(notices);
    const heading = `Request ${index + 1} had ${plural(notices.length, "SafetyBuffering notice")}${wait && `; ${wait}`}:`;
    return notices.length === 0
      ? []
      : [...wrap(screen, heading), ...notices.flatMap((notice) => wrap(screen, describeNotice(notice), "  - "))];
  });
}

function turnSection(screen: Screen, { thread, turn }: PlacedTurn, isFirst: boolean, price: Pricer | null): string[] {
  const name = isFirst ? `Turn ${turn.index}` : `${agentLabel(thread)}, turn ${turn.index}`;
  const status = turn.error ? `${turn.status} (${turn.error})` : turn.status;
  const facts = [
    status,
    turn.rolledBack && "rolled back",
    turn.realtime && "realtime",
    duration(durationMs(turn)),
    modelsOf(turn.requests).join(", "),
  ];
  const heading = [
    `${paint(screen, "bold", safe(name))}  ${truncate(safe(facts.filter(Boolean).join("  ")), screen.width - name.length - 2)}`,
    ...(turn.prompt ? [truncate(turnLabel(turn), screen.width)] : []),
  ];
  return paragraphs(heading, requestTable(screen, turn, price), noticeLines(screen, turn));
}

/** A turn's requests, phases and tool calls, then those of the child turns that it prompted. */
export function turnReport(
  screen: Screen,
  placed: readonly [PlacedTurn, ...PlacedTurn[]],
  price: Pricer | null,
): string[] {
  const turns = placed.map(({ turn }) => turn);
  const notes = [
    noticeSummary(turns),
    price && costNote(costOf(requestsOf(turns), price)),
    "~ marks what is inferred or estimated, ? what was not recorded.",
  ];
  return paragraphs(
    threadHeading(screen, placed[0].thread),
    ...placed.map((one, index) => turnSection(screen, one, index === 0, price)),
    notes.flatMap((note) => (note ? wrap(screen, note) : [])),
  );
}
