import { agentLabel, type PlacedTurn, turnsByOrigin } from "../../model/family.ts";
import type { TimelineNeeds } from "../../model/needs.ts";
import type { Compaction, NewWindow, Request } from "../../model/request.ts";
import type { Interval, Source, Timing } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import { callInterval, type ToolCall, toolLabel, toolName } from "../../model/tool-call.ts";
import { totalsOf } from "../../model/totals.ts";
import { groupBy } from "../../support/collections.ts";
import { PHASES, requestNumber } from "../kit/requests.ts";

/** One bar of a waterfall. Where `timing` is `unknown`, its times say at most where to draw it. */
export interface TimelineRow extends PlacedTurn<TimelineNeeds>, Interval {
  kind: "turn" | "sample" | "compact" | "install" | "tool";
  depth: number;
  /** The request that the row is, or that made its call or the summary that it installs. Null for a turn. */
  request: Request | null;
  /** That request's number, such as `4.2`. */
  number: string | null;
  /** For a `compact` or an `install` row. */
  compaction: Compaction | null;
  /** For an `install` row that has no compaction, because no summary was made. */
  newWindow: NewWindow | null;
  /** For a `tool` row, whose times are those of its running. Its wait lies between `call.calledAt` and `startedAt`. */
  call: ToolCall | null;
  /** Of a turn or a request, if recorded. */
  tokens: number | null;
  error: string | null;
  source: Source;
}

/** One turn with all that stands under it. Each has a scale of its own, which folds away the idle time between turns. */
export interface Timeline extends PlacedTurn<TimelineNeeds> {
  rows: TimelineRow[];
  startMs: number;
  endMs: number;
}

const intervalOf = ({ startedAt, endedAt }: Omit<Interval, "timing">, timing: Timing): Interval => ({
  startedAt,
  endedAt,
  timing: startedAt === null || endedAt === null ? "unknown" : timing,
});

function turnRow({ thread, turn }: PlacedTurn<TimelineNeeds>, depth: number): TimelineRow {
  const { usage, recordedRequests } = totalsOf(turn.requests);
  const hasEndRecord = turn.id !== null && turn.status !== "unfinished";
  return {
    thread,
    turn,
    kind: "turn",
    depth,
    request: null,
    number: null,
    compaction: null,
    newWindow: null,
    call: null,
    ...intervalOf(turn, hasEndRecord ? "recorded" : "inferred"),
    tokens: recordedRequests > 0 ? usage.total : null,
    error: turn.status === "failed" ? (turn.error ?? "failed") : null,
    source: turn.source,
  };
}

/** A request's own row, then those of its install and its tool calls. */
function requestRows(ofTurn: TimelineRow, request: Request, position: number): TimelineRow[] {
  const { turn } = ofTurn;
  const compaction = request.phase === "compact" ? turn.compactions.find((one) => one.request === request) : undefined;
  const row = (kind: TimelineRow["kind"], interval: Interval, source: Source, rest: Partial<TimelineRow>) => ({
    ...ofTurn,
    kind,
    depth: ofTurn.depth + 1,
    request,
    number: requestNumber(turn, position),
    ...intervalOf(interval, interval.timing),
    tokens: null,
    error: null,
    source,
    ...rest,
  });
  const mayYetInstall = !turn.settled && turn.requests.at(-1) === request;
  const error = compaction && !compaction.install && !mayYetInstall ? "not installed" : null;
  const tokens = request.usage?.total ?? null;
  return [
    row(request.phase, request, request.source, { tokens, error, compaction: compaction ?? null }),
    ...(compaction?.install ? [row("install", compaction.install, compaction.install.source, { compaction })] : []),
    ...ofTurn.thread.calls
      .of(request)
      .map((call) => row("tool", callInterval(call), call.source, { call, error: call.error })),
  ];
}

function newWindowRow(ofTurn: TimelineRow, newWindow: NewWindow): TimelineRow {
  const { install } = newWindow;
  const { source } = install;
  const depth = ofTurn.depth + 1;
  return {
    ...ofTurn,
    kind: "install",
    depth,
    newWindow,
    ...intervalOf(install, install.timing),
    tokens: null,
    error: null,
    source,
  };
}

/** A turn's own row, then its requests, installs and tool calls in the order of the file, without its children. */
export function turnRows(placed: PlacedTurn<TimelineNeeds>, depth = 0): TimelineRow[] {
  const ofTurn = turnRow(placed, depth);
  const { requests, newWindows } = placed.turn;
  const rows = [ofTurn];
  let waiting = newWindows;
  for (const [position, request] of requests.entries()) {
    const before = waiting.filter(({ install }) => install.source.line < request.source.line);
    waiting = waiting.slice(before.length);
    rows.push(...before.map((one) => newWindowRow(ofTurn, one)), ...requestRows(ofTurn, request, position));
  }
  return rows.concat(waiting.map((one) => newWindowRow(ofTurn, one)));
}

type ByOrigin = ReturnType<typeof turnsByOrigin<TimelineNeeds>>;

/** A child thread's turn stands under the call that prompted it, or else at the end of its parent's turn. */
function addRows(rows: TimelineRow[], placed: PlacedTurn<TimelineNeeds>, depth: number, byOrigin: ByOrigin): void {
  const children = groupBy(byOrigin.get(placed.turn) ?? [], ({ turn: { origin } }) => origin?.prompted && origin.call);
  for (const row of turnRows(placed, depth)) {
    rows.push(row);
    if (!row.call) continue;
    for (const child of children.get(row.call) ?? []) addRows(rows, child, depth + 2, byOrigin);
    children.delete(row.call);
  }
  for (const child of [...children.values()].flat()) addRows(rows, child, depth + 1, byOrigin);
}

function timelineOf(placed: PlacedTurn<TimelineNeeds>, byOrigin: ByOrigin): Timeline {
  const rows: TimelineRow[] = [];
  addRows(rows, placed, 0, byOrigin);
  let startMs = Number.POSITIVE_INFINITY;
  let endMs = 0;
  for (const { startedAt, endedAt } of rows) {
    startMs = Math.min(startMs, startedAt ?? startMs);
    endMs = Math.max(endMs, endedAt ?? startedAt ?? 0);
  }
  return { thread: placed.thread, turn: placed.turn, rows, startMs: Math.min(startMs, endMs), endMs };
}

/** The timeline of each turn that stands under no other, or of one turn only. */
export function* timelinesOf(
  threads: readonly Thread<TimelineNeeds>[],
  only?: PlacedTurn<TimelineNeeds>,
): Generator<Timeline> {
  const byOrigin = turnsByOrigin(threads);
  for (const placed of only ? [only] : (byOrigin.get(undefined) ?? [])) yield timelineOf(placed, byOrigin);
}

/** "turn 4", "subagent tester", "4.2 model" or "exec_command npm". A call's program is part of the conversation. */
export function rowLabel({ kind, depth, thread, turn, number, call }: TimelineRow, withProgram: boolean): string {
  if (call) return withProgram ? toolLabel(call) : toolName(call);
  if (kind === "turn") return depth === 0 ? `turn ${turn.index}` : agentLabel(thread);
  return kind === "install" ? PHASES.install : `${number} ${PHASES[kind === "compact" ? kind : "sample"]}`;
}
