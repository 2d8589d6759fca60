import { Detail, type EventBody, type ReadOptions } from "../../model/events.ts";
import { type ItemSize, UNKNOWN_SUMMARY } from "../../model/history.ts";
import { asArray, asNumber, asObject, asString, asStrings, asTime, isObject, type JsonObject } from "../json.ts";
import { rolloutUsage } from "../usage.ts";
import { decodeHeader } from "./header.ts";
import { contentText, decodeItem, isUserPrompt, promptEvent, sizesOf } from "./items/items.ts";
import { textSize } from "./items/sizes.ts";
import { exitError } from "./tools/calls.ts";

type Decode = (value: JsonObject, options: ReadOptions, outer: JsonObject) => EventBody | null;

/** How to read one type of record, and the least detail at which it is read at all. */
interface Decoder {
  from: Detail;
  decode: Decode;
}

type Decoders = Readonly<Record<string, Decoder>>;

const always = (decode: Decode): Decoder => ({ from: Detail.usage, decode });
const forTurns = (decode: Decode): Decoder => ({ from: Detail.turns, decode });
const forTools = (decode: Decode): Decoder => ({ from: Detail.tools, decode });

function decodeWith(
  decoders: Decoders,
  type: unknown,
  ...[value, options, outer]: Parameters<Decode>
): EventBody | null {
  const decoder = typeof type === "string" && Object.hasOwn(decoders, type) ? decoders[type] : undefined;
  return decoder && options.detail >= decoder.from ? decoder.decode(value, options, outer) : null;
}

const INVALID_USAGE: EventBody = {
  kind: "damage",
  code: "invalid-usage",
  message: "a token count is missing or is no whole number",
};

const COMPACTION_ENDED: EventBody = { kind: "compaction-ended", startedAt: null };

/** What the earliest versions tell the user in place of `context_compacted`. */
const COMPACTION_MESSAGE = "Compact task completed";

function count({ info }: JsonObject): EventBody {
  if (!isObject(info)) return { kind: "empty-count" };
  const total = rolloutUsage(info.total_token_usage);
  const last = rolloutUsage(info.last_token_usage);
  return total && last ? { kind: "count", total, last, window: asNumber(info.model_context_window) } : INVALID_USAGE;
}

function usageRecord(record: JsonObject): EventBody {
  const usage = rolloutUsage(record.usage);
  if (!usage) return INVALID_USAGE;
  return {
    kind: "usage-record",
    usage,
    threadId: asString(record.thread_id),
    turnId: asString(record.turn_id),
    responseId: asString(record.response_id),
    model: asString(record.model),
  };
}

const turnStarted = always((event, _, record) => ({
  kind: "turn-started",
  turnId: asString(event.turn_id),
  ordinal: asNumber(record.ordinal),
}));

const turnComplete = always((event) => {
  const { codex_error_info: info, message } = asObject(event.error);
  // Only the kind of error is kept: its message can quote the conversation.
  const error = event.error ? (asString(info) ?? Object.keys(asObject(info))[0] ?? "other") : null;
  const inCompaction = /\bcompact task\b/.test(asString(message) ?? "");
  return {
    kind: "turn-ended",
    turnId: asString(event.turn_id),
    status: error ? "failed" : "completed",
    error,
    inCompaction,
  };
});

function toolEnded(callId: unknown, error: string | null): EventBody | null {
  return typeof callId === "string" ? { kind: "tool-ended", callId, error } : null;
}

function contact(callId: unknown, address: unknown, spawned: boolean): EventBody | null {
  if (typeof callId !== "string" || typeof address !== "string") return null;
  return { kind: "agent-contact", callId, agent: { address, spawned } };
}

const agentActivity = forTurns(({ event_id, id, agent_thread_id, kind }) =>
  kind === "started" || kind === "interacted" ? contact(event_id ?? id, agent_thread_id, kind === "started") : null,
);

const toolItem = forTools(({ id, exit_code, status }) =>
  toolEnded(id, exitError(exit_code) ?? (status === "failed" || status === "declined" ? status : null)),
);

/** Paginated history writes these inside `item_completed`, in place of the older events. */
export const COMPLETED_ITEMS: Decoders = {
  UserMessage: always((item, options) => promptEvent(contentText(item), options)),
  ContextCompaction: always((_, __, event) => ({ kind: "compaction-ended", startedAt: asTime(event.started_at_ms) })),
  EnteredReviewMode: always((_, __, event) => ({ kind: "review-started", turnId: asString(event.turn_id) })),
  ExitedReviewMode: always(() => ({ kind: "review-ended" })),
  SubAgentActivity: agentActivity,
  CollabAgentToolCall: forTurns(({ id, tool, receiver_thread_ids }) =>
    tool === "spawn_agent" || tool === "send_input"
      ? contact(id, asArray(receiver_thread_ids)[0], tool === "spawn_agent")
      : null,
  ),
  CommandExecution: toolItem,
  FileChange: toolItem,
  McpToolCall: toolItem,
};

export const EVENTS: Decoders = {
  token_count: always(count),
  task_started: turnStarted,
  turn_started: turnStarted,
  task_complete: turnComplete,
  turn_complete: turnComplete,
  turn_aborted: always((event) => ({
    kind: "turn-ended",
    turnId: asString(event.turn_id),
    status: "interrupted",
    error: null,
    inCompaction: false,
  })),
  user_message: always((event, options) => {
    const context = event.kind === "environment_context" || event.kind === "user_instructions";
    return context ? null : promptEvent(asString(event.message) ?? "", options);
  }),
  agent_reasoning: always(() => ({ kind: "progress" })),
  item_completed: always((event, options) => {
    const item = asObject(event.item);
    return decodeWith(COMPLETED_ITEMS, item.type, item, options, event);
  }),
  context_compacted: always(() => COMPACTION_ENDED),
  agent_message: always(({ message }) => (message === COMPACTION_MESSAGE ? COMPACTION_ENDED : null)),
  thread_rolled_back: always((event) => ({ kind: "rollback", turns: asNumber(event.num_turns) ?? 0 })),
  entered_review_mode: always((event) => ({ kind: "review-started", turnId: asString(event.turn_id) })),
  exited_review_mode: always(() => ({ kind: "review-ended" })),
  thread_settings_applied: always((event) => ({
    kind: "service-tier",
    serviceTier: asString(asObject(event.thread_settings).service_tier),
  })),
  safety_buffering: forTurns((event) => ({
    kind: "notice",
    notice: {
      model: asString(event.model),
      useCases: asStrings(event.use_cases) ?? [],
      reasons: asStrings(event.reasons) ?? [],
      fasterModel: asString(event.faster_model),
      fasterModelFrom: null,
    },
  })),
  collab_agent_spawn_end: forTurns((event) => contact(event.call_id, event.new_thread_id, true)),
  collab_agent_interaction_end: forTurns((event) => contact(event.call_id, event.receiver_thread_id, false)),
  sub_agent_activity: agentActivity,
  exec_command_end: forTools((event) => toolEnded(event.call_id, exitError(event.exit_code))),
  patch_apply_end: forTools((event) => toolEnded(event.call_id, event.success === false ? "failed" : null)),
  mcp_tool_call_end: forTools((event) => {
    const { Ok, Err } = asObject(event.result);
    return toolEnded(event.call_id, Err !== undefined || asObject(Ok).isError === true ? "failed" : null);
  }),
};

/** Tools that publish a rollout remove the encrypted summary, which the next request read all the same. */
const withSummary = (items: ItemSize[]): ItemSize[] =>
  items.some(({ category }) => category === "summary") ? items : [...items, UNKNOWN_SUMMARY];

function compacted(record: JsonObject, { detail }: ReadOptions): EventBody {
  const summary = asString(record.message) ?? "";
  const items = () =>
    record.replacement_history
      ? asArray(record.replacement_history).flatMap((item) => sizesOf(asObject(item)))
      : [textSize("summary", summary)];
  return {
    kind: "compacted",
    local: summary !== "",
    responseId: asString(record.compaction_response_id),
    items: detail >= Detail.items ? withSummary(items()) : [],
  };
}

function headerEvent(meta: JsonObject, bare: boolean): EventBody | null {
  const header = decodeHeader(meta, { bare });
  return header && { kind: "header", header };
}

export const RECORDS: Decoders = {
  session_meta: always((meta) => headerEvent(meta, false)),
  turn_context: always((context) => ({
    kind: "turn-context",
    model: asString(context.model),
    effort: asString(context.effort),
    realtime: context.realtime_active === true,
  })),
  token_usage_record: always(usageRecord),
  compacted: always(compacted),
  realtime_item: forTurns(({ type }) =>
    type === "realtime_session_started" || type === "realtime_session_closed"
      ? { kind: "realtime", active: type === "realtime_session_started" }
      : null,
  ),
  response_item: always(decodeItem),
  event_msg: always((event, options, record) => decodeWith(EVENTS, event.type, event, options, record)),
};

export const isEnvelope = (record: JsonObject): boolean => typeof record.type === "string" && isObject(record.payload);

/** Before Codex 0.34 there is no envelope: a header, items, and a line after each batch of them. */
function decodeBare(record: JsonObject, options: ReadOptions): (EventBody | null)[] {
  if (record.record_type === "state") return [{ kind: "checkpoint" }];
  if (record.type === undefined) return [record.timestamp === undefined ? null : headerEvent(record, true)];
  return [decodeItem(record, options), isUserPrompt(record) ? promptEvent(contentText(record), options) : null];
}

/** A record of an unknown type gives no event. */
export function decodeRecord(record: JsonObject, options: ReadOptions): EventBody[] {
  const events = isEnvelope(record)
    ? [decodeWith(RECORDS, record.type, asObject(record.payload), options, record)]
    : decodeBare(record, options);
  return events.filter((event) => event !== null);
}
