import type { EventBody } from "../../model/events.ts";
import type { ReadOptions } from "../../model/needs.ts";
import { entryOf } from "../../support/collections.ts";
import { asObject, asString, isObject, type JsonObject } from "../json.ts";
import type { Decoder, DecoderSet } from "./decoder.ts";
import { ITEM_DECODERS } from "./items/decoders.ts";
import { decodeBare } from "./records/bare.ts";
import { COMPACTION_DECODERS } from "./records/compaction.ts";
import { GOAL_DECODERS } from "./records/goal.ts";
import { THREAD_DECODERS } from "./records/thread.ts";
import { TURN_DECODERS } from "./records/turns.ts";
import { USAGE_DECODERS } from "./records/usage.ts";
import { TOOL_DECODERS } from "./tools/decoders.ts";

/** Where several subjects read one record, its events come in this order. */
const SUBJECTS: DecoderSet[] = [
  THREAD_DECODERS,
  TURN_DECODERS,
  USAGE_DECODERS,
  COMPACTION_DECODERS,
  TOOL_DECODERS,
  ITEM_DECODERS,
  GOAL_DECODERS,
];

/** The types that lead to each table of a `DecoderSet`. */
const PREFIXES: Record<keyof DecoderSet, string> = {
  records: "",
  events: "event_msg/",
  completedItems: "event_msg/item_completed/",
  responseItems: "response_item/",
};

function decodersByType(): Map<string, Decoder[]> {
  const byType = new Map<string, Decoder[]>();
  for (const subject of SUBJECTS) {
    for (const [table, prefix] of Object.entries(PREFIXES) as [keyof DecoderSet, string][]) {
      for (const [type, decoder] of Object.entries(subject[table] ?? {}))
        entryOf(byType, prefix + type, () => []).push(decoder);
    }
  }
  return byType;
}

/** Every decoder, by the full type of its record, such as `event_msg/token_count`. */
export const DECODERS: ReadonlyMap<string, readonly Decoder[]> = decodersByType();

export const isEnvelope = (record: JsonObject): boolean => typeof record.type === "string" && isObject(record.payload);

/** A record, opened down to the object that a decoder takes. */
interface Opened {
  type: string;
  value: JsonObject;
  outer: JsonObject;
}

export function opened(record: JsonObject): Opened {
  const payload = asObject(record.payload);
  const type = asString(record.type) ?? "";
  if (type !== "event_msg" && type !== "response_item") return { type, value: payload, outer: record };
  const inner = `${type}/${asString(payload.type)}`;
  if (inner !== "event_msg/item_completed") return { type: inner, value: payload, outer: record };
  const item = asObject(payload.item);
  return { type: `${inner}/${asString(item.type)}`, value: item, outer: payload };
}

/** A record of an unknown type gives no event. */
export function decodeRecord(record: JsonObject, options: ReadOptions): EventBody[] {
  if (!isEnvelope(record)) return decodeBare(record, options).filter((event) => event !== null);
  const { type, value, outer } = opened(record);
  const events: EventBody[] = [];
  for (const { isWanted, decode } of DECODERS.get(type) ?? []) {
    const event = isWanted(options.needs) ? decode(value, options, outer) : null;
    if (event) events.push(event);
  }
  return events;
}
