// The fields that may stay, each at its own place in Codex's own records. Any other field loses its key and its value.
import { entryOf } from "../../support/collections.ts";

/**
 * What may stay of a value. One that is not as its kind expects is replaced, and so is an object, as a whole.
 *
 * - `number`, `time`, `id`, `version`: the value.
 * - `word`, `model`, `tool`, `error-code`: the value, if it is known to be public.
 * - `trigger`: the words in it that say what kind of thing started a turn.
 * - `name`: nothing, but a name is replaced alike wherever it stands. The same for `handle`, a process's number.
 * - `agent`: a thread's id, or else a name.
 * - `text`, `command`, `script`, `error`, and the three kinds of output: the fixed phrases in `phrases.ts`.
 * - `call`: nothing, but calls that count as one poll still do.
 * - `private`: nothing.
 */
export type Kind =
  | "number"
  | "time"
  | "id"
  | "version"
  | "word"
  | "model"
  | "tool"
  | "error-code"
  | "trigger"
  | "name"
  | "handle"
  | "agent"
  | "text"
  | "command"
  | "script"
  | "error"
  | "command-output"
  | "script-output"
  | "foreign-output"
  | "call"
  | "private";

/** A place in a record. The entries of an array all stand at the array's place. */
export interface Place {
  kind: Kind;
  /** Of an object here, the fields that keep their keys. Without it, an object is replaced as a whole. */
  fields?: ReadonlyMap<string, Place>;
  /** Of JSON that is written into the string here, the fields that stay. */
  inString?: Place;
  /** A later Codex may add usage here, of which a copy should warn as its original does. */
  mayGainUsage?: boolean;
}

export const wordsIn = (list: string): string[] => list.trim().split(/\s+/);

type Keys = Partial<Record<Kind, string>>;
type Inner = Record<string, Place>;

/** An object with plain values under `keys`, and with the objects in `inner`. */
function object(keys: Keys, inner: Inner = {}): Place {
  const plain = Object.entries(keys).flatMap(([kind, list]) => {
    const place = { kind: kind as Kind };
    return wordsIn(list).map((key) => [key, place] as const);
  });
  return { kind: "private", fields: new Map([...plain, ...Object.entries(inner)]) };
}

/** An object whose keys Codex chooses, and neither the model nor a tool. */
const codexs = (keys: Keys, inner?: Inner): Place => ({ ...object(keys, inner), mayGainUsage: true });

/** Codex writes a choice as a word or, if it has details, as an object with that word for its only key. */
const choice = (keys: Keys = {}, inner?: Inner): Place => ({ ...object(keys, inner), kind: "word" });

/** The first place, with the fields of the second too. */
const joined = (place: Place, more: Place): Place => ({
  ...place,
  fields: new Map([...(place.fields ?? []), ...(more.fields ?? [])]),
});

const withFields = (place: Place, inner: Inner): Place => joined(place, object({}, inner));

export const PRIVATE: Place = { kind: "private" };

// What the model and the tools wrote.

/** How a call and its result are treated. */
export interface ToolPlaces {
  call: Place;
  output: Place;
}

/** An output is a text, a list of parts, or in the earliest versions an object. */
const output = (kind: Kind): Place => ({
  ...object({ [kind]: "text content", word: "type detail", name: "image_url", private: "success" }),
  kind,
});

const taking = (args: Place): Place => ({ kind: "call", inString: args });

const COMMAND = object({
  command: "cmd command",
  number: "timeout timeout_ms yield_time_ms max_output_tokens duration_ms",
  handle: "session_id cell_id",
  word: "type sandbox_permissions",
  private: "with_escalated_permissions chars workdir justification query queries url",
});

const COMMAND_RESULT = object({ private: "output" }, { metadata: object({ number: "exit_code duration_seconds" }) });

const AGENT_CALL = object({
  agent: "id ids target targets task_name",
  number: "timeout_ms",
  model: "model",
  word: "reasoning_effort service_tier fork_turns",
  private: "message fork_context",
});

const AGENT_RESULT = object({ agent: "agent_id task_name nickname", private: "status message timed_out" });

const GOAL = object({
  number: "tokenBudget tokensUsed timeUsedSeconds",
  time: "createdAt updatedAt",
  id: "threadId",
  word: "status",
  private: "objective",
});

const answering = (kind: Kind, result: Place): Place => ({ ...output(kind), inString: result });

/** For a tool that is not Codex's own, or that passes on another party's data. Its JSON is text like any other. */
export const FOREIGN_TOOL: ToolPlaces = { call: { kind: "call" }, output: output("foreign-output") };

/** The app hands a prompt to a thread as the output of a tool that was never called. */
export const HANDED_PROMPT: ToolPlaces = { call: PRIVATE, output: output("text") };

const OWN_TOOLS: [names: string, ToolPlaces][] = [
  [
    "shell shell_command local_shell container.exec exec_command write_stdin sleep apply_patch",
    { call: taking(COMMAND), output: answering("command-output", COMMAND_RESULT) },
  ],
  ["exec", { call: { kind: "script" }, output: output("script-output") }],
  // It waits for a script, and in older versions for subagents.
  [
    "wait",
    {
      call: taking(joined(COMMAND, AGENT_CALL)),
      output: answering("script-output", AGENT_RESULT),
    },
  ],
  [
    `spawn_agent send_input send_message followup_task assign_task wait_agent close_agent resume_agent interrupt_agent
     list_agents`,
    { call: taking(AGENT_CALL), output: answering("foreign-output", AGENT_RESULT) },
  ],
  [
    "create_goal get_goal update_goal",
    { call: taking(GOAL), output: answering("foreign-output", object({}, { goal: GOAL })) },
  ],
];

/** Those of Codex's own tools of whose calls and results more is read than a size. */
export const TOOL_PLACES: ReadonlyMap<string, ToolPlaces> = new Map(
  OWN_TOOLS.flatMap(([names, places]) => wordsIn(names).map((name) => [name, places])),
);

/** A provider's answer to a request that failed, which Codex quotes in its message. */
const ERROR_FIELDS: Keys = { "error-code": "code type status", private: "message param" };
export const PROVIDERS_ERROR = object(ERROR_FIELDS, { error: object(ERROR_FIELDS) });

// Codex's records.

const PART = codexs({ word: "type detail", text: "text", name: "image_url encrypted_content", private: "path" });
const PARTS: Place = { ...PART, kind: "text" };

const ITEM_METADATA = codexs({
  id: "turn_id",
  time: "create_time",
  number: "history_sequence sampled_through_sequence user_input_order fallback_token_limit_override",
});

const item = ({ call, output }: ToolPlaces): Place =>
  codexs(
    {
      id: "id call_id",
      word: "type role status phase execution",
      tool: "name namespace",
      name: "author recipient encrypted_content",
      private: "result",
    },
    {
      tools: object({ word: "type", tool: "name" }),
      content: PARTS,
      summary: PARTS,
      arguments: call,
      input: call,
      action: COMMAND,
      output,
      metadata: ITEM_METADATA,
      internal_chat_message_metadata_passthrough: ITEM_METADATA,
    },
  );

const USAGE = codexs({
  number:
    "input_tokens cached_input_tokens cache_write_input_tokens output_tokens reasoning_output_tokens total_tokens",
});

const USAGE_RECORD = codexs(
  { id: "thread_id turn_id session_id root_turn_id response_id", model: "model" },
  { usage: USAGE, turn_token_usage: USAGE, thread_token_usage: USAGE },
);

const LIMIT_WINDOW = codexs({ number: "used_percent window_minutes resets_in_seconds", time: "resets_at" });

const RATE_LIMITS = codexs(
  {
    word: "limit_id rate_limit_reached_type",
    model: "limit_name",
    number: `primary_used_percent primary_window_minutes secondary_used_percent secondary_window_minutes
      primary_to_secondary_ratio_percent`,
    private: "plan_type individual_limit spend_control_reached",
  },
  {
    primary: LIMIT_WINDOW,
    secondary: LIMIT_WINDOW,
    credits: object({ number: "balance", private: "has_credits unlimited" }),
  },
);

const AGENT_NAMES = "agent_path agent_nickname agent_role";

const SPAWNED = object({ id: "parent_thread_id", number: "depth", name: AGENT_NAMES });

const HEADER = codexs(
  {
    id: "id session_id forked_from_id parent_thread_id",
    time: "timestamp",
    version: "cli_version",
    word: "originator thread_source model_provider history_mode multi_agent_version",
    number: "forked_from_ordinal_exclusive subagent_history_start_ordinal",
    name: AGENT_NAMES,
    private: "cwd instructions dynamic_tools",
  },
  {
    source: choice({ word: "internal" }, { subagent: choice({ word: "other" }, { thread_spawn: SPAWNED }) }),
    git: object({ private: "branch repository_url" }),
    base_instructions: object({ private: "text" }),
    history_base: object({ id: "thread_id", number: "end_ordinal_exclusive end_byte_offset" }),
    context_window: object({ id: "window_id" }),
  },
);

const SETTINGS = codexs(
  {
    id: "turn_id root_turn_id",
    model: "model",
    time: "current_date",
    word: `effort reasoning_effort summary reasoning_summary service_tier model_provider_id approval_policy
      approvals_reviewer personality multi_agent_mode multi_agent_version`,
    private: `cwd timezone workspace_roots base_instructions user_instructions developer_instructions
      final_output_json_schema disabled_plugin_ids realtime_active`,
  },
  {
    sandbox_policy: choice({ word: "type mode", private: "network_access writable_roots" }),
    permission_profile: object({ word: "type" }),
    truncation_policy: object({ word: "mode", number: "limit" }),
    collaboration_mode: object(
      { word: "mode" },
      { settings: object({ model: "model", word: "reasoning_effort", private: "developer_instructions" }) },
    ),
  },
);

const WORLD_SECTIONS = object({
  model: "model",
  private: `agents_md environments permissions personality top_level_tools tools skills host_skills orchestrator_skills
    apps_instructions environments_instructions plugins_instructions managed_developer_instructions`,
});

const HTTP_FAILURE = object({ number: "http_status_code" });

const ERROR_INFO: Place = {
  ...object(
    {},
    {
      http_connection_failed: HTTP_FAILURE,
      response_stream_connection_failed: HTTP_FAILURE,
      response_stream_disconnected: HTTP_FAILURE,
      response_too_many_failed_attempts: HTTP_FAILURE,
    },
  ),
  kind: "error-code",
};

const TURN_IDS = "turn_id root_turn_id parent_turn_id";

/** What an event and the item of an `item_completed` have in common, since the one took the place of the other. */
const ACTIVITY = codexs(
  {
    id: `id call_id event_id item_id response_id thread_id threadId ${TURN_IDS} agent_thread_id new_thread_id
      sender_thread_id receiver_thread_id receiver_thread_ids`,
    time: "started_at completed_at started_at_ms completed_at_ms occurred_at_ms",
    number: "duration_ms time_to_first_token_ms exit_code model_context_window num_turns",
    model: "model faster_model",
    word: "type kind phase status reason source reasoning_effort collaboration_mode_kind use_cases reasons",
    name: "agent_path new_agent_nickname receiver_agent_nickname new_agent_role receiver_agent_role server",
    handle: "process_id",
    trigger: "turn_trigger",
    tool: "name namespace tool",
    text: "text message last_agent_message prompt",
    command: "command",
    "foreign-output": "output",
    private: `arguments success cwd changes stdout stderr aggregated_output formatted_output parsed_cmd query action
      results content_items thread_name images local_images summary_text`,
  },
  {
    content: PARTS,
    duration: object({ number: "secs nanos" }),
    invocation: object({ name: "server", tool: "tool", private: "arguments" }),
    result: object({ private: "Err isError" }, { Ok: object({ private: "isError" }) }),
    error: codexs({ error: "message" }, { codex_error_info: ERROR_INFO }),
  },
);

const EVENT = withFields(ACTIVITY, {
  item: ACTIVITY,
  info: codexs({ number: "model_context_window" }, { total_token_usage: USAGE, last_token_usage: USAGE }),
  rate_limits: RATE_LIMITS,
  token_usage: USAGE,
  thread_settings: SETTINGS,
  turn_attribution: object({ id: TURN_IDS, trigger: "turn_trigger", name: "initiating_agent_path" }),
  goal: GOAL,
});

const ERROR_EVENT = withFields(EVENT, { message: { kind: "error" }, codex_error_info: ERROR_INFO });

const COMPACTED = codexs(
  {
    id: "compaction_response_id window_id first_window_id previous_window_id last_started_turn_id",
    number: "window_number",
    text: "message",
  },
  { replacement_history: item(FOREIGN_TOOL), latest_token_usage_record: USAGE_RECORD },
);

const envelope = (payload: Place): Place =>
  codexs({ time: "timestamp", number: "ordinal", word: "type" }, { payload, metadata: ITEM_METADATA });

const RECORDS = new Map(
  Object.entries({
    session_meta: HEADER,
    turn_context: SETTINGS,
    world_state: codexs({ private: "full" }, { state: WORLD_SECTIONS }),
    event_msg: EVENT,
    "event_msg/error": ERROR_EVENT,
    "event_msg/stream_error": ERROR_EVENT,
    token_usage_record: USAGE_RECORD,
    compacted: COMPACTED,
    realtime_item: codexs({ id: "id realtime_session_id", word: "type" }),
    inter_agent_communication_metadata: codexs({ private: "trigger_turn" }),
  }).map(([type, payload]) => [type, envelope(payload)]),
);

const UNKNOWN_RECORD = envelope(codexs({ word: "type" }));

/** A record that is no item, by its own type and that of its payload. */
export const recordPlace = (type: unknown, payloadType: unknown): Place =>
  RECORDS.get(`${type}/${payloadType}`) ?? RECORDS.get(`${type}`) ?? UNKNOWN_RECORD;

/** Before Codex 0.34 no record has an envelope, and those that are not items have no type. */
export const BARE_RECORD = withFields(HEADER, { record_type: { kind: "word" } });

const items = new Map<ToolPlaces, { bare: Place; enveloped: Place }>();

/** An item, with and without an envelope. `tool` says how its call or its result is treated. */
export const itemPlaces = (tool: ToolPlaces) =>
  entryOf(items, tool, () => ({
    bare: joined(item(tool), object({ time: "timestamp" })),
    enveloped: envelope(item(tool)),
  }));
