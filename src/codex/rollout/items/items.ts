import type { Body } from "../../../model/events.ts";
import type { Category, ItemSize } from "../../../model/history.ts";
import { type Item, type ItemDetail, type ItemRole, type Prompt, WAITING } from "../../../model/item-events.ts";
import { type ReadOptions, readsCalls } from "../../../model/needs.ts";
import { groupBy } from "../../../support/collections.ts";
import { asArray, asObject, asString, excerpt, type JsonObject } from "../../json.ts";
import { CONTENT_CHARACTERS, callText, decodeCall, onlyWaits, SPAWN_TOOL, serverIn } from "../tools/call.ts";
import { decodeResult, isOfSpawn } from "../tools/result.ts";
import { fingerprintOf } from "./fingerprint.ts";
import {
  AGENT_MESSAGE_START,
  imagesIn,
  messageSizes,
  namesGuardian,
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

/** A list of tools has one part for each MCP server, and one for the rest. */
function definitionSizes(category: Category, { tools }: JsonObject): ItemSize[] {
  const byServer = groupBy(asArray(tools), (tool) => serverIn(asString(asObject(tool).name) ?? ""));
  const name = category === "instructions" ? "tool definitions" : null;
  return [...byServer].map(([server, its]) => ({
    ...textSize(category, JSON.stringify(its), name ?? "", name),
    server,
  }));
}

function inputSizes(item: JsonObject): ItemSize[] {
  if (item.type === "additional_tools") return definitionSizes("instructions", item);
  if (isHandedPrompt(item)) return [textSize("user", resultText(item), unwrapped(resultText(item)).trim())];
  const encrypted = asString(item.encrypted_content);
  return encrypted === null ? messageSizes(item) : [encryptedSize("summary", encrypted.length, "")];
}

function callSize(item: JsonObject, call?: ReturnType<typeof decodeCall>): ItemSize {
  const size = textSize("tool-call", callText(item), call?.commandLine ?? undefined);
  // A script is an MCP server's if it calls nothing else.
  const [inScript = null, ...others] = new Set(call?.commands.map(serverIn));
  size.server = call?.server ?? (others.length === 0 ? inScript : null);
  return size;
}

/** An output has no label of its own, because its call names it better. */
const resultSizes = (item: JsonObject, text: string): ItemSize[] =>
  asArray(item.tools).length > 0
    ? definitionSizes("tool-output", item)
    : [textSize("tool-output", text, ""), ...imagesIn(item.output)];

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
    return call && { sizes: isSized ? [callSize(item, call)] : [], call };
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
  const hasGuardian = readsCalls(options.needs) ? namesGuardian(item) : undefined;
  if (hasGuardian !== undefined) event.hasGuardian = hasGuardian;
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
  else if (role === "call" && item.name !== SPAWN_TOOL && options.needs.includes("history"))
    event.fingerprint = onlyWaits(item) ? WAITING : fingerprintOf(callText(item));
  return event;
}

export const promptEvent = (text: string, options: ReadOptions): Body<"prompt"> => ({
  kind: "prompt",
  ...promptIn(text, options),
});
