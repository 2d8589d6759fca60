// The fields that may stay. The key of any other field is replaced, and so is everything below it.

/**
 * What may stay of a field's value. A value that is not as its kind expects is replaced.
 *
 * - `number`, `time`, `id`, `model`, `version`: the value.
 * - `word`: the value, if `words.ts` lists it.
 * - `name`: nothing, but a name is replaced alike wherever it stands. The same for `handle`, a process's number.
 * - `agent`: a thread's id, or else a name.
 * - `tool`: the name of one of Codex's own tools.
 * - `text`, `output`, `command`, `script`: the fixed phrases in `phrases.ts`.
 * - `group`: of an object, the fields that are listed. The same for `tool-data` and `goal`, which have lists of their own.
 * - `unknown`: of a field that is not listed, only the token counts in it.
 * - `private`: only the key.
 */
export type Kind =
  | "number"
  | "time"
  | "id"
  | "model"
  | "version"
  | "word"
  | "name"
  | "handle"
  | "agent"
  | "tool"
  | "text"
  | "output"
  | "command"
  | "script"
  | "tool-data"
  | "goal"
  | "unknown"
  | "group"
  | "private";

export type Fields = ReadonlyMap<string, Kind>;

export const wordsIn = (list: string): string[] => list.trim().split(/\s+/);

const fields = (keys: Partial<Record<Kind, string>>): Fields =>
  new Map(Object.entries(keys).flatMap(([kind, list]) => wordsIn(list).map((key) => [key, kind as Kind] as const)));

/** The fields of a rollout's records. A key means the same in every record that has it. */
export const RECORD_FIELDS = fields({
  number: `
    input_tokens cached_input_tokens cache_write_input_tokens output_tokens reasoning_output_tokens total_tokens
    model_context_window fallback_token_limit_override limit
    ordinal end_ordinal_exclusive end_byte_offset forked_from_ordinal_exclusive subagent_history_start_ordinal
    history_sequence sampled_through_sequence user_input_order window_number num_turns depth
    duration_ms time_to_first_token_ms secs nanos exit_code
    used_percent window_minutes resets_in_seconds primary_used_percent primary_window_minutes secondary_used_percent
    secondary_window_minutes primary_to_secondary_ratio_percent`,
  time: `
    timestamp started_at completed_at started_at_ms completed_at_ms occurred_at_ms create_time
    resets_at current_date`,
  id: `
    id session_id thread_id turn_id root_turn_id parent_turn_id last_started_turn_id call_id event_id item_id
    message_id response_id compaction_response_id forked_from_id parent_thread_id agent_thread_id new_thread_id
    sender_thread_id receiver_thread_id receiver_thread_ids window_id first_window_id previous_window_id
    realtime_session_id`,
  model: "model faster_model",
  version: "cli_version",
  word: `
    type record_type role kind phase status reason source subagent other internal thread_source originator
    history_mode turn_trigger effort reasoning_effort reasoning_summary service_tier model_provider model_provider_id
    approval_policy approvals_reviewer mode collaboration_mode_kind multi_agent_mode multi_agent_version personality
    execution detail codex_error_info limit_id rate_limit_reached_type use_cases reasons`,
  name: `
    agent_path initiating_agent_path author recipient agent_nickname new_agent_nickname receiver_agent_nickname
    agent_role new_agent_role receiver_agent_role server encrypted_content image_url`,
  handle: "process_id",
  tool: "name namespace tool",
  text: "text message content summary last_agent_message prompt",
  output: "output",
  command: "command",
  script: "input",
  "tool-data": "arguments action result",
  goal: "goal",
  group: `
    payload item info total_token_usage last_token_usage usage turn_token_usage thread_token_usage token_usage
    latest_token_usage_record rate_limits primary secondary history_base thread_spawn replacement_history
    thread_settings collaboration_mode settings sandbox_policy permission_profile truncation_policy context_window
    turn_attribution internal_chat_message_metadata_passthrough metadata git error duration invocation
    success realtime_active trigger_turn network_access full state`,
  private: `
    cwd branch repository_url base_instructions instructions user_instructions developer_instructions tools dynamic_tools timezone
    workspace_roots writable_roots credits plan_type limit_name changes stdout stderr aggregated_output
    formatted_output parsed_cmd query queries thread_name images local_images summary_text
    final_output_json_schema disabled_plugin_ids agents_md environments permissions top_level_tools skills host_skills
    orchestrator_skills apps_instructions environments_instructions plugins_instructions
    managed_developer_instructions`,
});

/** The fields of a tool's arguments and results. Another party's tool may use the same keys for anything. */
export const TOOL_FIELDS = fields({
  number: "exit_code duration_seconds wall_time_seconds timeout timeout_ms yield_time_ms max_output_tokens",
  handle: "session_id cell_id",
  word: "type sandbox_permissions",
  agent: "id ids agent_id target targets task_name agent_path agent_name author recipient nickname",
  text: "message content",
  command: "cmd command",
  goal: "goal",
  group: "metadata timed_out fork_context with_escalated_permissions Ok Err isError",
  private: "output chars workdir path justification status query queries url",
});

/** A tool's output is a text, or a list of parts. */
const OUTPUT_FIELDS = fields({ output: "text content", word: "type detail", name: "image_url", group: "success" });

const GOAL_FIELDS = fields({
  number: "tokenBudget tokensUsed timeUsedSeconds",
  time: "createdAt updatedAt",
  agent: "threadId",
  word: "status",
  private: "objective",
});

/** Usage in a place that is not known is worth a warning, and the copy should give it too. */
const UNKNOWN_FIELDS = fields({
  number:
    "input_tokens output_tokens total_tokens prompt_tokens completion_tokens inputTokens outputTokens totalTokens",
});

/** The kinds below which another list holds than the one around them. */
export const FIELDS_BELOW: Partial<Record<Kind, Fields>> = {
  "tool-data": TOOL_FIELDS,
  output: OUTPUT_FIELDS,
  goal: GOAL_FIELDS,
  unknown: UNKNOWN_FIELDS,
  private: new Map(),
};

/** Whether Codex itself chose the keys here, so that one which is not listed may be of a later version. */
export const isCodexs = (around: Fields): boolean => around === RECORD_FIELDS || around === UNKNOWN_FIELDS;
