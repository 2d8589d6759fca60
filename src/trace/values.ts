// The attributes of each kind of span, as docs/traces.md lists them. Only what a finished turn already knows may go in:
// whether it is later rolled back, or what the next request reads, would change a span that has been sent.
import { isRebuild } from "../analysis/context/cache/misses.ts";
import { type TurnTime, turnTime } from "../analysis/time.ts";
import type { RateLimits } from "../model/limits.ts";
import type { Notice } from "../model/notice.ts";
import type { Compaction, Install, Request } from "../model/request.ts";
import type { Thread } from "../model/thread.ts";
import { personWaitMs, type ToolCall } from "../model/tool-call.ts";
import { type Totals, totalsOf } from "../model/totals.ts";
import type { Turn } from "../model/turn.ts";
import { sum } from "../model/usage.ts";
import type { Setting } from "./setting.ts";
import { MAX_ATTRIBUTE_BYTES, type Values } from "./span.ts";

/** OpenTelemetry's conventions have names of their own for these. Any other goes out as the user's configuration has it. */
const CONVENTIONAL_PROVIDERS = new Map([
  ["azure", "azure.ai.openai"],
  ["amazon-bedrock", "aws.bedrock"],
]);

/** The earliest versions of Codex did not write the provider, which was OpenAI unless configured otherwise. */
function providerName({ origin }: Thread, request: Request | undefined): string {
  const name = request?.settings.provider ?? origin.provider ?? "openai";
  return CONVENTIONAL_PROVIDERS.get(name) ?? name;
}

export const agentName = ({ relation, agentName }: Thread): string =>
  relation === "root" || relation === "fork" ? "codex" : (agentName ?? relation);

/** Shortens the text and not the JSON, so that a backend can still parse it. */
function messages(role: "user" | "assistant", text: string | null): string | null {
  if (text === null) return null;
  const json = JSON.stringify([{ role, parts: [{ type: "text", content: text }] }]);
  const fits = MAX_ATTRIBUTE_BYTES / Buffer.byteLength(json);
  return fits >= 1 ? json : messages(role, `${text.slice(0, Math.max(0, Math.floor(text.length * fits) - 8))}…`);
}

/** A turn and a session have these under names of their own. They are made once, as a new name is slow to use as a key. */
function usageValuesUnder(prefix: string): (totals: Totals) => Values {
  const requests = `${prefix}.requests`;
  const unrecorded = `${prefix}.unrecorded_requests`;
  const tokens = [
    ["input", `${prefix}.usage.input_tokens`],
    ["cachedInput", `${prefix}.usage.cached_input_tokens`],
    ["cacheWriteInput", `${prefix}.usage.cache_write_input_tokens`],
    ["output", `${prefix}.usage.output_tokens`],
    ["reasoningOutput", `${prefix}.usage.reasoning_output_tokens`],
    ["total", `${prefix}.usage.total_tokens`],
  ] as const;
  return ({ usage, recordedRequests, unrecordedRequests }) => {
    const values: Values = {};
    values[requests] = recordedRequests + unrecordedRequests;
    values[unrecorded] = unrecordedRequests;
    if (recordedRequests > 0) for (const [part, name] of tokens) values[name] = usage[part];
    return values;
  };
}

const turnUsageValues = usageValuesUnder("rollout.turn");
const sessionUsageValues = usageValuesUnder("rollout.session");

const originValues = ({ thread, project, options }: Setting): Values => ({
  "rollout.codex.version": thread.codexVersion,
  "rollout.project.name": project?.name,
  "vcs.ref.head.name": project?.branch,
  "rollout.shift.offset_ms": options.shiftMs || null,
});

/** Jaeger can search a tag only for equality, so the largest part is named too. */
function largestPart({ modelMs, toolsMs, waitingMs, otherMs }: TurnTime): string | null {
  const ms = Math.max(modelMs, toolsMs, waitingMs, otherMs);
  if (ms <= 0) return null;
  return ms === modelMs ? "model" : ms === toolsMs ? "tools" : ms === waitingMs ? "waiting" : "other";
}

const timeValues = (time: TurnTime | null): Values => ({
  "rollout.turn.time.model_ms": time?.modelMs,
  "rollout.turn.time.tools_ms": time?.toolsMs,
  "rollout.turn.time.waiting_ms": time?.waitingMs,
  "rollout.turn.time.other_ms": time?.otherMs,
  "rollout.turn.time.mostly": time && largestPart(time),
});

/** A window is named by its length, because which of them Codex calls `primary` has changed between versions. */
function limitValues(limits: RateLimits | null): Values {
  const values: Values = {};
  for (const { minutes, usedPercent } of limits?.windows ?? []) {
    if (minutes === null) continue;
    values["rollout.limit.id"] = limits?.limitId;
    values[`rollout.limit.used_percent_${minutes}m`] = usedPercent;
  }
  return values;
}

export const sessionValues = (setting: Setting, totals: Totals): Values => ({
  "gen_ai.conversation.id": setting.thread.id,
  "rollout.session.id": setting.thread.id,
  ...originValues(setting),
  ...sessionUsageValues(totals),
});

export function turnValues(setting: Setting, turn: Turn): Values[] {
  const { thread, options } = setting;
  const misses = turn.requests
    .map(setting.missOf)
    .filter((miss) => miss !== undefined)
    .filter((miss) => !isRebuild(miss));
  const values: Values = {
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.provider.name": providerName(thread, turn.requests.at(-1)),
    "gen_ai.agent.name": agentName(thread),
    "gen_ai.request.model": turn.requests.at(-1)?.settings.model,
    "rollout.thread.relation": thread.relation,
    "rollout.turn.id": turn.id,
    "rollout.turn.kind": turn.kind,
    "rollout.turn.status": turn.status,
    "rollout.turn.realtime": turn.realtime || null,
    "rollout.turn.imported": turn.imported || null,
    "rollout.notice.coverage": turn.noticeCoverage,
    "rollout.turn.has_cache_miss": misses.length > 0 || null,
    "rollout.turn.cache_missed_tokens": sum(misses, (miss) => miss.missedTokens) || null,
    "gen_ai.input.messages": options.content ? messages("user", turn.prompt) : null,
    "gen_ai.output.messages": options.content ? messages("assistant", turn.answer) : null,
  };
  const usage = turnUsageValues(totalsOf(turn.requests));
  return [values, originValues(setting), usage, timeValues(turnTime(setting.thread, turn)), limitValues(turn.limits)];
}

export interface RequestFacts {
  /** From 1, among the requests of its turn. */
  index: number;
  /** Whether a history was installed earlier in the thread. */
  compacted: boolean;
  compaction: Compaction | undefined;
  noticeWaitMs: number | null;
}

export function requestValues({ thread, missOf }: Setting, request: Request, facts: RequestFacts): Values {
  const { usage, settings } = request;
  const { compaction } = facts;
  const miss = missOf(request);
  return {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": providerName(thread, request),
    "gen_ai.request.model": settings.model,
    "gen_ai.response.id": request.responseId,
    "gen_ai.conversation.compacted": facts.compacted || null,
    "gen_ai.usage.input_tokens": usage?.input,
    "gen_ai.usage.cache_read.input_tokens": usage?.cachedInput,
    "gen_ai.usage.cache_write.input_tokens": usage?.cacheWriteInput,
    "gen_ai.usage.output_tokens": usage?.output,
    "gen_ai.usage.reasoning.output_tokens": usage?.reasoningOutput,
    "rollout.phase": request.phase,
    "rollout.request.index": facts.index,
    "rollout.request.reasoning_effort": settings.effort,
    "rollout.request.service_tier": settings.serviceTier,
    "rollout.request.unrecorded": request.missing,
    "rollout.request.only_in_total": request.onlyInTotal,
    "rollout.request.estimated_input_tokens": request.estimatedInput,
    "rollout.cache.miss_cause": miss?.cause,
    "rollout.cache.missed_tokens": miss?.missedTokens,
    "rollout.notice.wait_ms": facts.noticeWaitMs,
    "rollout.context.tokens_before": compaction?.contextBefore,
    "rollout.history.items": compaction?.sent?.items,
    "rollout.history.bytes": compaction?.sent?.bytes,
  };
}

export const installValues = (install: Install, contextBefore: number | null): Values => ({
  "rollout.phase": "install",
  "rollout.context.tokens_before": contextBefore,
  "rollout.context.estimated_tokens_after": install.estimatedTokens,
  "rollout.history.items": install.installed?.items,
  "rollout.history.bytes": install.installed?.bytes,
});

export const toolValues = ({ options }: Setting, call: ToolCall): Values => ({
  "gen_ai.operation.name": "execute_tool",
  "gen_ai.tool.name": call.name,
  "gen_ai.tool.call.id": call.id,
  "gen_ai.tool.call.arguments": options.content ? call.arguments : null,
  "gen_ai.tool.call.result": options.content ? call.result : null,
  "rollout.tool.namespace": call.namespace,
  "rollout.tool.mcp_server": call.server,
  "rollout.tool.outcome": call.outcome,
  "rollout.tool.waited_ms": call.waitedMs,
  "rollout.tool.queued_ms": call.queuedMs || null,
  "rollout.tool.waited_for_person_ms": personWaitMs(call) || null,
});

export const noticeValues = (notice: Notice): Values => ({
  "rollout.notice.model": notice.model,
  "rollout.notice.use_cases": notice.useCases,
  "rollout.notice.reasons": notice.reasons,
  "rollout.notice.faster_model": notice.fasterModel,
  "rollout.notice.faster_model_from": notice.fasterModelFrom,
  "rollout.timing": notice.at === null ? "unknown" : "recorded",
});
