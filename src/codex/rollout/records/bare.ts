import type { EventBody } from "../../../model/events.ts";
import type { ReadOptions } from "../../../model/needs.ts";
import type { JsonObject } from "../../json.ts";
import { headerEvent } from "../header.ts";
import { contentText, decodeItem, promptEvent } from "../items/items.ts";
import { isUserPrompt } from "../items/messages.ts";

/** Before Codex 0.34 there is no envelope: a header, items, and a line after each batch of them. */
export function decodeBare(record: JsonObject, options: ReadOptions): (EventBody | null)[] {
  if (record.record_type === "state") return [{ kind: "checkpoint" }];
  if (record.type === undefined) return [record.timestamp === undefined ? null : headerEvent(record, { bare: true })];
  return [decodeItem(record, options), isUserPrompt(record) ? promptEvent(contentText(record), options) : null];
}
