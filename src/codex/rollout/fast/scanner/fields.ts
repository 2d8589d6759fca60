// AssemblyScript. Reads the fields of the records that come with every request or turn, into the line's row.

import { integer, plainText, position, seek, skip } from "./cursor";
import { LAST_USAGE, MODEL, RESPONSE_ID, THREAD_ID, TOTAL_USAGE, TURN_ID, WINDOW } from "./row";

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

export function readCount(row: usize): bool {
  return (
    skip(',"info":{"total_token_usage":') &&
    readUsage(row, TOTAL_USAGE) &&
    skip(',"last_token_usage":') &&
    readUsage(row, LAST_USAGE) &&
    // Newer versions write a flag in between.
    seek(',"model_context_window":') &&
    readNumber(row, WINDOW, "")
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
  return readText(row, TURN_ID, ',"turn_id":"');
}
