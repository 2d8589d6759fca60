// The values that may stay: words that Codex itself chooses from, and that say nothing of the user's work.
import { wordsIn } from "./fields.ts";

const RECORD_TYPES = `
  session_meta turn_context response_item event_msg compacted token_usage_record world_state realtime_item state
  inter_agent_communication_metadata realtime_session_started realtime_session_closed transcript_segment`;

const EVENT_TYPES = `
  token_count task_started turn_started task_complete turn_complete turn_aborted user_message agent_message
  agent_reasoning agent_reasoning_raw_content item_completed context_compacted thread_rolled_back entered_review_mode
  exited_review_mode thread_settings_applied thread_name_updated thread_goal_updated raw_response_completed
  safety_buffering sub_agent_activity collab_agent_spawn_end collab_agent_interaction_end collab_waiting_end
  collab_close_end exec_command_end patch_apply_end mcp_tool_call_end web_search_end view_image_tool_call error`;

const ITEM_TYPES = `
  message reasoning function_call function_call_output custom_tool_call custom_tool_call_output local_shell_call
  tool_search_call tool_search_output web_search_call image_generation_call additional_tools compaction
  compaction_summary ghost_snapshot input_text output_text summary_text input_image local_image encrypted_content
  text Text UserMessage AgentMessage Reasoning CommandExecution FileChange McpToolCall WebSearch ImageView
  CollabAgentToolCall SubAgentActivity ContextCompaction EnteredReviewMode ExitedReviewMode
  search open_page find_in_page exec`;

const WHO = `
  user assistant developer system agent cli vscode mcp subagent review guardian guardian_review goal harness client
  codex_cli_rs codex-tui codex_exec codex_vscode unified_exec_startup unified_exec_interaction user_shell
  environment_context user_instructions plain root openai azure oss ollama lmstudio amazon-bedrock codex premium`;

const OUTCOMES = `
  started interacted in_progress completed failed declined interrupted replaced active paused complete final_answer
  commentary other context_window_exceeded usage_limit_exceeded invalid_prompt server_overloaded unauthorized
  bad_request internal_server_error http_connection_failed response_stream_connection_failed
  response_stream_disconnected response_too_many_failed_attempts`;

const SETTINGS = `
  none minimal low medium high xhigh max ultra auto concise detailed original default priority fast flex plan legacy
  paginated v1 v2 disabled managed restricted never on-request on-failure untrusted auto_review read-only
  workspace-write danger-full-access use_default require_escalated tokens bytes pragmatic friendly proactive
  explicitRequestOnly`;

export const WORDS: ReadonlySet<string> = new Set(
  [RECORD_TYPES, EVENT_TYPES, ITEM_TYPES, WHO, OUTCOMES, SETTINGS].flatMap(wordsIn),
);

/** Codex's own tools and their namespaces. The tools of an MCP server or an app say what the user works with. */
export const TOOLS: ReadonlySet<string> = new Set(
  wordsIn(`
    shell shell_command local_shell exec_command write_stdin exec wait sleep apply_patch update_plan view_image
    web_search tool_search request_user_input request_user_input_async request_permissions list_mcp_resources
    list_mcp_resource_templates read_mcp_resource spawn_agent send_input send_message followup_task assign_task
    wait_agent close_agent resume_agent interrupt_agent list_agents create_goal get_goal update_goal
    functions collaboration multi_agent_v1 clock mcp`),
);
