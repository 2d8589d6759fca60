import type { Body, EventBody } from "../../model/events.ts";
import type { Request } from "../../model/request.ts";
import type { Source, Time } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import type { AgentAddress, ToolCall } from "../../model/tool-call.ts";
import type { Approver, CallDetail, CallReference, Failure, ResultDetail } from "../../model/tool-events.ts";
import type { Place } from "../place.ts";
import { ResponseClock } from "./response-clock.ts";

const NONE: readonly never[] = [];

/** A call that has no result yet, and what the events about it have said. */
interface Open {
  call: ToolCall;
  detail: CallDetail;
  clock: ResponseClock;
  ended: (Body<"tool-ended"> & { at: Time }) | null;
  /** The first failure among the calls that a script made. */
  innerFailure: Failure | null;
}

/** Joins each call with its result, and with the events that say how it went. */
export class ToolCalls {
  readonly spawned: Thread["spawned"] = [];
  private readonly open = new Map<string, Open>();
  private script: Open | undefined;
  /** For each process or script that was left running: the program that it runs. */
  private readonly programs = new Map<string, string>();
  private clock: ResponseClock | null = null;
  private approver: Approver | null = null;
  private hostedEnd: Body<"hosted-tool-ended"> | null = null;

  /** Takes every event of the thread. Gives the call that an item makes or answers, or that an event ends. */
  accept(event: EventBody, place: Place): ToolCall | null {
    switch (event.kind) {
      case "item":
        return this.item(event, place);
      case "tool-ended":
        return this.ended(event, place.at);
      case "count":
      case "usage-record":
        this.clock?.sawUsage(place.at);
        break;
      case "hosted-tool-ended":
        this.hostedEnd = event;
        break;
      case "agent-contact":
        this.contact(this.find(event.call), event.agent, place.source);
        break;
      case "approver":
        this.approver = event.approver;
        break;
    }
    return null;
  }

  private item({ role, detail }: Body<"item">, place: Place): ToolCall | null {
    if (role === "result") return this.result(detail?.result, place);
    const { writtenBy } = place;
    if (!writtenBy) return null;
    if (this.clock?.request !== writtenBy) this.clock = new ResponseClock(writtenBy, place.usageFirst);
    const call = detail?.call ? this.called(detail.call, writtenBy, this.clock, place) : null;
    this.clock.sawItem(place.at);
    this.hostedEnd = null;
    return call;
  }

  private called(detail: CallDetail, request: Request, clock: ResponseClock, { source, at }: Place): ToolCall {
    const hosted = detail.kind === "hosted";
    const calledAt = hosted ? this.hostedStartedAt(clock, at) : clock.calledAt(at);
    const commands = this.commandsOf(detail);
    const call: ToolCall = {
      id: detail.id ?? (hosted ? (this.hostedEnd?.callId ?? null) : null),
      name: detail.name,
      namespace: detail.namespace,
      server: detail.server,
      command: commands[0] ?? null,
      otherCommands: commands.length > 1 ? commands.slice(1) : NONE,
      file: detail.file,
      source,
      hosted,
      calledAt,
      startedAt: calledAt,
      endedAt: hosted ? at : null,
      waitedMs: null,
      queuedMs: 0,
      waitedForPerson: false,
      timed: false,
      outcome: hosted ? "completed" : "unknown",
      error: null,
      agents: detail.target ? [{ address: detail.target, spawned: false }] : NONE,
      arguments: detail.arguments,
      result: null,
    };
    request.toolCalls = request.toolCalls.concat(call);
    if (detail.id === null || hosted) return call;
    const open = { call, detail, clock, ended: null, innerFailure: null };
    this.open.set(detail.id, open);
    if (detail.kind === "script") this.script = open;
    return call;
  }

  /** A copied line is stamped anew while the time inside it is not, so that time counts only if it fits the request. */
  private hostedStartedAt(clock: ResponseClock, at: Time): Time {
    const stated = this.hostedEnd?.startedAt ?? null;
    const fits = stated !== null && stated >= (clock.request.startedAt ?? 0) && stated <= (at ?? 0);
    return fits ? stated : clock.hostedStartedAt(at);
  }

  /** A poll is labelled by what it polls. A script that polls keeps the tool before that: `write_stdin go`. */
  private commandsOf({ commands, polls }: CallDetail): readonly string[] {
    const polled = polls === null ? undefined : this.programs.get(polls);
    if (polled === undefined) return commands;
    return commands.length > 1 ? commands : [[...commands, polled].join(" ")];
  }

  private find({ callId, inScript }: CallReference): Open | undefined {
    return this.open.get(callId) ?? (inScript ? this.script : undefined);
  }

  private ended(event: Body<"tool-ended">, at: Time): ToolCall | null {
    const open = this.find(event.call);
    if (!open) return null;
    const { call } = open;
    if (call.id !== event.call.callId) {
      open.innerFailure ??= event.failure && { ...event.failure, outcome: "failed", refused: false };
      return null;
    }
    open.ended = { ...event, at };
    // These stand if the file ends before the result.
    call.endedAt = at;
    conclude(call, event.failure);
    return call;
  }

  private contact(open: Open | undefined, agent: AgentAddress, source: Source): void {
    // A spawn is told of twice, by an event and by the result. Only a script can spawn several agents.
    const known = open?.detail.kind !== "script" && open?.call.agents.some(({ spawned }) => spawned);
    if (agent.spawned && !known) this.spawned.push({ ...agent, source });
    if (open) open.call.agents = [...open.call.agents, agent];
  }

  private result(result: ResultDetail | undefined, { source, at }: Place): ToolCall | null {
    const open = result?.callId ? this.open.get(result.callId) : undefined;
    if (!open || !result?.callId) {
      this.clock?.sawResult(at);
      return null;
    }
    const { call, detail, clock } = open;
    this.open.delete(result.callId);
    if (this.script === open) this.script = undefined;
    if (result.spawned && detail.kind === "spawn")
      this.contact(open, { address: result.spawned, spawned: true }, source);
    const program = call.otherCommands.length === 0 ? call.command?.split(" ").at(-1) : undefined;
    if (program) for (const name of result.leftRunning) this.programs.set(name, program);

    // If the call left its process running, an event that came before the result is that process's end, not the call's.
    const ended = result.leftRunning.length > 0 ? null : open.ended;
    const failure = (ended?.failure?.refused ? ended.failure : result.failure) ?? ended?.failure ?? open.innerFailure;
    conclude(call, failure);
    call.result = result.text;
    if (at === null) return call;
    const { kind, approval, longestMs } = detail;
    const ranMs = result.durationMs ?? (failure?.outcome === "not-run" ? null : (ended?.durationMs ?? null));
    const { approver } = this;
    clock.time(call, {
      kind,
      approval,
      longestMs,
      resultAt: at,
      finishedAt: ended?.at ?? null,
      ranMs,
      failure,
      approver,
    });
    return call;
  }
}

function conclude(call: ToolCall, failure: Failure | null): void {
  call.outcome = failure?.outcome ?? "completed";
  call.error = failure?.error ?? null;
}
