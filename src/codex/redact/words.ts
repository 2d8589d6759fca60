// The values that may stay: words that Codex itself chooses from, and that say nothing of the user's work.
import { findProvider } from "@pydantic/genai-prices";
import { DECODERS } from "../rollout/decode.ts";
import { wordsIn } from "./fields.ts";

/** The types of the records that are read, such as `token_count`. */
const READ_TYPES = [...DECODERS.keys()].join(" ").replaceAll("/", " ");

/** The types of other records, and of the parts of records. */
const OTHER_TYPES = `
  state inter_agent_communication_metadata realtime_session_started realtime_session_closed transcript_segment
  agent_reasoning_raw_content thread_name_updated raw_response_completed collab_waiting_end collab_close_end
  view_image_tool_call error stream_error ghost_snapshot input_text output_text summary_text input_image local_image
  encrypted_content text Text AgentMessage Reasoning ImageView search open_page find_in_page exec`;

const WHO = `
  user assistant developer system agent cli vscode mcp subagent review guardian guardian_review goal harness client
  codex_cli_rs codex-tui codex_exec codex_vscode unified_exec_startup unified_exec_interaction user_shell
  environment_context user_instructions plain root openai azure oss ollama lmstudio amazon-bedrock codex
  codex_spark premium base_model_inference`;

const OUTCOMES = `
  started interacted in_progress completed failed declined interrupted replaced active paused blocked complete
  budgetLimited usageLimited final_answer commentary other rate_limit_reached workspace_owner_credits_depleted
  workspace_member_credits_depleted workspace_owner_usage_limit_reached workspace_member_usage_limit_reached`;

const SETTINGS = `
  none minimal low medium high xhigh max ultra auto concise detailed original default priority fast flex plan legacy
  paginated v1 v2 disabled managed restricted never on-request on-failure untrusted auto_review read-only
  workspace-write danger-full-access use_default require_escalated tokens bytes pragmatic friendly proactive
  explicitRequestOnly all ultrafast`;

export const WORDS: ReadonlySet<string> = new Set([READ_TYPES, OTHER_TYPES, WHO, OUTCOMES, SETTINGS].flatMap(wordsIn));

/** Each client makes up its own names for what started a turn, such as `automation_cron`. */
export const TRIGGER_WORDS: ReadonlySet<string> = new Set(
  wordsIn("goal heartbeat automation app tool guardian user composer realtime exec queue remote manual"),
);

/** Codex puts some of its own tools into these. */
export const NAMESPACES = wordsIn("functions collaboration multi_agent_v1 clock");

/** Codex's own tools and their namespaces. The tools of an MCP server or an app say what the user works with. */
export const TOOLS: ReadonlySet<string> = new Set(
  wordsIn(`
    shell shell_command local_shell exec_command write_stdin exec wait sleep apply_patch update_plan view_image
    web_search tool_search request_user_input request_user_input_async request_permissions list_mcp_resources
    list_mcp_resource_templates read_mcp_resource spawn_agent send_input send_message followup_task assign_task
    wait_agent close_agent resume_agent interrupt_agent list_agents create_goal get_goal update_goal
    container.exec read_file new_context automation_update mcp ${NAMESPACES.join(" ")}`),
);

const ERROR_WORDS: ReadonlySet<string> = new Set(
  wordsIn(`
    abort aborted above access account active ai api argument array attempts auth authentication available bad base64
    below billing bio blocked budget call capacity client closed connection content context country credits cyber
    deactivated deadline denied depleted deployment disconnected down empty encrypted error exceeded exhausted
    expired failed failure file filter flex forbidden format found function gateway hard http image in included input
    insufficient internal invalid is item json key large length limit limited long many max method min misalignment
    mismatch missing model not operation organization other output overloaded parameter parse payload payment
    permission plan policy precondition previous project prompt provider quota rate reached reasoning refresh region
    request requests required resource response responsible retry reused revoked rollback safety sandbox schema server
    service session size slow steerable stream string supported territory thread timeout token tokens too tool turn
    type unauthenticated unauthorized unavailable unknown unsupported upstream url usage user validation value
    violation websocket window`),
);

/** Providers make up their own codes, such as `rate_limit_exceeded` and `DeploymentNotFound`, but from the same words. */
export const isErrorCode = (code: string): boolean =>
  /^[1-5]\d\d$/.test(code) || code.split(/_|(?<=[a-z])(?=[A-Z])/).every((word) => ERROR_WORDS.has(word.toLowerCase()));

/** Codex's catalog runs ahead of any price list, so OpenAI's names are known by their parts. */
const OPENAI_MODEL =
  /^(?:gpt-\d(?:[.-]\d)?|gpt|codex)(?:-(?:codex|max|mini|nano|pro|spark|sol|terra|luna|astra|reserve|auto-review|latest|oss))*$/;

/** The date of a snapshot, or the size by which Ollama names a model: `-2025-11-13`, `:14b`. */
const VARIANT = /(?:-20\d\d-?[01]\d-?[0-3]\d|:\d{1,3}b|:latest|:free)$/;

const SELLERS = wordsIn("openai anthropic google deepseek mistral x-ai moonshotai groq openrouter");

let listedModels: Set<string> | undefined;

/** The price library's own matching is no test of this: it takes `gpt-4o.ft-acme` for `gpt-4o`. */
function isListed(model: string): boolean {
  listedModels ??= new Set(
    SELLERS.flatMap((providerId) => findProvider({ providerId })?.models ?? []).flatMap(({ id }) => {
      const name = id.toLowerCase();
      return [name, name.slice(name.indexOf("/") + 1)];
    }),
  );
  return listedModels.has(model);
}

/** A private deployment or a fine-tuned model is often named after its owner, so a name that is not known goes. */
export function isPublicModel(model: string): boolean {
  const name = model.toLowerCase();
  const [seller = "", ...rest] = name.split("/");
  const bare = SELLERS.includes(seller) || seller === "azure" ? rest.join("/") : name;
  return [name, bare, bare.replace(VARIANT, "")].some((one) => OPENAI_MODEL.test(one) || isListed(one));
}
