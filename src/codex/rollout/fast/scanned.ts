// Shortcuts that take their fields from the scanner's row, for the records that come with every request or turn.
import type { EventBody } from "../../../model/events.ts";
import type { RateLimits } from "../../../model/limits.ts";
import type { Time } from "../../../model/source.ts";
import type { Usage } from "../../../model/usage.ts";
import { parseObject } from "../../json.ts";
import type { Shortcut } from "../decoder.ts";
import {
  AFTER_TYPE,
  CALL_NAME,
  IS_ANSWER,
  LAST_USAGE,
  LIMITS,
  MODE,
  MODEL,
  ORDINAL,
  RESPONSE_ID,
  STARTED_AT,
  STRAY_TOKEN_KEYS,
  THREAD_ID,
  TOTAL_USAGE,
  TURN_ID,
  WINDOW,
} from "./scanner/row.ts";
import { type ScannedLine, type Scanner, timeOf } from "./splitter.ts";

/** A number from the scanner is a double. One that fits is made a small integer, which takes no memory of its own. */
export function field({ rows, row }: ScannedLine, place: number): number {
  const value = rows[row + place] ?? 0;
  return value === (value | 0) ? value | 0 : value;
}

/** FNV-1a, as the scanner works it out for the names of types and tools. */
export function nameCode(name: string): number {
  return Buffer.from(name).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5) & 0x3fffffff;
}

/** Where the fields of an event or item go on behind its `type`. */
export const afterType = (line: ScannedLine): number => field(line, AFTER_TYPE) - line.bytes.byteOffset;

/** Whether the line has a key like `input_tokens` in a place where the scanner did not read one. */
export const hasStrayTokenKeys = (line: ScannedLine): boolean => line.rows[line.row + STRAY_TOKEN_KEYS] !== 0;

/** For a `message`: whether the model wrote it. The scanner leaves any doubt to the full parse. */
export const isAnswer = (line: ScannedLine): boolean => field(line, IS_ANSWER) === 1;

/** For a `function_call`: whether it may call one of these tools. */
export function callsOneOf(tools: readonly string[]): (line: ScannedLine) => boolean {
  const codes = new Set([-1, ...tools.map(nameCode)]);
  return (line) => codes.has(field(line, CALL_NAME));
}

function usageAt(line: ScannedLine, first: number): Usage {
  return {
    input: field(line, first),
    cachedInput: field(line, first + 1),
    cacheWriteInput: field(line, first + 2),
    output: field(line, first + 3),
    reasoningOutput: field(line, first + 4),
    total: field(line, first + 5),
  };
}

function textAt(line: ScannedLine, place: number): string {
  const { bytes } = line;
  return bytes.toString("utf8", field(line, place) - bytes.byteOffset, field(line, place + 1) - bytes.byteOffset);
}

/** A text of the row that is mostly what it was on the line before, and is converted again only when it has changed. */
class Recurring<Value> {
  private scanner: Scanner | null = null;
  private serial = 0;
  private value: Value | null = null;

  constructor(
    private readonly place: number,
    private readonly convert: (text: string) => Value,
  ) {}

  on(line: ScannedLine): Value | null {
    if (field(line, this.place) === 0) return null;
    const serial = field(line, this.place + 2);
    if (serial !== this.serial || line.scanner !== this.scanner) {
      this.value = this.convert(textAt(line, this.place));
      this.serial = serial;
      this.scanner = line.scanner;
    }
    return this.value;
  }
}

const threadId = new Recurring(THREAD_ID, String);
const turnId = new Recurring(TURN_ID, String);
const model = new Recurring(MODEL, String);
const mode = new Recurring(MODE, String);

/** The only shape of `rate_limits` whose meaning depends on the line's time. */
const RELATIVE_RESET = /"resets_in_seconds":(?!null)/;

export function scannedCount(decodeLimits: (limits: unknown, readAt: Time) => RateLimits | null): Shortcut {
  const limitsAt = new Recurring(LIMITS, (text) => {
    const rest = parseObject(`{${text}}`);
    if (!rest) return null;
    if (RELATIVE_RESET.test(text)) return (readAt: Time) => decodeLimits(rest.rate_limits, readAt);
    const limits = decodeLimits(rest.rate_limits, null);
    return () => limits;
  });
  return () => (line) => {
    const limits = limitsAt.on(line)?.(timeOf(line));
    if (limits === undefined) return "parse";
    const total = usageAt(line, TOTAL_USAGE);
    return { kind: "count", total, last: usageAt(line, LAST_USAGE), window: field(line, WINDOW), limits };
  };
}

export const scannedUsageRecord: Shortcut = () => (line) => ({
  kind: "usage-record",
  usage: usageAt(line, LAST_USAGE),
  threadId: threadId.on(line),
  turnId: turnId.on(line),
  responseId: textAt(line, RESPONSE_ID),
  model: model.on(line),
});

/** The fields of a `task_started`, as they are written. */
export interface TurnStartFields {
  turnId: string | null;
  ordinal: number | null;
  startedSeconds: number | null;
  mode: string | null;
}

function numberOrNull(line: ScannedLine, place: number): number | null {
  const value = field(line, place);
  return value < 0 ? null : value;
}

export function scannedTurnStart(eventOf: (fields: TurnStartFields) => EventBody): Shortcut {
  return () => (line) =>
    eventOf({
      turnId: turnId.on(line),
      ordinal: numberOrNull(line, ORDINAL),
      startedSeconds: numberOrNull(line, STARTED_AT),
      mode: mode.on(line),
    });
}
