import type { Time } from "../model/source.ts";
import { parseJson } from "../support/json.ts";

/** Accessors for JSON that any Codex version, or any tool after it, may have written. None of them throws. */
export type JsonObject = { readonly [key: string]: unknown };

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const asArray = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);
export const asString = (value: unknown): string | null => (typeof value === "string" ? value : null);
export const asNumber = (value: unknown): number | null => (Number.isFinite(value) ? Number(value) : null);

export function asStrings(value: unknown): string[] | null {
  return Array.isArray(value) && value.every((entry) => typeof entry === "string") ? value : null;
}

const LAST_MS_OF_YEAR_2500 = 16_756_761_599_999;

/** Codex writes UTC. `Date.parse` would take a time without a zone, or one in any other form, as the machine's own. */
function parseTime(text: string): number {
  const match = /^\d{4}-\d\d-\d\d[T ][\d:.]+(Z|[+-][\d:]+)?$/.exec(text);
  return match ? Date.parse(match[1] ? text : `${text}Z`) : Number.NaN;
}

/** An ISO date or milliseconds since 1970. Anything outside of what a trace can hold is no time. */
export function asTime(value: unknown): Time {
  const time = typeof value === "string" ? parseTime(value) : asNumber(value);
  return time !== null && time >= 0 && time <= LAST_MS_OF_YEAR_2500 ? Math.round(time) : null;
}

export function secondsAsTime(value: unknown): Time {
  const seconds = asNumber(value);
  return seconds === null ? null : asTime(1000 * seconds);
}

export function parseObject(json: string): JsonObject | null {
  const { value } = parseJson(json);
  return isObject(value) ? value : null;
}

/** The start of a text, as a copy: a slice would keep the whole of a 60 MB string alive. */
export function excerpt(text: string, length: number): string {
  return text.length <= length ? text : Buffer.from(`${text.slice(0, length - 1)}…`).toString();
}
