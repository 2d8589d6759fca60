// Shortcuts that take their fields from the scanner's row, for the records that come with every request or turn.
import type { EventBody, ReadOptions } from "../../../model/events.ts";
import { bothWindows, type LimitWindow, type RateLimits } from "../../../model/limits.ts";
import type { Time } from "../../../model/source.ts";
import type { Usage } from "../../../model/usage.ts";
import { type JsonObject, parseObject, parseText } from "../../json.ts";
import { applied, type Shortcut } from "../decoder.ts";
import { bodyAt, bodyMayBegin, double, field, type ScannedLine, standsAt } from "./scanned.ts";
import {
  AFTER_WINDOWS,
  BEFORE_WINDOWS,
  ENDED_WELL,
  IS_USUAL_COMPACTION,
  LAST_USAGE,
  LIMITS,
  MODE,
  MODEL,
  ORDINAL,
  PRIMARY,
  PROMPT_END,
  RESPONSE_ID,
  SECONDARY,
  STARTED_AT,
  THREAD_ID,
  TOTAL_USAGE,
  TURN_ID,
  WINDOW,
} from "./scanner/row.ts";

function usageAt(line: ScannedLine, first: number): Usage {
  return {
    input: double(line, first),
    cachedInput: double(line, first + 2),
    cacheWriteInput: double(line, first + 4),
    output: double(line, first + 6),
    reasoningOutput: double(line, first + 8),
    total: double(line, first + 10),
  };
}

/** A running total can pass 2^31. With `total` first it has the layout of a sum: see `combine` in the model's usage. */
function runningTotalAt(line: ScannedLine, first: number): Usage {
  return {
    total: double(line, first + 10),
    input: double(line, first),
    cachedInput: double(line, first + 2),
    cacheWriteInput: double(line, first + 4),
    output: double(line, first + 6),
    reasoningOutput: double(line, first + 8),
  };
}

function textAt(line: ScannedLine, place: number): string {
  const { bytes, shift } = line;
  return bytes.toString("utf8", field(line, place) + shift, field(line, place + 1) + shift);
}

/** A text of the row that is mostly what it was on the line before, and is converted again only when it has changed. */
class Recurring<Value> {
  private scanner: object | null = null;
  private serial = 0;
  private value: Value | null = null;

  constructor(
    private readonly place: number,
    private readonly convert: (line: ScannedLine, place: number) => Value,
  ) {}

  on(line: ScannedLine): Value | null {
    if (field(line, this.place) === 0) return null;
    const serial = field(line, this.place + 2);
    if (serial !== this.serial || line.scanner !== this.scanner) {
      this.value = this.convert(line, this.place);
      this.serial = serial;
      this.scanner = line.scanner;
    }
    return this.value;
  }
}

const threadId = new Recurring(THREAD_ID, textAt);
const turnId = new Recurring(TURN_ID, textAt);
const model = new Recurring(MODEL, textAt);
const mode = new Recurring(MODE, textAt);

/** The only shape of `rate_limits` whose meaning depends on the line's time, so that it cannot be kept for the next. */
const RELATIVE_RESET = /"resets_in_seconds":(?!null)/;

const beforeWindows = new Recurring(BEFORE_WINDOWS, textAt);
const afterWindows = new Recurring(AFTER_WINDOWS, textAt);

/** The two decoders of `rate_limits`: that of all of it, and that of a window whose numbers are known. */
export interface LimitDecoders {
  decodeLimits(limits: unknown, readAt: Time): RateLimits | null;
  limitWindow(usedPercent: number, minutes: number, resetSeconds: number): LimitWindow;
}

/** Gives a reader of the `rate_limits` of lines whose windows the scanner has read. It gives null for other lines. */
function withScannedWindows({ decodeLimits, limitWindow }: LimitDecoders): (line: ScannedLine) => RateLimits | null {
  let around: { before: string; after: string; limits: RateLimits | null } | undefined;
  const windowAt = (line: ScannedLine, first: number) =>
    double(line, first) < 0 ? null : limitWindow(double(line, first), double(line, first + 2), double(line, first + 4));
  return (line) => {
    const before = beforeWindows.on(line);
    const after = before === null ? null : afterWindows.on(line);
    if (before === null || after === null) return null;
    if (before !== around?.before || after !== around.after) {
      const limits = decodeLimits(parseObject(`{${before}null,"secondary":null${after}}`)?.rate_limits, null);
      around = { before, after, limits };
    }
    if (around.limits?.windows.length !== 0) return null;
    const { limitId, limitName, planType } = around.limits;
    return { limitId, limitName, planType, windows: bothWindows(windowAt(line, PRIMARY), windowAt(line, SECONDARY)) };
  };
}

export function scannedCount(decoders: LimitDecoders): Shortcut {
  const scannedLimits = withScannedWindows(decoders);
  const limitsAt = new Recurring(LIMITS, (line): RateLimits | null | "parse" => {
    const scanned = scannedLimits(line);
    if (scanned) return scanned;
    const text = textAt(line, LIMITS);
    const rest = RELATIVE_RESET.test(text) ? null : parseObject(`{${text}}`);
    return rest ? decoders.decodeLimits(rest.rate_limits, null) : "parse";
  });
  return () => (line) => {
    const limits = field(line, WINDOW) < 0 ? "parse" : limitsAt.on(line);
    if (limits === "parse") return limits;
    const total = runningTotalAt(line, TOTAL_USAGE);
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
  const value = double(line, place);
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

/** Nearly every turn ends without an error, and its id is then all that is needed. `otherwise` reads the rest. */
export function scannedTurnEnd(eventOf: (event: JsonObject) => EventBody | null, otherwise: Shortcut): Shortcut {
  return (options, decode) => {
    const rule = otherwise(options, decode);
    return (line) => (field(line, ENDED_WELL) === 1 ? eventOf({ turn_id: turnId.on(line) }) : applied(rule, line));
  };
}

/** Nearly every prompt is one text and nothing else. */
export const scannedPrompt =
  (eventOf: (text: string, options: ReadOptions) => EventBody): Shortcut =>
  (options) =>
  (line) => {
    const end = field(line, PROMPT_END);
    const text = end === 0 ? null : parseText(line.bytes.toString("utf8", bodyAt(line), end + line.shift));
    return text === null ? "parse" : eventOf(text, options);
  };

const isText = bodyMayBegin("");
const EMPTY_TEXT = Buffer.from('""');

/** Decodes a `compacted` record without its history, and with one letter for a summary of any length. */
export const scannedCompaction: Shortcut = (_, decode) => (line) => {
  if (field(line, IS_USUAL_COMPACTION) === 0) return "parse";
  const message = isText(line) && !standsAt(line, bodyAt(line), EMPTY_TEXT) ? "a" : "";
  const compaction_response_id = field(line, RESPONSE_ID) === 0 ? null : textAt(line, RESPONSE_ID);
  return decode({ type: "compacted", payload: { message, compaction_response_id } });
};
