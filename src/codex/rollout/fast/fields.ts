// Shortcuts that take their fields from the scanner's row, for the records that come with every request or turn.
import type { EventBody } from "../../../model/events.ts";
import type { RateLimits } from "../../../model/limits.ts";
import type { Time } from "../../../model/source.ts";
import type { Usage } from "../../../model/usage.ts";
import { isObject, type JsonObject, parseObject } from "../../json.ts";
import { applied, type Shortcut } from "../decoder.ts";
import { field } from "./scanned.ts";
import {
  AFTER_WINDOWS,
  BEFORE_WINDOWS,
  ENDED_WELL,
  LAST_USAGE,
  LIMITS,
  MODE,
  MODEL,
  ORDINAL,
  PRIMARY,
  RESPONSE_ID,
  SECONDARY,
  STARTED_AT,
  THREAD_ID,
  TOTAL_USAGE,
  TURN_ID,
  WINDOW,
} from "./scanner/row.ts";
import type { ScannedLine, Scanner } from "./splitter.ts";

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

/** A running total can pass 2^31. With `total` first it has the layout of a sum: see `combine` in the model's usage. */
function runningTotalAt(line: ScannedLine, first: number): Usage {
  return {
    total: field(line, first + 5),
    input: field(line, first),
    cachedInput: field(line, first + 1),
    cacheWriteInput: field(line, first + 2),
    output: field(line, first + 3),
    reasoningOutput: field(line, first + 4),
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

function windowAt(line: ScannedLine, first: number): JsonObject | null {
  const used_percent = field(line, first);
  return used_percent < 0
    ? null
    : { used_percent, window_minutes: field(line, first + 1), resets_at: field(line, first + 2) };
}

const beforeWindows = new Recurring(BEFORE_WINDOWS, textAt);
const afterWindows = new Recurring(AFTER_WINDOWS, textAt);
let aroundWindows = { before: "", after: "", limits: {} };

/** The `rate_limits` of a line whose windows the scanner has read. The object is valid until the next call. */
function withScannedWindows(line: ScannedLine): JsonObject | null {
  const before = beforeWindows.on(line);
  const after = before === null ? null : afterWindows.on(line);
  if (before === null || after === null) return null;
  if (before !== aroundWindows.before || after !== aroundWindows.after) {
    const limits = parseObject(`{${before}null,"secondary":null${after}}`)?.rate_limits;
    if (!isObject(limits)) return null;
    aroundWindows = { before, after, limits };
  }
  const limits: Record<string, unknown> = aroundWindows.limits;
  limits.primary = windowAt(line, PRIMARY);
  limits.secondary = windowAt(line, SECONDARY);
  return limits;
}

export function scannedCount(decodeLimits: (limits: unknown, readAt: Time) => RateLimits | null): Shortcut {
  const limitsAt = new Recurring(LIMITS, (line): RateLimits | null | "parse" => {
    const scanned = withScannedWindows(line);
    if (scanned) return decodeLimits(scanned, null);
    const text = textAt(line, LIMITS);
    const rest = RELATIVE_RESET.test(text) ? null : parseObject(`{${text}}`);
    return rest ? decodeLimits(rest.rate_limits, null) : "parse";
  });
  return () => (line) => {
    const limits = limitsAt.on(line);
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

/** Nearly every turn ends without an error, and its id is then all that is needed. `otherwise` reads the rest. */
export function scannedTurnEnd(eventOf: (event: JsonObject) => EventBody | null, otherwise: Shortcut): Shortcut {
  return (options, decode) => {
    const rule = otherwise(options, decode);
    return (line) => (field(line, ENDED_WELL) === 1 ? eventOf({ turn_id: turnId.on(line) }) : applied(rule, line));
  };
}
