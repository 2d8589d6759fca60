// Codex's format changes often. A record or field that is not known is passed over, unless it looks like usage.
import type { JsonObject } from "../json.ts";
import { ROLLOUT_USAGE_KEYS } from "../usage.ts";
import { opened } from "./decode.ts";

/** Keys that lead to a known usage, which `true` stands for. */
type KnownPlace = true | { readonly [key: string]: KnownPlace | undefined };

const USAGE_RECORD: KnownPlace = { usage: true, turn_token_usage: true, thread_token_usage: true };

/** Where usage is known to stand, by the type of record. What is not counted there repeats what is counted elsewhere. */
const KNOWN_PLACES = new Map<string, KnownPlace>([
  ["event_msg/token_count", { info: { total_token_usage: true, last_token_usage: true } }],
  ["event_msg/raw_response_completed", { token_usage: true }],
  ["token_usage_record", USAGE_RECORD],
  ["compacted", { latest_token_usage_record: USAGE_RECORD }],
]);

/** Elsewhere only these are taken for usage, since settings such as `max_output_tokens` end in "tokens" too. */
export const USAGE_KEY_PATTERN = "(?:input|output|total|prompt|completion)(?:_t|T)okens";
export const USAGE_KEY = new RegExp(`^${USAGE_KEY_PATTERN}$`);

/** These hold what a tool took or gave, which can be any JSON, and can well be the usage of some other model. */
export const TOOL_DATA = new Set([
  "arguments",
  "invocation",
  "result",
  "output",
  "content",
  "tools",
  "replacement_history",
]);

/** How far below a record's own fields usage is looked for. */
const MOST_STEPS = 4;

/** The deepest object that is looked at, as `abridged` counts: a completed item is at 3. */
export const USAGE_DEPTH = 3 + MOST_STEPS;

/** A finding may be posted, so it repeats only what looks like one of Codex's names. */
const shown = (name: string): string => (/^[\w/]{1,80}$/.test(name) ? name : "…");

const isUnknownCount = (key: string, known: KnownPlace | undefined): boolean =>
  known === true ? !ROLLOUT_USAGE_KEYS.includes(key) && key.endsWith("_tokens") : USAGE_KEY.test(key);

/** Gives the path to the first unknown count in each object. */
function searchIn(value: object, known: KnownPlace | undefined, stepsLeft: number): string[][] {
  const fields = value as JsonObject;
  const paths: string[][] = [];
  let count: string | undefined;
  for (const key in fields) {
    const inner = fields[key];
    if (typeof inner === "number" && inner > 0 && isUnknownCount(key, known)) count ??= key;
    if (typeof inner !== "object" || inner === null || stepsLeft === 0 || TOOL_DATA.has(key)) continue;
    for (const path of searchIn(inner, known === true ? undefined : known?.[key], stepsLeft - 1))
      paths.push([Array.isArray(value) ? "*" : shown(key), ...path]);
  }
  return count === undefined ? paths : [[shown(count)], ...paths];
}

/** A message for each place in the record that looks like usage and is not counted. */
export function unknownUsageIn(record: JsonObject): string[] {
  const { type, value } = opened(record);
  return searchIn(value, KNOWN_PLACES.get(type), MOST_STEPS).map(
    (path) => `${path.join(".")} in a record of the type ${shown(type)} looks like usage, and is not counted`,
  );
}
