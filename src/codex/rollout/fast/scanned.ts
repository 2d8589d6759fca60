// Makes events from the fields that the scanner read.
import type { EventBody } from "../../../model/events.ts";
import type { Usage } from "../../../model/usage.ts";
import type { Line } from "../../files/lines.ts";
import { LAST_USAGE, MODEL, ORDINAL, RESPONSE_ID, THREAD_ID, TOTAL_USAGE, TURN_ID, WINDOW } from "./scanner/row.ts";

/** A number from the scanner is a double. One that fits is made a small integer, which takes no memory of its own. */
export function field({ rows, row }: Line, place: number): number {
  const value = rows[row + place] ?? 0;
  return value === (value | 0) ? value | 0 : value;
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

export function count(line: Line): EventBody {
  return {
    kind: "count",
    total: usageAt(line, TOTAL_USAGE),
    last: usageAt(line, LAST_USAGE),
    window: field(line, WINDOW),
  };
}

function textAt(line: Line, place: number): string | null {
  const { bytes } = line;
  const start = field(line, place);
  return start === 0
    ? null
    : bytes.toString("latin1", start - bytes.byteOffset, field(line, place + 1) - bytes.byteOffset);
}

export function usageRecord(line: Line): EventBody {
  return {
    kind: "usage-record",
    usage: usageAt(line, LAST_USAGE),
    threadId: textAt(line, THREAD_ID),
    turnId: textAt(line, TURN_ID),
    responseId: textAt(line, RESPONSE_ID),
    model: textAt(line, MODEL),
  };
}

export function turnStart(line: Line): EventBody {
  const ordinal = field(line, ORDINAL);
  return { kind: "turn-started", turnId: textAt(line, TURN_ID), ordinal: ordinal < 0 ? null : ordinal };
}
