// The records that hold what the model read and wrote: prompts, items, and the history that a compaction installs.
import { Detail, type EventBody, type ReadOptions } from "../../model/events.ts";
import { type ItemSize, UNKNOWN_SUMMARY } from "../../model/history.ts";
import type { ItemRole } from "../../model/item-events.ts";
import { asArray, asObject, asString, type JsonObject } from "../json.ts";
import { always, type DecoderSet, type Shortcut } from "./decoder.ts";
import { callsOneOf, isAnswer } from "./fast/scanned.ts";
import { abridged, upTo } from "./fast/shortcuts.ts";
import { AGENT_TOOLS, contentText, decodeItem, ITEM_ROLES, promptEvent, sizesOf } from "./items/items.ts";
import { textSize } from "./items/sizes.ts";

/** Tools that publish a rollout remove the encrypted summary, which the next request read all the same. */
const withSummary = (items: ItemSize[]): ItemSize[] =>
  items.some(({ category }) => category === "summary") ? items : [...items, UNKNOWN_SUMMARY];

function compacted(record: JsonObject, { detail }: ReadOptions): EventBody {
  const summary = asString(record.message) ?? "";
  const items = () =>
    record.replacement_history
      ? asArray(record.replacement_history).flatMap((item) => sizesOf(asObject(item)))
      : [textSize("summary", summary)];
  return {
    kind: "compacted",
    local: summary !== "",
    responseId: asString(record.compaction_response_id),
    items: detail >= Detail.items ? withSummary(items()) : [],
  };
}

const withoutHistory = abridged({ textBytes: 256, depth: 2 });

const compactedShortcut: Shortcut = (options, decode) =>
  options.detail >= Detail.items ? "parse" : withoutHistory(options, decode);

const plain = (role: ItemRole): EventBody => ({ kind: "item", role, detail: null });

/** The result of a spawn, which names the new agent, is never longer than this. */
const SPAWN_RESULT_BYTES = 900;

/** How a command went stands in the lines that Codex puts before its output. */
const resultPreamble = upTo("\\nOutput:", /,"call_id":"[\w-]+","output":"[^{]/);

const callsAgent = callsOneOf(AGENT_TOOLS);

function itemShortcut(type: string, role: ItemRole): Shortcut {
  const event = plain(role);
  return (options, decode) => {
    const { detail, content } = options;
    if (role === "result" && detail === Detail.tools && !content) return resultPreamble(options, decode);
    if (detail >= (role === "call" || role === "result" ? Detail.tools : Detail.items)) return "parse";
    if (detail !== Detail.turns) return event;
    if (type === "function_call") return (line) => (callsAgent(line) ? "parse" : event);
    if (type === "function_call_output")
      return ({ start, end }) => (end - start < SPAWN_RESULT_BYTES ? "parse" : event);
    return event;
  };
}

const messageShortcut: Shortcut = ({ detail, content }) => {
  if (detail >= Detail.items) return "parse";
  const [input, answer] = [plain("input"), content ? ("parse" as const) : plain("answer")];
  return (line) => (isAnswer(line) ? answer : input);
};

export const ITEM_DECODERS: DecoderSet = {
  records: { compacted: always(compacted, compactedShortcut) },
  events: {
    user_message: always((event, options) => {
      const context = event.kind === "environment_context" || event.kind === "user_instructions";
      return context ? null : promptEvent(asString(event.message) ?? "", options);
    }),
  },
  completedItems: { UserMessage: always((item, options) => promptEvent(contentText(item), options)) },
  responseItems: {
    ...Object.fromEntries(
      Object.entries(ITEM_ROLES).map(([type, role]) => [type, always(decodeItem, itemShortcut(type, role))]),
    ),
    message: always(decodeItem, messageShortcut),
  },
};
