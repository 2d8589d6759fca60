import type { Body } from "../../model/events.ts";
import type { Source, Time } from "../../model/source.ts";
import type { ToolCall } from "../../model/tool-call.ts";
import type { CallDetail, Failure } from "../../model/tool-events.ts";
import type { ResponseClock } from "./response-clock.ts";

/** A call that has no result yet, and what the events about it have said. */
export interface Open {
  call: ToolCall;
  detail: CallDetail;
  clock: ResponseClock;
  ended: { event: Body<"tool-ended">; at: Time } | null;
  /** The first failure among the calls that a script made. */
  innerFailure: Failure | null;
}

const NONE: readonly never[] = [];

/** Below `Detail.tools`, this stands in for a call that was passed over, when its result turns out to be late. */
export const UNREAD_CALL: CallDetail = {
  id: null,
  name: "unread",
  namespace: null,
  server: null,
  commands: NONE,
  file: null,
  polls: null,
  kind: "other",
  approval: "possible",
  longestMs: null,
  target: null,
  arguments: null,
};

export function newCall(detail: CallDetail, commands: readonly string[], source: Source, calledAt: Time): ToolCall {
  return {
    id: detail.id,
    name: detail.name,
    namespace: detail.namespace,
    server: detail.server,
    command: commands[0] ?? null,
    otherCommands: commands.length > 1 ? commands.slice(1) : NONE,
    file: detail.file,
    source,
    hosted: detail.kind === "hosted",
    calledAt,
    startedAt: calledAt,
    endedAt: null,
    waitedMs: null,
    queuedMs: 0,
    waitedForPerson: false,
    pauses: NONE,
    timed: false,
    outcome: "unknown",
    error: null,
    agents: detail.target ? [{ address: detail.target, spawned: false }] : NONE,
    arguments: detail.arguments,
    result: null,
  };
}

/** Puts a call among those of its request, once. */
export function list({ call, clock: { request } }: Open): void {
  const { toolCalls } = request;
  // Unlike `push` and a spread, this leaves no spare room in the list.
  if (!toolCalls.includes(call)) request.toolCalls = toolCalls.toSpliced(toolCalls.length, 0, call);
}

export function conclude(call: ToolCall, failure: Failure | null): void {
  call.outcome = failure?.outcome ?? "completed";
  call.error = failure?.error ?? null;
}
