import type { Body } from "../../../model/events.ts";
import type { ItemSize } from "../../../model/history.ts";
import type { Item, ItemDetail, ItemRole, Prompt } from "../../../model/item-events.ts";
import { type ReadOptions, readsCalls } from "../../../model/needs.ts";
import { asString, excerpt, type JsonObject } from "../../json.ts";
import { CONTENT_CHARACTERS, callText, decodeCall } from "../tools/call.ts";
import { decodeResult, isOfSpawn } from "../tools/result.ts";
import { fingerprintOf } from "./fingerprint.ts";
import {
  AGENT_MESSAGE_START,
  imagesIn,
  messageSizes,
  requestIn,
  senderOf,
  shellCommandIn,
  textOf,
  triggerIn,
  unwrapped,
} from "./messages.ts";
import { encryptedSize, textSize } from "./sizes.ts";

/** The types of `response_item` that are sent to the model, but for `message`, whose role depends on who wrote it. */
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

/** Without `--content`, only enough of a prompt is kept to name its turn. */
const TITLE_CHARACTERS = 200;

export const contentText = (item: JsonObject): string => textOf(item.content);

const resultText = (item: JsonObject): string => (item.tools ? JSON.stringify(item.tools) : textOf(item.output));

/** From 0.151 the app hands a prompt to a thread as the output of a tool that was never called. */
const isHandedPrompt = ({ type, name, call_id }: JsonObject): boolean =>
  type === "function_call_output" && typeof name === "string" && !call_id;

function roleOf(item: JsonObject): ItemRole | undefined {
  if (isHandedPrompt(item)) return "input";
  const type = asString(item.type) ?? "";
  if (type !== "message") return Object.hasOwn(ITEM_ROLES, type) ? ITEM_ROLES[type] : undefined;
  return item.role === "assistant" && !contentText(item).startsWith(AGENT_MESSAGE_START) ? "answer" : "input";
}

function inputSizes(item: JsonObject): ItemSize[] {
  if (item.type === "additional_tools") {
    return [textSize("instructions", JSON.stringify(item.tools ?? []), "tool definitions", "tool definitions")];
  }
  if (isHandedPrompt(item)) return [textSize("user", resultText(item), unwrapped(resultText(item)).trim())];
  const encrypted = asString(item.encrypted_content);
  return encrypted === null ? messageSizes(item) : [encryptedSize("summary", encrypted.length, "")];
}

const callSize = (item: JsonObject, commandLine?: string | null): ItemSize =>
  textSize("tool-call", callText(item), commandLine ?? undefined);

/** An output has no label of its own, because its call names it better. */
const resultSizes = (item: JsonObject, text: string): ItemSize[] =>
  Array.isArray(item.output)
    ? [textSize("tool-output", text, ""), ...imagesIn(item.output)]
    : [textSize("tool-output", text, "")];

/** One size for each part of an item, and none for an item that the model never reads. */
export function sizesOf(item: JsonObject, role = roleOf(item)): ItemSize[] {
  switch (role) {
    case "reasoning":
      return [encryptedSize("reasoning", asString(item.encrypted_content)?.length ?? 0, textOf(item.summary))];
    case "answer":
      return [textSize("assistant", contentText(item))];
    case "call":
      return [callSize(item)];
    case "result":
      return resultSizes(item, resultText(item));
    case "input":
      return inputSizes(item);
    case undefined:
      return [];
  }
}

function detailOf(item: JsonObject, role: ItemRole, options: ReadOptions): ItemDetail | null {
  const isSized = options.needs.includes("items");
  if (role === "call") {
    const call = decodeCall(item, options);
    return call && { sizes: isSized ? [callSize(item, call.commandLine)] : [], call };
  }
  if (role === "result") {
    if (!readsCalls(options.needs) && !isOfSpawn(item)) return null;
    const text = resultText(item);
    return { sizes: isSized ? resultSizes(item, text) : [], result: decodeResult(item, text, options) };
  }
  const sizes = isSized ? sizesOf(item, role) : [];
  if (role === "answer" && options.content) return { sizes, text: excerpt(contentText(item), CONTENT_CHARACTERS) };
  return isSized ? { sizes } : null;
}

function promptExcerpt(text: string, { content, wholePrompts }: ReadOptions): string {
  return wholePrompts ? text.trim() : excerpt(text.trim(), content ? CONTENT_CHARACTERS : TITLE_CHARACTERS);
}

function promptIn(text: string, options: ReadOptions): Prompt {
  return {
    text: promptExcerpt(options.content ? unwrapped(text) : requestIn(text), options),
    trigger: triggerIn(text),
  };
}

function inputEvent(item: JsonObject, options: ReadOptions): Item {
  const event: Item = { kind: "item", role: "input", detail: detailOf(item, "input", options) };
  if (isHandedPrompt(item)) {
    const { text, trigger } = promptIn(resultText(item), options);
    event.prompt = { text, trigger: trigger ?? (item.name === "automation_update" ? "automation" : "other") };
  }
  const sender = senderOf(item);
  if (sender) event.sender = sender;
  const shellCommand = item.role === "user" ? shellCommandIn(contentText(item)) : null;
  if (shellCommand !== null) event.shellCommand = promptExcerpt(shellCommand, options);
  return event;
}

export function decodeItem(item: JsonObject, options: ReadOptions): Item | null {
  const role = roleOf(item);
  if (!role) return null;
  if (role === "input") return inputEvent(item, options);
  const event: Item = { kind: "item", role, detail: detailOf(item, role, options) };
  if (item.type === "web_search_call") event.searchesWeb = true;
  else if (role === "call" && options.needs.includes("history")) event.fingerprint = fingerprintOf(callText(item));
  return event;
}

export const promptEvent = (text: string, options: ReadOptions): Body<"prompt"> => ({
  kind: "prompt",
  ...promptIn(text, options),
});
