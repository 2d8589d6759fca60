import type { Body, EventBody } from "../../model/events.ts";
import type { Need } from "../../model/needs.ts";
import type { Source, Time } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import type { AgentAddress, ToolCall } from "../../model/tool-call.ts";
import type { Approver, CallDetail, CallReference, ResultDetail } from "../../model/tool-events.ts";
import { entryOf } from "../../support/collections.ts";
import type { EventPlace } from "../moment.ts";
import { CallsByRequest, conclude, newCall, type Open } from "./open-call.ts";
import { ResponseClock } from "./response-clock.ts";
import { pauseOf } from "./timing.ts";

/** Joins each call with its result, and with the events that say how it went. */
export class ToolCalls {
  readonly spawned: Thread["spawned"] = [];
  readonly lists = new CallsByRequest();
  private readonly open = new Map<string, Open>();
  private script: Open | undefined;
  /** For each process or script that was left running: the program that it runs. */
  private readonly programs = new Map<string, string>();
  /** One copy of each tool's name, which a long thread would otherwise hold for every call. */
  private readonly names = new Map<string, string>();
  private clock: ResponseClock | null = null;
  private statedApprover: Approver | null = null;
  private hasGuardian = false;
  private hostedEnd: Body<"hosted-tool-ended"> | null = null;
  /** Otherwise only the calls that reach an agent are kept, and none is timed. */
  private readonly keepsEveryCall: boolean;

  constructor(needs: readonly Need[]) {
    this.keepsEveryCall = needs.includes("calls");
  }

  private get approver(): Approver | null {
    return this.hasGuardian && this.statedApprover !== "nobody" ? "reviewer" : this.statedApprover;
  }

  /** Takes every event of the thread. Gives the call that an item makes or answers, or that an event ends. */
  accept(event: EventBody, place: EventPlace): ToolCall | null {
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
        this.statedApprover = event.approver;
        break;
    }
    return null;
  }

  private item({ role, detail, hasGuardian }: Body<"item">, place: EventPlace): ToolCall | null {
    this.hasGuardian = hasGuardian ?? this.hasGuardian;
    if (role === "result") return this.result(detail?.result, place);
    const { writtenBy } = place;
    if (!writtenBy) return null;
    if (this.clock?.request !== writtenBy) this.clock = new ResponseClock(writtenBy, place.usageFirst);
    const { clock } = this;
    let call: ToolCall | null = null;
    if (detail?.call?.kind === "hosted") call = this.hostedCall(detail.call, clock, place);
    else if (detail?.call) call = this.called(detail.call, clock, place.source, clock.calledAt(place.at)).call;
    clock.sawItem(place.at);
    this.hostedEnd = null;
    return call;
  }

  private called(detail: CallDetail, clock: ResponseClock, source: Source, calledAt: Time): Open {
    const call = newCall(detail, this.commandsOf(detail), source, calledAt);
    call.name = entryOf(this.names, call.name, () => call.name);
    const open = { call, detail, clock, ended: null, innerFailure: null };
    if (this.keepsEveryCall || detail.target !== null) this.lists.add(open);
    if (detail.id !== null && !call.hosted) this.open.set(detail.id, open);
    if (detail.kind === "script") this.script = open;
    return open;
  }

  /** A hosted call has no result: its item is written when it is done. */
  private hostedCall(detail: CallDetail, clock: ResponseClock, { source, at }: EventPlace): ToolCall {
    // A copied line is stamped anew while the time inside it is not, so that time counts only if it fits the request.
    const stated = this.hostedEnd?.startedAt ?? null;
    const fits = stated !== null && stated >= (clock.request.startedAt ?? 0) && stated <= (at ?? 0);
    const { call } = this.called(detail, clock, source, fits ? stated : clock.hostedStartedAt(at));
    call.id ??= this.hostedEnd?.callId ?? null;
    call.endedAt = at;
    conclude(call, null);
    return call;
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
      // Calls that wait side by side make one pause.
      const calledAt = call.pauses.at(-1)?.[1] ?? call.calledAt;
      if (at === null || calledAt === null) return null;
      const pause = pauseOf(event, at, { detail: open.detail, calledAt, approver: this.approver });
      if (pause) call.pauses = [...call.pauses, pause];
      return null;
    }
    open.ended = { event, at };
    // These stand if the file ends before the result.
    call.endedAt = at;
    call.exitCode = event.exitCode;
    conclude(call, event.failure);
    return call;
  }

  private contact(open: Open | undefined, agent: AgentAddress, source: Source): void {
    // A spawn is told of twice, by an event and by the result. Only a script can spawn several agents.
    const known = open?.detail.kind !== "script" && open?.call.agents.some(({ spawned }) => spawned);
    if (agent.spawned && !known) this.spawned.push({ ...agent, source, serviceTier: open?.detail.serviceTier ?? null });
    if (!open) return;
    open.call.agents = [...open.call.agents, agent];
    this.lists.add(open);
  }

  private result(result: ResultDetail | undefined, place: EventPlace): ToolCall | null {
    const { source, at } = place;
    const open = result && this.open.get(result.callId ?? "");
    if (!open || !result) {
      this.clock?.sawResult(at);
      return null;
    }
    const { call, detail, clock } = open;
    this.open.delete(result.callId ?? "");
    if (this.script === open) this.script = undefined;
    if (result.spawned && detail.kind === "spawn")
      this.contact(open, { address: result.spawned, spawned: true }, source);
    for (const name of result.leftRunning) {
      const program = call.command?.split(" ").at(-1);
      if (program && call.otherCommands.length === 0) this.programs.set(name, program);
    }

    // If the call left its process running, an event that came before the result is that process's end, not the call's.
    const ended = result.leftRunning.length > 0 ? null : open.ended;
    const stated = ended?.event.failure;
    const failure = (stated?.refused ? stated : result.failure) ?? stated ?? open.innerFailure;
    conclude(call, failure);
    call.exitCode = result.exitCode ?? ended?.event.exitCode ?? null;
    call.result = result.text;
    if (at === null || !this.keepsEveryCall) return call;
    const ranMs = result.durationMs ?? (failure?.outcome === "not-run" ? null : (ended?.event.durationMs ?? null));
    clock.time(call, { detail, resultAt: at, finishedAt: ended?.at ?? null, ranMs, failure, approver: this.approver });
    return call;
  }
}
