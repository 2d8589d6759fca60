// The fixed phrases that may stay inside a text. Codex writes them, and the diagnoses depend on them.
import { wordsIn } from "./fields.ts";

/** Of a pattern's match, only the part in its named group is replaced, as a field of that kind would be. */
export type PhrasePart = "handle" | "tool" | "command";

/** One pattern for all, in which each group's name ends with a number, since no two may be the same. */
function anyOf(...patterns: RegExp[]): RegExp {
  const sources = patterns.map(({ source }, index) => source.replace(/\(\?<(\w+)>/, `(?<$1_${index}>`));
  return new RegExp(sources.join("|"), "dgm");
}

/** The tags in which Codex wraps what it adds to the conversation. */
const TAGS = wordsIn(`
  environment_context current_time_reminder user_instructions INSTRUCTIONS skills_instructions apps_instructions
  plugins_instructions model_instructions recommended_plugins skill tools collaboration_mode multi_agent_mode
  multi_agent_role model_switch personality_spec app-context context_window realtime_conversation turn_aborted
  subagent_notification agent_message_board_notification user_action user_shell_command command result
  codex_delegation realtime_delegation input image codex_internal_context goal_context hook_prompt
  heartbeat instructions`);

export const IN_MESSAGE = anyOf(
  /^<codex_internal_context source="goal"/,
  new RegExp(`</?(?:${TAGS.join("|")}|permissions instructions)[ >]`),
  />$(?<=^<image [^\n]{0,4096})/,
  /^# AGENTS\.md(?: instructions)?/,
  /^## (?:My request for Codex:|Memory\b)/,
  /`approvals_reviewer` is `(?:auto_review|guardian_subagent)`/,
  /^Another language model started to solve this problem/,
  /^Compact task completed$/,
  // Codex 0.125 stores a message from another agent as JSON.
  /^\{"author":/,
  /^Continue working toward the active thread goal/,
  /^Automation(?: ID)?: /,
);

/** In the message of a failed turn, around the provider's answer. */
export const IN_ERROR = anyOf(
  /^Error running (?:remote )?compact task:/,
  /\b(?:unexpected status|last status:) [1-5]\d\d\b/,
  /\b(?:exceeded retry limit|hit your usage limit|stream disconnected before completion)\b/,
  /\bIncomplete response returned, reason: (?:max_output_tokens|content_filter)\b/,
);

/** Ends the lines that Codex puts before a tool's own output. */
export const LAST_PREAMBLE_LINE = /^Output:/m;

/** What Codex says of a call of any tool. */
const OF_ANY_CALL = [
  /^Wall time:? [\d.]{1,12} seconds$/,
  /^Output:/,
  /^aborted(?: by user(?: after [\d.]{1,12}s)?)?\b/,
  /^(?:exec command|patch|This action was) rejected(?: by user)?|rejected by user|^user (?:rejected|cancelled) MCP/,
  /^(?:execution error|approval policy is|failed in sandbox|(?:Tool call|Command) blocked by)\b/,
  /^(?:unable to (?:locate|read|process) image|image path `|Full-history forked agents|tool call (?:error|failed))/,
  /^(?:apply_patch verification failed|failed to parse function arguments|unsupported (?:custom tool )?call)/,
  /^(?:collab )?(?<tool>[a-z_/]+) failed\b(?:: unknown MCP server|:)?/,
];

/** Codex's account of a call. These stay only in an output that begins with one of them. */
export const IN_FOREIGN_PREAMBLE = anyOf(...OF_ANY_CALL);

/** The same for a command or a script. */
export const IN_PREAMBLE = anyOf(
  /^(?:Process exited with code|Exit code:) -?\d{1,10}$/,
  /^(?:Process running with session|Script running with cell) ID (?<handle>\d+)$/,
  /^(?:Original token count|Total output lines): \d{1,10}$/,
  /^(?:Command|Chunk ID):/,
  /^Script (?:completed|failed|terminated)/,
  /\bRejected\(|\bSandbox\((?:Denied|Timeout)/,
  ...OF_ANY_CALL,
);

/** Codex's account of a command, where a script has printed it. Nothing else stays of a tool's own output. */
export const IN_SCRIPT_OUTPUT = anyOf(
  /"wall_time_seconds": ?[\d.e-]{1,24},\s{0,8}"exit_code": ?-?\d{1,10}/,
  /(?:"session_id": ?|SESSION_ID=)(?<handle>\d+)/,
);

/** In a script of Codex's code mode. */
export const IN_SCRIPT = anyOf(
  /\btools\.(?<tool>\w{1,80})\(/,
  /\bsession_id"?: ?(?<handle>\d+)/,
  /\bcmd"?: ?"(?<command>(?:[^"\\]|\\.){1,1000})"/,
  /\bcmd"?: ?'(?<command>(?:[^'\\]|\\.){1,1000})'/,
  /\bcmd"?: ?`(?<command>(?:[^`\\]|\\.){1,1000})`/,
);

/** How Codex hands a command to a shell: `["/bin/bash", "-lc", "…"]`. */
export const SHELL_WORD = /^(?:(?:\/usr)?\/bin\/)?(?:ba|z)?sh$|^-l?c$/;
