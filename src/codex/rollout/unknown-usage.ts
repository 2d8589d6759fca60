// Codex's format changes often. A record or field that is not known is passed over, unless it looks like usage.
import { asNumber, isObject, type JsonObject } from "../json.ts";
import { ROLLOUT_USAGE_KEYS } from "../usage.ts";
import { opened } from "./decode.ts";

/** Where usage is known to stand. What is not counted there repeats what is counted elsewhere. */
const KNOWN_PLACES = new Set([
  "event_msg/token_count info.total_token_usage",
  "event_msg/token_count info.last_token_usage",
  "event_msg/raw_response_completed token_usage",
  "token_usage_record usage",
  "token_usage_record turn_token_usage",
  "token_usage_record thread_token_usage",
  "compacted latest_token_usage_record.usage",
  "compacted latest_token_usage_record.turn_token_usage",
  "compacted latest_token_usage_record.thread_token_usage",
]);

/** Elsewhere only these are taken for usage, since settings such as `max_output_tokens` end in "tokens" too. */
export const USAGE_KEY_PATTERN = "(?:input|output|total|prompt|completion)(?:_t|T)okens";
export const USAGE_KEY = new RegExp(`^${USAGE_KEY_PATTERN}$`);

/** These hold what a tool took or gave, which can be any JSON, and can well be the usage of some other model. */
const TOOL_DATA = new Set(["arguments", "invocation", "result", "output", "content", "tools", "replacement_history"]);

/** How far below a record's own fields usage is looked for. */
const MOST_STEPS = 4;

/** The deepest object that is looked at, as `abridged` counts: a completed item is at 3. */
export const USAGE_DEPTH = 3 + MOST_STEPS;

/** A finding may be posted, so it repeats only what looks like one of Codex's names. */
const shown = (name: string): string => (/^[\w/]{1,80}$/.test(name) ? name : "…");

/** Every usage record is searched, so this builds a path only for an object that has a count. */
function searchIn(value: object, type: string, path: string[], places: string[][]): void {
  const fields = value as JsonObject;
  const keys = Object.keys(fields);
  let isKnown: boolean | undefined;
  for (const key of keys) {
    if (!key.endsWith("okens") || (asNumber(fields[key]) ?? 0) <= 0) continue;
    isKnown ??= KNOWN_PLACES.has(`${type} ${path.join(".")}`);
    if (isKnown ? ROLLOUT_USAGE_KEYS.includes(key) || !key.endsWith("_tokens") : !USAGE_KEY.test(key)) continue;
    places.push([...path, key]);
    break;
  }
  if (path.length === MOST_STEPS) return;
  for (const key of keys) {
    const inner = fields[key];
    if (typeof inner !== "object" || inner === null || TOOL_DATA.has(key)) continue;
    path.push(isObject(value) ? key : "*");
    searchIn(inner, type, path, places);
    path.pop();
  }
}

/** A message for each place in the record that looks like usage and is not counted. */
export function unknownUsageIn(record: JsonObject): string[] {
  const { type, value } = opened(record);
  const places: string[][] = [];
  searchIn(value, type, [], places);
  return places.map((path) => {
    const field = path.map((key) => (key === "*" ? key : shown(key))).join(".");
    return `${field} in a record of the type ${shown(type)} looks like usage, and is not counted`;
  });
}
