import { Detail, type EventBody, type ReadOptions } from "../../../model/events.ts";
import { type ItemSize, UNKNOWN_SUMMARY } from "../../../model/history.ts";
import { asArray, asObject, asString, type JsonObject } from "../../json.ts";
import { sizesOf } from "./items.ts";
import { textSize } from "./sizes.ts";

/** The history that a `compacted` record installs. Older records hold only the summary. */
function installedItems({ replacement_history: history, message }: JsonObject): ItemSize[] {
  if (!history) return [textSize("summary", asString(message) ?? "")];
  const items = asArray(history).flatMap((item) => sizesOf(asObject(item)));
  // Tools that publish a rollout remove the encrypted summary, which the next request read all the same.
  return items.some(({ category }) => category === "summary") ? items : [...items, UNKNOWN_SUMMARY];
}

export function decodeCompacted(record: JsonObject, { detail }: ReadOptions): EventBody {
  return {
    kind: "compacted",
    local: Boolean(asString(record.message)),
    responseId: asString(record.compaction_response_id),
    items: detail >= Detail.items ? installedItems(record) : [],
  };
}
