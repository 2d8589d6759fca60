import { plural } from "./words.ts";

/** A value takes up to a hundred bytes of memory, however short it is in the file. Real lines hold a few thousand. */
const MOST_VALUES = 1_000_000;

/** `JSON.stringify`, and every other walk through a value, runs out of stack a few times further down. */
const MOST_LEVELS = 1000;

function hasTooManyValues(json: string): boolean {
  if (json.length < MOST_VALUES) return false;
  let values = 0;
  let inText = false;
  for (let at = 0; at < json.length && values <= MOST_VALUES; at++) {
    const character = json[at];
    if (character === "\\") at++;
    else if (character === '"') inText = !inText;
    else if (!inText && (character === "," || character === "[" || character === "{")) values++;
  }
  return values > MOST_VALUES;
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (levels === 0) return true;
  for (const inner of Array.isArray(value) ? value : Object.values(value))
    if (typeof inner === "object" && isDeeperThan(levels - 1, inner)) return true;
  return false;
}

/** The value, if the text is JSON within the limits. `pastLimit` says which limit it is past, if any. */
export function parseJson(json: string): { value?: unknown; pastLimit?: string } {
  if (hasTooManyValues(json)) return { pastLimit: plural(MOST_VALUES, "JSON value") };
  try {
    const value: unknown = JSON.parse(json);
    const isTooDeep = json.length > 2 * MOST_LEVELS && isDeeperThan(MOST_LEVELS, value);
    return isTooDeep ? { pastLimit: plural(MOST_LEVELS, "level of nesting", "levels of nesting") } : { value };
  } catch {
    return {};
  }
}
