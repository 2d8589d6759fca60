import { Detail, type EventBody, type ReadOptions } from "../../../model/events.ts";
import type { Category, ItemSize } from "../../../model/history.ts";
import type { ItemDetail, ItemRole } from "../../../model/item-events.ts";
import { asArray, asObject, asString, excerpt, type JsonObject } from "../../json.ts";
import { CONTENT_CHARACTERS, callText, decodeCall, decodeResult } from "../tools/calls.ts";
import { encryptedSize, IMAGE_SIZE, textSize } from "./sizes.ts";

/** The items that are sent to the model. A message's role depends on who wrote it. */
export const ITEM_ROLES: Readonly<Record<string, ItemRole>> = {
  reasoning: "reasoning",
  function_call: "call",
  custom_tool_call: "call",
  local_shell_call: "call",
  tool_search_call: "call",
  web_search_call: "call",
  image_generation_call: "call",
  function_call_output: "result",
  custom_tool_call_output: "result",
  tool_search_output: "result",
  agent_message: "input",
  additional_tools: "input",
  compaction: "input",
  compaction_summary: "input",
};

/** The tools that can make a subagent run a turn. */
export const AGENT_TOOLS = ["spawn_agent", "send_input", "send_message", "followup_task", "assign_task"];

/** Codex 0.125 stores a message from another agent as if the assistant had written it. */
const AGENT_MESSAGE_START = '{"author":';

const SUMMARY_START = "Another language model started to solve this problem";
const ENVIRONMENT = /^\s*(?:# AGENTS\.md|<(?:environment_context|user_instructions|INSTRUCTIONS)>)/;
const INJECTED = /^\s*<(?:turn_aborted|recommended_plugins|skill|\w+_instructions)>/;

function textOf(value: unknown): string {
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return value.map((part) => asString(asObject(part).text) ?? "").join("");
  return asString(asObject(value).content) ?? "";
}

function roleOf(item: JsonObject): ItemRole | undefined {
  const type = asString(item.type) ?? "";
  if (type !== "message") return Object.hasOwn(ITEM_ROLES, type) ? ITEM_ROLES[type] : undefined;
  return item.role === "assistant" && !textOf(item.content).startsWith(AGENT_MESSAGE_START) ? "answer" : "input";
}

function inputCategory(item: JsonObject, text: string): Category {
  if (text.startsWith("<realtime_conversation>")) return "realtime";
  if (ENVIRONMENT.test(text)) return "environment";
  if (text.startsWith(SUMMARY_START)) return "summary";
  return item.role === "developer" || item.role === "system" || INJECTED.test(text) ? "instructions" : "user";
}

function imagesIn(parts: unknown): ItemSize[] {
  return asArray(parts).flatMap((part) => (asObject(part).type === "input_image" ? [IMAGE_SIZE] : []));
}

const resultText = (item: JsonObject): string => (item.tools ? JSON.stringify(item.tools) : textOf(item.output));

function inputSizes(item: JsonObject): ItemSize[] {
  if (item.type === "additional_tools") {
    return [{ ...textSize("instructions", JSON.stringify(item.tools ?? [])), label: "tool definitions" }];
  }
  const encrypted = asString(item.encrypted_content);
  if (encrypted !== null) return [encryptedSize("summary", encrypted, "")];
  const text = textOf(item.content);
  const size = textSize(inputCategory(item, text), text);
  const hidden = asArray(item.content).some((part) => "encrypted_content" in asObject(part));
  return [hidden ? { ...size, ceiling: Number.POSITIVE_INFINITY } : size, ...imagesIn(item.content)];
}

export function sizesOf(item: JsonObject): ItemSize[] {
  switch (roleOf(item)) {
    case "reasoning":
      return [encryptedSize("reasoning", asString(item.encrypted_content) ?? "", textOf(item.summary))];
    case "answer":
      return [textSize("assistant", textOf(item.content))];
    case "call":
      return [textSize("tool-call", callText(item))];
    case "result":
      return [textSize("tool-output", resultText(item)), ...imagesIn(item.output)];
    case "input":
      return inputSizes(item);
    case undefined:
      return [];
  }
}

function detailOf(item: JsonObject, role: ItemRole, { detail, content }: ReadOptions): ItemDetail | null {
  if (detail === Detail.usage) return null;
  const sizes = detail >= Detail.items ? sizesOf(item) : [];
  if (role === "result") return { sizes, result: decodeResult(item, resultText(item), content) };
  if (role === "answer" && content) return { sizes, text: excerpt(textOf(item.content), CONTENT_CHARACTERS) };
  if (role !== "call") return { sizes };
  const { commandLine, ...call } = decodeCall(item, content);
  const labelled = commandLine ? sizes.map((size) => ({ ...size, label: excerpt(commandLine, 100) })) : sizes;
  return detail >= Detail.tools || AGENT_TOOLS.includes(call.name) ? { sizes: labelled, call } : null;
}

export function decodeItem(item: JsonObject, options: ReadOptions): EventBody | null {
  const role = roleOf(item);
  return role ? { kind: "item", role, detail: detailOf(item, role, options) } : null;
}

/** Room for a title; with content, as much as a span can hold. */
export function promptEvent(text: string, { content }: ReadOptions): EventBody {
  // The IDE extension puts the open files first.
  const request = content ? text : (text.split("## My request for Codex:").at(-1) ?? text);
  return { kind: "prompt", text: excerpt(request.trim(), content ? CONTENT_CHARACTERS : 200) };
}

export const contentText = (item: JsonObject): string => textOf(item.content);

export function isUserPrompt(item: JsonObject): boolean {
  return item.type === "message" && item.role === "user" && inputCategory(item, contentText(item)) === "user";
}
