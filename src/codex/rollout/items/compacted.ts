import type { Body } from "../../../model/events.ts";
import { type ItemSize, UNKNOWN_SUMMARY } from "../../../model/history.ts";
import type { ReadOptions } from "../../../model/needs.ts";
import { asArray, asObject, asString, type JsonObject } from "../../json.ts";
import { sizesOf } from "./items.ts";
import { textSize } from "./sizes.ts";

/** With the feature `token_budget`, Codex tells the model the number of its context window in a part with this tag. */
export const NEW_WINDOW_TAG = "context_window";

/** Whether Codex began a new context window without asking the model for a summary. */
function isNewWindow(history: readonly JsonObject[]): boolean {
  const opensWindow = (part: unknown) => asString(asObject(part).text)?.startsWith(`<${NEW_WINDOW_TAG}>`);
  return (
    !history.some(({ type }) => type === "compaction" || type === "compaction_summary") &&
    history.some(({ role, content }) => role === "developer" && asArray(content).some(opensWindow))
  );
}

/** Tools that publish a rollout remove the encrypted summary, which the next request read all the same. */
const withSummary = (items: ItemSize[]): ItemSize[] =>
  items.some(({ category }) => category === "summary") ? items : [...items, UNKNOWN_SUMMARY];

/** A `compacted` record holds the history that Codex installs. Older ones hold only the summary. */
export function decodeCompacted(record: JsonObject, { needs }: ReadOptions): Body<"compacted"> {
  const summary = asString(record.message) ?? "";
  const history = asArray(record.replacement_history).map(asObject);
  const responseId = asString(record.compaction_response_id);
  const event: Body<"compacted"> = { kind: "compacted", local: summary !== "", responseId, items: [] };
  if (summary === "" && isNewWindow(history)) event.newWindow = true;
  if (!needs.includes("items")) return event;
  const items = record.replacement_history ? history.flatMap((item) => sizesOf(item)) : [textSize("summary", summary)];
  event.items = event.newWindow ? items : withSummary(items);
  return event;
}
