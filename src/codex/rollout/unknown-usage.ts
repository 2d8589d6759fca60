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
const USAGE_KEY = /^(?:input|output|total|prompt|completion)(?:_t|T)okens$/;

/** These hold what a tool took or gave, which can be any JSON, and can well be the usage of some other model. */
const TOOL_DATA = new Set(["arguments", "invocation", "result", "output", "content", "tools", "replacement_history"]);

/** How far below a record's own fields usage is looked for. */
const MOST_STEPS = 4;

/** The deepest object that is looked at, as `abridged` counts: a completed item is at 3. */
export const USAGE_DEPTH = 3 + MOST_STEPS;

/** A finding may be posted, so it repeats only what looks like one of Codex's names. */
const shown = (name: string): string => (/^[\w/]{1,80}$/.test(name) ? name : "…");

function* placesIn(value: unknown, type: string, path: string[]): Generator<string[]> {
  if (typeof value !== "object" || value === null || path.length > MOST_STEPS) return;
  const isKnown = KNOWN_PLACES.has(`${type} ${path.join(".")}`);
  const isNew = (key: string) =>
    isKnown ? key.endsWith("_tokens") && !ROLLOUT_USAGE_KEYS.includes(key) : USAGE_KEY.test(key);
  const entries = Object.entries(value);
  const found = entries.find(([key, tokens]) => isNew(key) && (asNumber(tokens) ?? 0) > 0);
  if (found) yield [...path, found[0]];
  for (const [key, inner] of entries) {
    if (!TOOL_DATA.has(key)) yield* placesIn(inner, type, [...path, isObject(value) ? key : "*"]);
  }
}

/** A message for each place in the record that looks like usage and is not counted. */
export function unknownUsageIn(record: JsonObject): string[] {
  const { type, value } = opened(record);
  return [...placesIn(value, type, [])].map((path) => {
    const field = path.map((key) => (key === "*" ? key : shown(key))).join(".");
    return `${field} in a record of the type ${shown(type)} looks like usage, and is not counted`;
  });
}
