// The fixed phrases that may stay inside a text. Codex writes them, and the diagnoses depend on them.
import { wordsIn } from "./fields.ts";

/** Each pattern's match stays, but for a group named `handle` or `tool`, which is replaced as such a field is. */
const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "dgm");

/** The tags in which Codex wraps what it adds to the conversation. */
const TAGS = wordsIn(`
  environment_context user_instructions INSTRUCTIONS skills_instructions apps_instructions plugins_instructions
  model_instructions recommended_plugins skill tools collaboration_mode multi_agent_mode multi_agent_role
  model_switch personality_spec app-context realtime_conversation turn_aborted subagent_notification user_action
  user_shell_command command result codex_delegation input image`);

export const IN_MESSAGE = anyOf(
  new RegExp(`</?(?:${TAGS.join("|")}|permissions instructions)>`),
  /^# AGENTS\.md(?: instructions)?/,
  /^## My request for Codex:/,
  /^Another language model started to solve this problem/,
  /^Compact task completed$/,
  /^Error running (?:remote )?compact task:/,
);

/** Ends the lines that Codex puts before a tool's own output. Nothing after it stays. */
export const END_OF_PREAMBLE = /^Output:/m;

export const IN_PREAMBLE = anyOf(
  /^Wall time:? [\d.]{1,12} seconds$/,
  /^(?:Process exited with code|Exit code:) -?\d{1,10}$/,
  /^(?:Process running with session|Script running with cell) ID (?<handle>\d+)$/,
  /^(?:Original token count|Total output lines): \d{1,10}$/,
  /^(?:Command|Chunk ID|Output):/,
  /^Script (?:completed|failed|terminated)/,
  /^aborted(?: by user(?: after [\d.]{1,12}s)?)?\b/,
  /^(?:exec command|patch) rejected|rejected by user/,
  /^(?:apply_patch verification failed|failed to parse function arguments|unsupported call)/,
  /^(?<tool>\w+) failed\b:?/,
);

/** In a script of Codex's code mode. */
export const IN_SCRIPT = anyOf(/\btools\.(?<tool>\w+)\(/);

/** How Codex hands a command to a shell: `["/bin/bash", "-lc", "…"]`. */
export const SHELL_WORD = /^(?:(?:\/usr)?\/bin\/)?(?:ba|z)?sh$|^-l?c$/;
