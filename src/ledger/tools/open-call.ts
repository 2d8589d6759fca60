import type { Body } from "../../model/events.ts";
import type { Request } from "../../model/request.ts";
import type { Source, Time } from "../../model/source.ts";
import type { CallLists, ToolCall } from "../../model/tool-call.ts";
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
    exitCode: null,
    agents: detail.target ? [{ address: detail.target, spawned: false }] : NONE,
    arguments: detail.arguments,
    result: null,
  };
}

export class CallsByRequest implements CallLists {
  private readonly lists = new Map<Request, readonly ToolCall[]>();

  of(request: Request): readonly ToolCall[] {
    return this.lists.get(request) ?? NONE;
  }

  /** Puts a call among those of its request, once. */
  add({ call, clock: { request } }: Open): void {
    const calls = this.of(request);
    // Unlike `push` and a spread, this leaves no spare room in the list.
    if (!calls.includes(call)) this.lists.set(request, calls.toSpliced(calls.length, 0, call));
  }

  /** Puts one request's calls before those of another. */
  handOver(from: Request, to: Request): void {
    this.lists.set(to, [...this.of(from), ...this.of(to)]);
  }
}

export function conclude(call: ToolCall, failure: Failure | null): void {
  call.outcome = failure?.outcome ?? "completed";
  call.error = failure?.error ?? null;
}
