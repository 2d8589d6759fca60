// The attributes of each kind of span, as docs/tracing.md lists them. Only what is known once a span is final may go in:
// whether its turn is later rolled back, or what the next request reads, would change a span that has been sent.
import { hash } from "node:crypto";
import { GrowingMisses } from "../analysis/context/cache/growing.ts";
import { cacheMisses, isRebuild } from "../analysis/context/cache/misses.ts";
import { costOf, type Pricer, priceOf, usdAt, wholeCost } from "../analysis/cost/cost.ts";
import { repositoryName } from "../analysis/sessions/projects.ts";
import { type TurnTime, turnTime } from "../analysis/time.ts";
import type { CacheMiss } from "../model/history.ts";
import type { RateLimits } from "../model/limits.ts";
import type { TimelineNeeds } from "../model/needs.ts";
import type { Notice } from "../model/notice.ts";
import type { Compaction, Install, Request } from "../model/request.ts";
import { isNamedByFile, type Thread } from "../model/thread.ts";
import { personWaitMs, type ToolCall } from "../model/tool-call.ts";
import { type Totals, totalsOf } from "../model/totals.ts";
import type { CompactionPlace, Turn } from "../model/turn.ts";
import { NO_USAGE, sum } from "../model/usage.ts";
import type { TraceView } from "./identity.ts";
import { MAX_ATTRIBUTE_BYTES, usageValues, type Values } from "./span.ts";

/** Beyond the view, these only add attributes, and change no id. */
export interface SpanOptions extends TraceView {
  /** Adds the project's name, the git branch and the programs that commands ran. */
  tagProject: boolean;
  user: string | null;
  pricer: Pricer | null;
}

export type MissFinder = (thread: Thread<"history">) => (request: Request) => CacheMiss | undefined;

/** What all the spans of one thread have in common. */
export interface ThreadFacts {
  thread: Thread<TimelineNeeds>;
  options: SpanOptions;
  threadId: string;
  /** The thread at the top of the family. */
  sessionId: string;
  /** Jaeger finds a trace only if one span has all the tags that were asked for, so these stand on every span. */
  everywhere: Values;
  missOf: ReturnType<MissFinder>;
  /** The index of the first turn that installed a history. */
  firstInstall: number;
}

const publicId = (thread: Thread): string =>
  isNamedByFile(thread) ? `unnamed-${hash("sha256", thread.id).slice(0, 12)}` : thread.id;

/** A repository has one name in all its clones and worktrees, which its folder has not. */
function projectValues({ origin, cwd }: Thread): Values {
  const place = origin.gitRepository === null ? cwd : repositoryName(origin.gitRepository);
  return { "rollout.project.name": place?.split(/[\\/]/).findLast(Boolean), "vcs.ref.head.name": origin.gitBranch };
}

const findAllMisses: MissFinder = (thread) => {
  const misses = new Map(cacheMisses(thread).map((miss) => [miss.request, miss]));
  return (request) => misses.get(request);
};

/** For threads that are planned again and again as they grow: it does not go over their old turns each time. */
export function growingMissFinder(): MissFinder {
  const misses = new GrowingMisses();
  return (thread) => misses.of(thread);
}

export function factsOf(
  thread: Thread<TimelineNeeds>,
  top: Thread,
  options: SpanOptions,
  findMisses = findAllMisses,
): ThreadFacts {
  const [threadId, sessionId] = [publicId(thread), publicId(top)];
  const compacted = thread.turns.find(
    ({ compactions, newWindows }) => newWindows.length > 0 || compactions.some(({ install }) => install),
  );
  return {
    thread,
    options,
    threadId,
    sessionId,
    everywhere: {
      "gen_ai.conversation.id": threadId,
      "rollout.session.id": sessionId,
      "session.id": sessionId,
      "user.id": options.user,
      ...(options.tagProject && projectValues(top)),
    },
    missOf: findMisses(thread),
    firstInstall: compacted?.index ?? Number.POSITIVE_INFINITY,
  };
}

/** OpenTelemetry's conventions have names of their own for these. Any other goes out as the user's configuration has it. */
const CONVENTIONAL_PROVIDERS = new Map([
  ["azure", "azure.ai.openai"],
  ["amazon-bedrock", "aws.bedrock"],
  ["bedrock", "aws.bedrock"],
  ["gemini", "gcp.gemini"],
  ["vertex", "gcp.vertex_ai"],
  ["mistral", "mistral_ai"],
  ["xai", "x_ai"],
  ["watsonx", "ibm.watsonx.ai"],
]);

/** The earliest versions of Codex did not write the provider, which was OpenAI unless configured otherwise. */
function providerName({ origin }: Thread, request: Request | undefined): string {
  const name = request?.settings.provider ?? origin.provider ?? "openai";
  return CONVENTIONAL_PROVIDERS.get(name.toLowerCase()) ?? name;
}

/** The model takes a subagent's task name from the conversation. A nickname comes from a list of Codex's. */
export function agentName({ thread: { relation, agentName, agentPath }, options }: ThreadFacts): string {
  if (relation === "root" || relation === "fork") return "codex";
  return (options.content || agentPath === null ? agentName : null) ?? relation;
}

/** Shortens the text and not the JSON, so that a backend can still parse it. */
function messages(role: "user" | "assistant", text: string | null): string | null {
  if (text === null) return null;
  // Phoenix leaves out an answer that has no reason for its end.
  const ending = role === "assistant" && { finish_reason: "stop" };
  const json = JSON.stringify([{ role, parts: [{ type: "text", content: text }], ...ending }]);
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

const originValues = ({ thread, options }: ThreadFacts): Values => ({
  "rollout.codex.version": thread.codexVersion,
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

export const sessionValues = (facts: ThreadFacts, totals: Totals): Values[] => [
  facts.everywhere,
  originValues(facts),
  sessionUsageValues(totals),
];

export function turnValues(facts: ThreadFacts, turn: Turn): Values[] {
  const { thread, options } = facts;
  const { pricer } = options;
  const totals = totalsOf(turn.requests);
  const misses = turn.requests
    .map(facts.missOf)
    .filter((miss) => miss !== undefined)
    .filter((miss) => !isRebuild(miss));
  const values: Values = {
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.provider.name": providerName(thread, turn.requests.at(-1)),
    "gen_ai.agent.name": agentName(facts),
    "gen_ai.request.model": turn.requests.at(-1)?.settings.model,
    "rollout.thread.relation": thread.relation,
    "rollout.turn.id": turn.id,
    "rollout.turn.kind": turn.kind,
    "rollout.turn.status": turn.status,
    "rollout.turn.trigger": turn.trigger,
    "rollout.turn.error_inferred": turn.errorInferred || null,
    "rollout.turn.realtime": turn.realtime || null,
    "rollout.turn.imported": turn.imported || null,
    "rollout.notice.coverage": turn.noticeCoverage,
    "rollout.turn.has_cache_miss": misses.length > 0 || null,
    "rollout.turn.cache_missed_tokens": sum(misses, (miss) => miss.missedTokens) || null,
    "rollout.turn.cost_usd": pricer && totals.recordedRequests > 0 ? wholeCost(costOf(turn.requests, pricer)) : null,
    "gen_ai.input.messages": options.content ? messages("user", turn.prompt) : null,
    "gen_ai.output.messages": options.content ? messages("assistant", turn.answer) : null,
  };
  const usage = turnUsageValues(totals);
  return [values, originValues(facts), usage, timeValues(turnTime(thread, turn)), limitValues(turn.limits)];
}

/** The conventions have no name for a cost yet. Langfuse reads the first of these, and MLflow the second. */
function costValues(request: Request, pricer: Pricer | null): Values {
  const price = pricer && priceOf(request, pricer);
  if (!price || !request.usage) return {};
  const total = usdAt(price.rates, request.usage);
  const output = usdAt(price.rates, { ...NO_USAGE, output: request.usage.output });
  return {
    "gen_ai.usage.cost": total,
    "mlflow.llm.cost": { input_cost: total - output, output_cost: output, total_cost: total },
  };
}

export interface RequestFacts {
  /** From 1, among the requests of its turn. */
  index: number;
  /** Whether a history was installed earlier in the thread. */
  compacted: boolean;
  compaction: Compaction | undefined;
  compactionPlace: CompactionPlace | null;
  noticeWaitMs: number | null;
}

export function requestValues(
  { thread, missOf, options }: ThreadFacts,
  request: Request,
  facts: RequestFacts,
): Values[] {
  const { usage, settings } = request;
  const { compaction } = facts;
  const miss = missOf(request);
  const values = {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": providerName(thread, request),
    "gen_ai.request.model": settings.model,
    "gen_ai.response.id": request.responseId,
    "gen_ai.conversation.compacted": facts.compacted || null,
    "gen_ai.request.reasoning.level": settings.effort,
    "gen_ai.request.stream": true,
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
    "rollout.request.caused_by_hook": request.causedByHook || null,
    "rollout.compaction.method": compaction?.method,
    "rollout.compaction.place": facts.compactionPlace,
    "rollout.compaction.error": compaction?.error,
    "rollout.context.tokens_before": compaction?.contextBefore,
    "rollout.history.items": compaction?.sent?.items,
    "rollout.history.bytes": compaction?.sent?.bytes,
  };
  return [values, usageValues(usage), costValues(request, options.pricer)];
}

export const installValues = (install: Install, contextBefore: number | null): Values => ({
  "rollout.phase": "install",
  "rollout.context.tokens_before": contextBefore,
  "rollout.context.estimated_tokens_after": install.estimatedTokens,
  "rollout.history.items": install.installed?.items,
  "rollout.history.bytes": install.installed?.bytes,
});

export const toolValues = ({ options }: ThreadFacts, call: ToolCall): Values => ({
  "gen_ai.operation.name": "execute_tool",
  "gen_ai.tool.name": call.name,
  "gen_ai.tool.call.id": call.id,
  "gen_ai.tool.call.arguments": options.content ? call.arguments : null,
  "gen_ai.tool.call.result": options.content ? call.result : null,
  "mcp.method.name": call.server === null ? null : "tools/call",
  "rollout.tool.program": options.tagProject ? call.command : null,
  "rollout.tool.namespace": call.namespace,
  "rollout.tool.mcp_server": call.server,
  "process.exit.code": call.exitCode,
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
