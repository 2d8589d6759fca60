import { type Notice, waitForTextMs } from "../model/notice.ts";
import type { Compaction, Install, Request } from "../model/request.ts";
import type { Interval, Source, Time } from "../model/source.ts";
import type { Thread } from "../model/thread.ts";
import type { ToolCall } from "../model/tool-call.ts";
import { type Totals, totalsOf } from "../model/totals.ts";
import type { Turn } from "../model/turn.ts";
import { attributes, MAX_ATTRIBUTE_BYTES, SHORTEST_MS, type SpanBody, type SpanEvent, type Subject } from "./span.ts";

/**
 * What each span says. Only what a finished turn already knows may go in: whether it is later rolled back, or what the
 * next request reads, would change a span that has been sent.
 */
export interface Setting {
  thread: Thread;
  /** The thread at the top of the family. */
  sessionId: string;
  content: boolean;
  shiftMs: number;
}

export type Sketch = { body: SpanBody } & Subject;

type Values = Parameters<typeof attributes>[0];

export function usageValues(prefix: string, { usage, recordedRequests, unrecordedRequests }: Totals): Values {
  return {
    [`${prefix}.requests`]: recordedRequests + unrecordedRequests,
    [`${prefix}.unrecorded_requests`]: unrecordedRequests,
    ...(recordedRequests > 0 && {
      [`${prefix}.usage.input_tokens`]: usage.input,
      [`${prefix}.usage.cached_input_tokens`]: usage.cachedInput,
      [`${prefix}.usage.cache_write_input_tokens`]: usage.cacheWriteInput,
      [`${prefix}.usage.output_tokens`]: usage.output,
      [`${prefix}.usage.reasoning_output_tokens`]: usage.reasoningOutput,
      [`${prefix}.usage.total_tokens`]: usage.total,
    }),
  };
}

/** Shortens the text and not the JSON, so that a backend can still parse it. */
function messages(role: "user" | "assistant", text: string | null): string | null {
  if (text === null) return null;
  const json = JSON.stringify([{ role, parts: [{ type: "text", content: text }] }]);
  const fits = MAX_ATTRIBUTE_BYTES / Buffer.byteLength(json);
  return fits >= 1 ? json : messages(role, `${text.slice(0, Math.max(0, Math.floor(text.length * fits) - 8))}…`);
}

const agentName = ({ relation, agentName }: Thread): string =>
  relation === "root" || relation === "fork" ? "codex" : (agentName ?? relation);

export class TurnSketcher {
  private phaseEndMs = 0;

  constructor(
    private readonly setting: Setting,
    private readonly turn: Turn,
    /** Whether a history was installed earlier in the thread. */
    private compacted: boolean,
  ) {}

  /** The turn's own span first, then the others in the order of the file. */
  sketches(): Sketch[] {
    const sketches: Sketch[] = [{ of: "turn", body: this.turnBody() }];
    for (const request of this.turn.requests) {
      const compaction = this.turn.compactions.find((one) => one.request === request);
      sketches.push({ of: "request", request, body: this.requestBody(request, compaction) });
      if (compaction?.install) {
        sketches.push({ of: "install", compaction, body: this.installBody(compaction, compaction.install) });
        this.compacted = true;
      }
      for (const call of request.toolCalls) sketches.push({ of: "tool", call, body: this.toolBody(call) });
    }
    return sketches;
  }

  private time(time: Time): number {
    return (time ?? this.turn.startedAt ?? this.setting.thread.createdAt ?? 0) + this.setting.shiftMs;
  }

  private body(name: string, interval: Interval, source: Source, values: Values, error: string | null): SpanBody {
    const isPhase = "rollout.phase" in values;
    const time = this.time(interval.startedAt);
    // A phase that was given a length must not overlap the next.
    const startMs = isPhase && Math.floor(this.phaseEndMs) === time ? this.phaseEndMs : time;
    values["gen_ai.conversation.id"] = this.setting.thread.id;
    values["rollout.session.id"] = this.setting.sessionId;
    values["rollout.turn.index"] = this.turn.index;
    values["rollout.timing"] = interval.timing;
    values["rollout.source.line"] = source.line;
    values["error.type"] = error;
    const endMs = Math.max(startMs + SHORTEST_MS, this.time(interval.endedAt ?? interval.startedAt));
    if (isPhase) this.phaseEndMs = endMs;
    return {
      name: name.slice(0, 200),
      kind: "internal",
      startMs,
      endMs,
      attributes: attributes(values),
      events: [],
      error,
    };
  }

  private turnBody(): SpanBody {
    const {
      turn,
      setting: { thread, content, shiftMs },
    } = this;
    const hasEnd = turn.id !== null && turn.status !== "unfinished";
    const timing = turn.startedAt === null ? "unknown" : hasEnd ? "recorded" : "inferred";
    const values: Values = {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.provider.name": "openai",
      "gen_ai.agent.name": agentName(thread),
      "gen_ai.request.model": turn.requests.at(-1)?.settings.model,
      "rollout.thread.relation": thread.relation,
      "rollout.turn.id": turn.id,
      "rollout.turn.kind": turn.kind,
      "rollout.turn.status": turn.status,
      "rollout.turn.realtime": turn.realtime || null,
      "rollout.notice.coverage": turn.noticeCoverage,
      "rollout.shift.offset_ms": shiftMs || null,
      ...usageValues("rollout.turn", totalsOf(turn.requests)),
      "gen_ai.input.messages": content ? messages("user", turn.prompt) : null,
      "gen_ai.output.messages": content ? messages("assistant", turn.answer) : null,
    };
    const error = turn.status === "failed" ? (turn.error ?? "failed") : null;
    const body = this.body(`invoke_agent ${agentName(thread)}`, { ...turn, timing }, turn.source, values, error);
    const realtime = turn.realtimeChanges.map(({ active, at, timing }) => ({
      name: active ? "RealtimeStarted" : "RealtimeEnded",
      timeMs: this.time(at),
      attributes: { "rollout.timing": timing },
    }));
    return { ...body, events: [...realtime, ...this.noticeEvents(null, body)] };
  }

  private requestBody(request: Request, compaction: Compaction | undefined): SpanBody {
    const { usage, settings } = request;
    const notices = this.turn.notices.filter((notice) => notice.request === request);
    const values: Values = {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": "openai",
      "gen_ai.request.model": settings.model,
      "gen_ai.response.id": request.responseId,
      "gen_ai.conversation.compacted": this.compacted || null,
      "gen_ai.usage.input_tokens": usage?.input,
      "gen_ai.usage.cache_read.input_tokens": usage?.cachedInput,
      "gen_ai.usage.cache_write.input_tokens": usage?.cacheWriteInput,
      "gen_ai.usage.output_tokens": usage?.output,
      "gen_ai.usage.reasoning.output_tokens": usage?.reasoningOutput,
      "rollout.phase": request.phase,
      "rollout.request.reasoning_effort": settings.effort,
      "rollout.request.service_tier": settings.serviceTier,
      "rollout.request.unrecorded": request.missing,
      "rollout.request.estimated_input_tokens": request.estimatedInput,
      "rollout.notice.wait_ms": waitForTextMs(notices),
      "rollout.context.tokens_before": compaction?.contextBefore,
      "rollout.history.items": compaction?.sent?.items,
      "rollout.history.bytes": compaction?.sent?.bytes,
    };
    const mayYetInstall = !this.turn.settled && this.turn.requests.at(-1) === request;
    const error = compaction && !compaction.install && !mayYetInstall ? "compaction_not_installed" : null;
    const body = this.body(request.phase, request, request.source, values, error);
    body.kind = "client";
    if (notices.length > 0) body.events = this.noticeEvents(request, body);
    return body;
  }

  private installBody({ contextBefore }: Compaction, install: Install): SpanBody {
    const values: Values = {
      "rollout.phase": "install",
      "rollout.context.tokens_before": contextBefore,
      "rollout.context.estimated_tokens_after": install.estimatedTokens,
      "rollout.history.items": install.installed?.items,
      "rollout.history.bytes": install.installed?.bytes,
    };
    return this.body("install", install, install.source, values, null);
  }

  private toolBody(call: ToolCall): SpanBody {
    const { content } = this.setting;
    const values: Values = {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": call.name,
      "gen_ai.tool.call.id": call.id,
      "gen_ai.tool.call.arguments": content ? call.arguments : null,
      "gen_ai.tool.call.result": content ? call.result : null,
    };
    const timing = call.startedAt === null || call.endedAt === null ? "unknown" : call.timed ? "recorded" : "inferred";
    return this.body(
      `execute_tool ${call.name}`,
      { startedAt: call.startedAt, endedAt: call.endedAt, timing },
      call.source,
      values,
      call.error,
    );
  }

  /** A notice is no error and changes no count, so it is an event and nothing more. */
  private noticeEvents(request: Request | null, { startMs }: SpanBody): SpanEvent[] {
    const eventOf = (notice: Notice): SpanEvent => ({
      name: "SafetyBuffering",
      timeMs: notice.at === null ? startMs : this.time(notice.at),
      attributes: attributes({
        "rollout.notice.model": notice.model,
        "rollout.notice.use_cases": notice.useCases,
        "rollout.notice.reasons": notice.reasons,
        "rollout.notice.faster_model": notice.fasterModel,
        "rollout.notice.faster_model_from": notice.fasterModelFrom,
        "rollout.timing": notice.at === null ? "unknown" : "recorded",
      }),
    });
    return this.turn.notices.filter((notice) => notice.request === request).map(eventOf);
  }
}
