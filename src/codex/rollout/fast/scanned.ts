// Shortcuts that take their fields from the scanner's row, for the records that come with every request or turn.
import type { EventBody } from "../../../model/events.ts";
import type { RateLimits } from "../../../model/limits.ts";
import type { Time } from "../../../model/source.ts";
import type { Usage } from "../../../model/usage.ts";
import { type Line, timeOf } from "../../files/lines.ts";
import { parseObject } from "../../json.ts";
import type { Shortcut } from "../decoder.ts";
import {
  AFTER_TYPE,
  CALL_NAME,
  IS_ANSWER,
  LAST_USAGE,
  LIMITS,
  LIMITS_SERIAL,
  MODE,
  MODEL,
  ORDINAL,
  RESPONSE_ID,
  STARTED_AT,
  THREAD_ID,
  TOTAL_USAGE,
  TURN_ID,
  WINDOW,
} from "./scanner/row.ts";

/** A number from the scanner is a double. One that fits is made a small integer, which takes no memory of its own. */
export function field({ rows, row }: Line, place: number): number {
  const value = rows[row + place] ?? 0;
  return value === (value | 0) ? value | 0 : value;
}

/** FNV-1a, as the scanner works it out for the names of types and tools. */
export function nameCode(name: string): number {
  return Buffer.from(name).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5) & 0x3fffffff;
}

/** Where the fields of an event or item go on behind its `type`. */
export const afterType = (line: Line): number => field(line, AFTER_TYPE) - line.bytes.byteOffset;

/** For a `message`: whether the model wrote it. The scanner leaves any doubt to the full parse. */
export const isAnswer = (line: Line): boolean => field(line, IS_ANSWER) === 1;

/** For a `function_call`: whether it may call one of these tools. */
export function callsOneOf(tools: readonly string[]): (line: Line) => boolean {
  const codes = new Set([-1, ...tools.map(nameCode)]);
  return (line) => codes.has(field(line, CALL_NAME));
}

function usageAt(line: Line, first: number): Usage {
  return {
    input: field(line, first),
    cachedInput: field(line, first + 1),
    cacheWriteInput: field(line, first + 2),
    output: field(line, first + 3),
    reasoningOutput: field(line, first + 4),
    total: field(line, first + 5),
  };
}

function textAt(line: Line, place: number, encoding: BufferEncoding = "latin1"): string | null {
  const { bytes } = line;
  const start = field(line, place);
  return start === 0
    ? null
    : bytes.toString(encoding, start - bytes.byteOffset, field(line, place + 1) - bytes.byteOffset);
}

/** The only shape of `rate_limits` whose meaning depends on the line's time. */
const RELATIVE_RESET = /"resets_in_seconds":(?!null)/;

/** `rate_limits` is decoded only when the scanner has seen its bytes change. */
export function scannedCount(decodeLimits: (limits: unknown, readAt: Time) => RateLimits | null): Shortcut {
  return () => {
    let known: { rows: Float64Array; serial: number; limits: RateLimits | null } | undefined;
    function limitsOf(line: Line): RateLimits | null | "parse" {
      const serial = field(line, LIMITS_SERIAL);
      if (known?.serial === serial && known.rows === line.rows) return known.limits;
      const text = textAt(line, LIMITS, "utf8") ?? "";
      const rest = parseObject(`{${text}}`);
      if (!rest) return "parse";
      const limits = decodeLimits(rest.rate_limits, timeOf(line));
      known = RELATIVE_RESET.test(text) ? undefined : { rows: line.rows, serial, limits };
      return limits;
    }
    return (line) => {
      const limits = limitsOf(line);
      if (limits === "parse") return limits;
      const [total, last] = [usageAt(line, TOTAL_USAGE), usageAt(line, LAST_USAGE)];
      return { kind: "count", total, last, window: field(line, WINDOW), limits };
    };
  };
}

export const scannedUsageRecord: Shortcut = () => (line) => ({
  kind: "usage-record",
  usage: usageAt(line, LAST_USAGE),
  threadId: textAt(line, THREAD_ID),
  turnId: textAt(line, TURN_ID),
  responseId: textAt(line, RESPONSE_ID),
  model: textAt(line, MODEL),
});

/** The fields of a `task_started`, as they are written. */
export interface TurnStartFields {
  turnId: string | null;
  ordinal: number | null;
  startedSeconds: number | null;
  mode: string | null;
}

function numberOrNull(line: Line, place: number): number | null {
  const value = field(line, place);
  return value < 0 ? null : value;
}

export function scannedTurnStart(eventOf: (fields: TurnStartFields) => EventBody): Shortcut {
  return () => (line) =>
    eventOf({
      turnId: textAt(line, TURN_ID),
      ordinal: numberOrNull(line, ORDINAL),
      startedSeconds: numberOrNull(line, STARTED_AT),
      mode: textAt(line, MODE),
    });
}
