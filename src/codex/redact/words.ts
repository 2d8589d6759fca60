// The values that may stay: words that Codex itself chooses from, and that say nothing of the user's work.
import { DECODERS } from "../rollout/decode.ts";
import { wordsIn } from "./fields.ts";

/** The types of the records that are read, such as `token_count`. */
const READ_TYPES = [...DECODERS.keys()].join(" ").replaceAll("/", " ");

/** The types of other records, and of the parts of records. */
const OTHER_TYPES = `
  state inter_agent_communication_metadata realtime_session_started realtime_session_closed transcript_segment
  agent_reasoning_raw_content thread_name_updated raw_response_completed collab_waiting_end collab_close_end
  view_image_tool_call error ghost_snapshot input_text output_text summary_text input_image local_image
  encrypted_content text Text AgentMessage Reasoning ImageView search open_page find_in_page exec`;

const WHO = `
  user assistant developer system agent cli vscode mcp subagent review guardian guardian_review goal harness client
  codex_cli_rs codex-tui codex_exec codex_vscode unified_exec_startup unified_exec_interaction user_shell
  environment_context user_instructions plain root openai azure oss ollama lmstudio amazon-bedrock codex
  codex_spark premium`;

const OUTCOMES = `
  started interacted in_progress completed failed declined interrupted replaced active paused blocked complete
  budgetLimited usageLimited final_answer
  commentary other context_window_exceeded usage_limit_exceeded invalid_prompt server_overloaded unauthorized
  bad_request internal_server_error http_connection_failed response_stream_connection_failed
  response_stream_disconnected response_too_many_failed_attempts`;

const SETTINGS = `
  none minimal low medium high xhigh max ultra auto concise detailed original default priority fast flex plan legacy
  paginated v1 v2 disabled managed restricted never on-request on-failure untrusted auto_review read-only
  workspace-write danger-full-access use_default require_escalated tokens bytes pragmatic friendly proactive
  explicitRequestOnly`;

export const WORDS: ReadonlySet<string> = new Set([READ_TYPES, OTHER_TYPES, WHO, OUTCOMES, SETTINGS].flatMap(wordsIn));

/** Codex's own tools and their namespaces. The tools of an MCP server or an app say what the user works with. */
export const TOOLS: ReadonlySet<string> = new Set(
  wordsIn(`
    shell shell_command local_shell exec_command write_stdin exec wait sleep apply_patch update_plan view_image
    web_search tool_search request_user_input request_user_input_async request_permissions list_mcp_resources
    list_mcp_resource_templates read_mcp_resource spawn_agent send_input send_message followup_task assign_task
    wait_agent close_agent resume_agent interrupt_agent list_agents create_goal get_goal update_goal
    container.exec read_file new_context functions collaboration multi_agent_v1 clock mcp`),
);
