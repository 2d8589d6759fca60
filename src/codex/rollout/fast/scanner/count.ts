// AssemblyScript. Reads the fields of a `token_count` into the line's row.

import { decimal, integer, payloadEnd, position, sameBytes, seek, skip } from "./cursor";
import {
  AFTER_WINDOWS,
  BEFORE_WINDOWS,
  FIRST_TEXT,
  LAST_USAGE,
  LENGTH,
  LIMITS,
  LONG_ROW,
  PRIMARY,
  SECONDARY,
  STRAY_TOKEN_KEYS,
  TOTAL_USAGE,
  WINDOW,
} from "./row";

export function put(row: usize, field: i32, value: i32): void {
  store<i32>(row + 4 * field, value);
}

export function putDouble(row: usize, field: i32, value: f64): void {
  store<f64>(row + 4 * field, value);
}

function readNumber(row: usize, field: i32, key: string): bool {
  const value = integer(key);
  putDouble(row, field, value as f64);
  return value >= 0;
}

function readUsage(row: usize, first: i32): bool {
  if (!readNumber(row, first, '{"input_tokens":') || !readNumber(row, first + 2, ',"cached_input_tokens":'))
    return false;
  // Only newer versions write this one.
  const hasWrites = skip(',"cache_write_input_tokens":');
  if (!hasWrites) putDouble(row, first + 4, 0);
  const isRead =
    (!hasWrites || readNumber(row, first + 4, "")) &&
    readNumber(row, first + 6, ',"output_tokens":') &&
    readNumber(row, first + 8, ',"reasoning_output_tokens":') &&
    readNumber(row, first + 10, ',"total_tokens":') &&
    skip("}");
  if (isRead) put(row, STRAY_TOKEN_KEYS, load<i32>(row + 4 * STRAY_TOKEN_KEYS) - (hasWrites ? 6 : 5));
  return isRead;
}

/** For each text of the row, the last value that it had: 8 bytes of serial number, 8 of length, and the text. */
const KEPT_TEXT_BYTES = 1024;
const lastTexts = memory.data(3 * KEPT_TEXT_BYTES, 16);

function putText(row: usize, field: i32, start: usize, end: usize): bool {
  const kept = lastTexts + ((field - FIRST_TEXT) / 3) * KEPT_TEXT_BYTES;
  const length = end - start;
  if (length > ((KEPT_TEXT_BYTES - 16) as usize)) return false;
  if (length !== load<u32>(kept, 8) || !sameBytes(start, kept + 16, length)) {
    store<i32>(kept, load<i32>(kept) + 1);
    store<u32>(kept, length, 8);
    memory.copy(kept + 16, start, length);
  }
  put(row, field, start as i32);
  put(row, field + 1, end as i32);
  put(row, field + 2, load<i32>(kept));
  put(row, LENGTH, LONG_ROW);
  return true;
}

function readWindow(row: usize, first: i32): bool {
  putDouble(row, first, -1);
  if (skip("null")) return true;
  const percent = decimal('{"used_percent":');
  putDouble(row, first, percent);
  return (
    percent >= 0 &&
    readNumber(row, first + 2, ',"window_minutes":') &&
    readNumber(row, first + 4, ',"resets_at":') &&
    skip("}")
  );
}

/** The windows change often, and what stands around them hardly ever. */
function readWindows(row: usize): bool {
  const start = position();
  if (!skip('"rate_limits":{') || !seek('"primary":') || !putText(row, BEFORE_WINDOWS, start, position())) return false;
  const isRead = readWindow(row, PRIMARY) && skip(',"secondary":') && readWindow(row, SECONDARY);
  return isRead && putText(row, AFTER_WINDOWS, position(), payloadEnd());
}

export function readCount(row: usize): bool {
  put(row, WINDOW, -1);
  if (skip(',"info":null')) return true;
  const hasUsage =
    skip(',"info":{"total_token_usage":') &&
    readUsage(row, TOTAL_USAGE) &&
    skip(',"last_token_usage":') &&
    readUsage(row, LAST_USAGE);
  // Newer versions write a flag before the window.
  if (skip(',"last_usage_includes_reasoning"') && !skip(":true") && !skip(":false")) return false;
  const window = hasUsage ? integer(',"model_context_window":') : -1;
  if (window < 0 || window > i32.MAX_VALUE || !skip("}")) return false;
  put(row, WINDOW, window as i32);
  skip(",");
  if (!putText(row, LIMITS, position(), payloadEnd())) return false;
  if (!readWindows(row)) put(row, BEFORE_WINDOWS, 0);
  return true;
}
