// Codex sends much that the user never typed in messages with the role `user`, often several things in one message.
// Each part is known by how its text begins.
import { type Category, type ItemSize, SKILL_PARTS } from "../../../model/history.ts";
import type { Sender } from "../../../model/item-events.ts";
import type { TurnTrigger } from "../../../model/turn.ts";
import { asArray, asObject, asString, type JsonObject } from "../../json.ts";
import { encryptedSize, IMAGE_SIZE, textSize } from "./sizes.ts";

type Kind = readonly [category: Category, name: string | null];

const TAGS: ReadonlyMap<string, Kind> = new Map<string, Kind>([
  ["user_instructions", ["environment", "AGENTS.md"]],
  ["INSTRUCTIONS", ["environment", "AGENTS.md"]],
  ["environment_context", ["environment", "environment context"]],
  ["current_time_reminder", ["environment", "environment context"]],
  ["realtime_conversation", ["realtime", null]],
  ["subagent_notification", ["agent-message", "subagent's answer"]],
  ["agent_message_board_notification", ["agent-message", "message board"]],
  ["user_action", ["agent-message", "review's findings"]],
  ["user_shell_command", ["tool-output", "! command"]],
  ["permissions instructions", ["instructions", "permissions"]],
  ["collaboration_mode", ["instructions", "collaboration mode"]],
  ["model_switch", ["instructions", "new model's instructions"]],
  ["personality_spec", ["instructions", "personality"]],
  ["skills_instructions", ["instructions", SKILL_PARTS.list]],
  ["skill", ["instructions", SKILL_PARTS.one]],
  ["apps_instructions", ["instructions", "apps"]],
  ["plugins_instructions", ["instructions", "plugins"]],
  ["recommended_plugins", ["instructions", "recommended plugins"]],
  ["turn_aborted", ["instructions", "note of an interruption"]],
  ["app-context", ["instructions", "the app's instructions"]],
  ["multi_agent_mode", ["instructions", "subagent instructions"]],
  ["codex_internal_context", ["instructions", null]],
  ["hook_prompt", ["instructions", "hook's prompt"]],
]);

const OPENING_TAG = /^\s*<(permissions instructions|[\w-]+)[ >]/;
const AGENTS_MD = /^\s*# AGENTS\.md/;
const SUMMARY_START = "Another language model started to solve this problem";

/** The two parts that Codex puts around an attached image. */
const IMAGE_TAG = /^<\/?image\b[^\n]*>$/;

/** Codex 0.125 stores a message from another agent as if the assistant had written it. */
export const AGENT_MESSAGE_START = '{"author":';

export function textOf(value: unknown): string {
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return value.map((part) => asString(asObject(part).text) ?? "").join("");
  return asString(asObject(value).content) ?? "";
}

function kindOf({ type, role }: JsonObject, text: string): Kind {
  if (type === "agent_message" || role === "assistant") return ["agent-message", null];
  if (AGENTS_MD.test(text)) return ["environment", "AGENTS.md"];
  if (role === "developer" && text.trimStart().startsWith("## Memory")) return ["instructions", "memories"];
  if (senderIn(text) === "goal") return ["instructions", "goal's prompt"];
  if (text.startsWith(SUMMARY_START)) return ["summary", null];
  const tag = OPENING_TAG.exec(text)?.[1] ?? "";
  const fromCodex = role === "developer" || role === "system" || tag.endsWith("_instructions");
  return TAGS.get(tag) ?? [fromCodex ? "instructions" : "user", null];
}

export const SHELL_COMMAND_START = "<user_shell_command>";
const SHELL_COMMAND = new RegExp(`^${SHELL_COMMAND_START}\\s*<command>([^]*?)</command>`);

/** What the user typed, if the text is the record of a command run with `!`. */
export function shellCommandIn(text: string): string | null {
  const command = SHELL_COMMAND.exec(text)?.[1];
  return command === undefined ? null : `!${command.trim()}`;
}

/** How the messages begin that Codex writes for a goal, a stop hook or another agent. */
export const SENDER_STARTS: readonly (readonly [start: string, Sender])[] = [
  ['<codex_internal_context source="goal"', "goal"],
  ["<goal_context", "goal"],
  ["Continue working toward the active thread goal", "goal"],
  ["<hook_prompt", "hook"],
  [AGENT_MESSAGE_START, "agent"],
];

const senderIn = (text: string): Sender | undefined => SENDER_STARTS.find(([start]) => text.startsWith(start))?.[1];

export const senderOf = (input: JsonObject): Sender | undefined =>
  input.type === "agent_message" ? "agent" : senderIn(textOf(input.content));

/** Gives undefined for a message that is not about permissions. */
export function namesGuardian({ type, role, content }: JsonObject): boolean | undefined {
  const text = type === "message" && role === "developer" ? textOf(content) : "";
  if (!text.includes("<permissions instructions>")) return undefined;
  return /`approvals_reviewer` is `(?:auto_review|guardian_subagent)`/.test(text);
}

const PROMPT_STARTS: readonly (readonly [RegExp, TurnTrigger])[] = [
  [/^\s*<heartbeat>/, "heartbeat"],
  [/^Automation: .*\nAutomation ID: /, "automation"],
  [/^\s*<codex_delegation>/, "agent"],
];

export const triggerIn = (prompt: string): TurnTrigger | null =>
  PROMPT_STARTS.find(([start]) => start.test(prompt))?.[1] ?? null;

const WRAPPED = /^\s*<(?:codex_delegation|realtime_delegation|heartbeat)>[\s\S]*?<(input|instructions)>([\s\S]*)<\/\1>/;

/** Another thread, a heartbeat or the voice model hands a prompt over inside XML. */
export function unwrapped(text: string): string {
  const input = WRAPPED.exec(text)?.[2];
  return input?.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&") ?? text;
}

const IDE_REQUEST = "## My request for Codex:";

/** What the user asked for. The IDE extension puts a list of the open files before it. */
export function requestIn(text: string): string {
  const at = text.lastIndexOf(IDE_REQUEST);
  return unwrapped(at === -1 ? text : text.slice(at + IDE_REQUEST.length));
}

export const imagesIn = (parts: unknown): ItemSize[] =>
  asArray(parts).flatMap((part) => (asObject(part).type === "input_image" ? [IMAGE_SIZE] : []));

/** The texts of a message with their kinds. All that the user typed into one message is one text. */
function textsIn(message: JsonObject): { kind: Kind; text: string }[] {
  const parts = Array.isArray(message.content) ? message.content : [{ text: textOf(message.content) }];
  const texts: { kind: Kind; text: string }[] = [];
  for (const part of parts) {
    const text = asString(asObject(part).text);
    if (text === null || IMAGE_TAG.test(text)) continue;
    const kind = kindOf(message, text);
    const typed = kind[0] === "user" ? texts.find((other) => other.kind[0] === "user") : undefined;
    if (typed) typed.text += `\n${text}`;
    else texts.push({ kind, text });
  }
  return texts;
}

export function messageSizes(message: JsonObject): ItemSize[] {
  const sizes = textsIn(message).map(({ kind: [category, name], text }) => {
    const typed = category === "user" ? requestIn(text) : shellCommandIn(text);
    return textSize(category, text, typed ?? text, name);
  });
  // What one agent asks of another is encrypted, behind a short heading in plain text.
  const hidden = asArray(message.content).flatMap((part) => asString(asObject(part).encrypted_content) ?? []);
  if (hidden.length > 0) {
    const heading = sizes.pop();
    const body = encryptedSize(heading?.category ?? kindOf(message, "")[0], hidden.join("").length, "");
    sizes.push({ ...body, weight: body.weight + (heading?.weight ?? 0), label: heading?.label ?? null });
  }
  return [...sizes, ...imagesIn(message.content)];
}

/** Whether the user typed any of a message. */
export function isUserPrompt(item: JsonObject): boolean {
  return item.type === "message" && item.role === "user" && textsIn(item).some(({ kind }) => kind[0] === "user");
}
