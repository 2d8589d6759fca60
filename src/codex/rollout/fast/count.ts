import { bothWindows, type LimitWindow, type RateLimits } from "../../../model/limits.ts";
import type { Time } from "../../../model/source.ts";
import type { Usage } from "../../../model/usage.ts";
import { type JsonObject, parseObject } from "../../json.ts";
import type { Shortcut } from "../decoder.ts";
import { double, field, type ScannedLine } from "./scanned.ts";
import {
  AFTER_WINDOWS,
  BEFORE_WINDOWS,
  LAST_USAGE,
  LIMITS,
  PRIMARY,
  SECONDARY,
  TOTAL_USAGE,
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
  return line.bytes.toString("utf8", field(line, place), field(line, place + 1));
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

/** The only shape of `rate_limits` whose meaning depends on the line's time, so that it cannot be kept for the next. */
const RELATIVE_RESET = /"resets_in_seconds":(?!null)/;

/** The fields that follow `info`. Null if there is any but `rate_limits`, since only the decoder can know what it means. */
function restOf(text: string): JsonObject | null {
  const rest = parseObject(`{${text}}`);
  return rest && Object.keys(rest).every((key) => key === "rate_limits") ? rest : null;
}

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
      const limits = decodeLimits(restOf(`${before}null,"secondary":null${after}`)?.rate_limits, null);
      around = { before, after, limits };
    }
    if (around.limits?.windows.length !== 0) return null;
    return { ...around.limits, windows: bothWindows(windowAt(line, PRIMARY), windowAt(line, SECONDARY)) };
  };
}

export function scannedCount(decoders: LimitDecoders): Shortcut {
  const scannedLimits = withScannedWindows(decoders);
  const limitsAt = new Recurring(LIMITS, (line): RateLimits | null | "parse" => {
    const scanned = scannedLimits(line);
    if (scanned) return scanned;
    const text = textAt(line, LIMITS);
    const rest = RELATIVE_RESET.test(text) ? null : restOf(text);
    return rest ? decoders.decodeLimits(rest.rate_limits, null) : "parse";
  });
  return () => (line) => {
    const limits = field(line, WINDOW) < 0 ? "parse" : limitsAt.on(line);
    if (limits === "parse") return limits;
    const total = runningTotalAt(line, TOTAL_USAGE);
    return { kind: "count", total, last: usageAt(line, LAST_USAGE), window: field(line, WINDOW), limits };
  };
}
