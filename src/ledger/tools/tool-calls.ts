import type { EventBody } from "../../model/events.ts";
import type { Request } from "../../model/request.ts";
import type { Source, Time } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import type { AgentAddress, ToolCall } from "../../model/tool-call.ts";
import type { CallDetail, ResultDetail } from "../../model/tool-events.ts";
import type { Place } from "../place.ts";

const NO_AGENTS: readonly AgentAddress[] = [];

/** The tool that runs a script. What the script calls has ids of its own, which begin with `exec-`. */
const SCRIPT_TOOL = "exec";

/** The request that made a call, and whether its `token_count` stood before its items. */
interface Response {
  request: Request;
  countFirst: boolean;
}

interface Running {
  call: ToolCall;
  response: Response;
}

/** Joins each call with its result, and with the events that say how it went. */
export class ToolCalls {
  readonly spawned: Thread["spawned"] = [];
  private readonly running = new Map<string, Running>();
  private script: Running | undefined;

  /** Takes every event of the thread. Gives the call that an item makes or answers. */
  accept(event: EventBody, place: Place): ToolCall | null {
    if (event.kind === "tool-ended") this.ended(event.callId, event.error, place.at);
    if (event.kind === "agent-contact") this.contact(event.callId, event.agent, place.source);
    if (event.kind !== "item" || !event.detail) return null;
    const { call, result } = event.detail;
    if (result) return this.result(result, place.source, place.at);
    if (!call || !place.writtenBy) return null;
    return this.call(call, { request: place.writtenBy, countFirst: place.usageFirst }, place.source, place.at);
  }

  call(detail: CallDetail, response: Response, source: Source, at: Time): ToolCall {
    const call: ToolCall = {
      id: detail.id,
      name: detail.name,
      namespace: null,
      server: null,
      command: detail.command,
      source,
      hosted: detail.hosted,
      calledAt: response.countFirst ? response.request.endedAt : at,
      waitedMs: null,
      queuedMs: 0,
      waitedForPerson: false,
      outcome: "unknown",
      startedAt: response.countFirst ? response.request.endedAt : at,
      endedAt: detail.hosted ? at : null,
      timed: false,
      error: null,
      agents:
        detail.target && !detail.name.startsWith("spawn") ? [{ address: detail.target, spawned: false }] : NO_AGENTS,
      arguments: detail.arguments,
      result: null,
    };
    response.request.toolCalls = response.request.toolCalls.concat(call);
    if (detail.id !== null && !detail.hosted) {
      this.running.set(detail.id, { call, response });
      if (detail.name === SCRIPT_TOOL) this.script = { call, response };
    }
    return call;
  }

  /** Parallel results are written together, when the slowest is done. Only this event says when a faster one ended. */
  ended(callId: string, error: string | null, at: Time): void {
    const direct = this.running.get(callId)?.call;
    const call = direct ?? this.scriptOf(callId);
    if (call) call.error ??= error;
    if (direct) direct.endedAt = at;
  }

  contact(callId: string, agent: AgentAddress, source: Source): void {
    const call = this.running.get(callId)?.call ?? this.scriptOf(callId);
    if (agent.spawned && !call?.agents.some((other) => other.spawned && call.name !== SCRIPT_TOOL)) {
      this.spawned.push({ ...agent, source });
    }
    if (call) call.agents = [...call.agents, agent];
  }

  result(detail: ResultDetail, source: Source, at: Time): ToolCall | null {
    const running = detail.callId === null ? undefined : this.running.get(detail.callId);
    if (!running || detail.callId === null) return null;
    const { call, response } = running;
    if (detail.spawned && call.name === "spawn_agent")
      this.contact(detail.callId, { address: detail.spawned, spawned: true }, source);
    this.running.delete(detail.callId);
    if (this.script?.call === call) this.script = undefined;
    call.endedAt ??= at;
    call.error ??= detail.error;
    call.result = detail.text;
    if (response.countFirst && detail.durationMs !== null) backdate(running, detail.durationMs);
    return call;
  }

  private scriptOf(callId: string): ToolCall | undefined {
    return callId.startsWith(`${SCRIPT_TOOL}-`) ? this.script?.call : undefined;
  }
}

/** Codex 0.40 runs a tool before it writes anything of the response, so only the tool's own duration parts the two. */
function backdate({ call, response: { request } }: Running, durationMs: number): void {
  if (call.endedAt === null || request.startedAt === null || request.endedAt === null) return;
  call.startedAt = Math.max(request.startedAt, Math.min(request.endedAt, call.endedAt - durationMs));
  request.endedAt = call.startedAt;
}
