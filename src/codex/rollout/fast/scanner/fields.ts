// AssemblyScript. Reads the fields of the records that come with every request or turn, into the line's row.

import { endsNearby, integer, payloadEnd, plainText, position, returnTo, sameBytes, seek, skip } from "./cursor";
import {
  LAST_USAGE,
  LIMITS,
  LIMITS_SERIAL,
  MODE,
  MODEL,
  RESPONSE_ID,
  STARTED_AT,
  THREAD_ID,
  TOTAL_USAGE,
  TURN_ID,
  WINDOW,
} from "./row";

export function put(row: usize, field: i32, value: f64): void {
  store<f64>(row + 8 * field, value);
}

function readNumber(row: usize, field: i32, key: string): bool {
  const value = integer(key);
  put(row, field, max(0, value) as f64);
  return value >= 0;
}

function readUsage(row: usize, first: i32): bool {
  if (!readNumber(row, first, '{"input_tokens":') || !readNumber(row, first + 1, ',"cached_input_tokens":'))
    return false;
  // Only newer versions write this one.
  readNumber(row, first + 2, ',"cache_write_input_tokens":');
  return (
    readNumber(row, first + 3, ',"output_tokens":') &&
    readNumber(row, first + 4, ',"reasoning_output_tokens":') &&
    readNumber(row, first + 5, ',"total_tokens":') &&
    skip("}")
  );
}

const MOST_LIMITS_BYTES: usize = 2048;
const lastLimits = memory.data(MOST_LIMITS_BYTES as i32, 16);
let lastLimitsLength: usize = 0;
let limitsSerial: f64 = 0;

/** Marks what follows `info`, which is `rate_limits` or nothing, and notes whether its bytes are new. */
function readLimits(row: usize): bool {
  if (!skip("}")) return false;
  skip(",");
  const start = position();
  const length = payloadEnd() - start;
  if (length > MOST_LIMITS_BYTES) return false;
  if (length !== lastLimitsLength || !sameBytes(start, lastLimits, length)) {
    memory.copy(lastLimits, start, length);
    lastLimitsLength = length;
    limitsSerial++;
  }
  put(row, LIMITS, start as f64);
  put(row, LIMITS + 1, (start + length) as f64);
  put(row, LIMITS_SERIAL, limitsSerial);
  return true;
}

export function readCount(row: usize): bool {
  return (
    skip(',"info":{"total_token_usage":') &&
    readUsage(row, TOTAL_USAGE) &&
    skip(',"last_token_usage":') &&
    readUsage(row, LAST_USAGE) &&
    // Newer versions write a flag in between.
    seek(',"model_context_window":') &&
    readNumber(row, WINDOW, "") &&
    readLimits(row)
  );
}

function readText(row: usize, field: i32, key: string): bool {
  if (!skip(key)) return false;
  put(row, field, position() as f64);
  if (!plainText()) return false;
  put(row, field + 1, (position() - 1) as f64);
  return true;
}

function skipText(key: string): bool {
  return skip(key) && plainText();
}

export function readUsageRecord(row: usize): bool {
  const named =
    readText(row, THREAD_ID, '"thread_id":"') &&
    readText(row, TURN_ID, ',"turn_id":"') &&
    skipText(',"session_id":"') &&
    skipText(',"root_turn_id":"') &&
    readText(row, RESPONSE_ID, ',"response_id":"');
  // Only newer versions name the model.
  if (!readText(row, MODEL, ',"model":"')) put(row, MODEL, 0);
  return named && skip(',"usage":') && readUsage(row, LAST_USAGE) && skip(',"turn_token_usage":');
}

export function readTurnStart(row: usize): bool {
  if (skipText(',"turn_attribution":{"turn_id":"') && !seek("}")) return false;
  if (!readText(row, TURN_ID, ',"turn_id":"') || !endsNearby()) return false;
  const rest = position();
  put(row, STARTED_AT, -1);
  if (seek(',"started_at":') && !readNumber(row, STARTED_AT, "")) return false;
  returnTo(rest);
  put(row, MODE, 0);
  return !seek(',"collaboration_mode_kind":') || readText(row, MODE, '"');
}
