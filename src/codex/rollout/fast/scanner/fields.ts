// AssemblyScript. Reads the fields of the records that come with every request or turn, into the line's row.

import {
  decimal,
  endsNearby,
  integer,
  passText,
  payloadEnd,
  plainText,
  position,
  returnTo,
  sameBytes,
  seek,
  seekAtEnd,
  seekWithin,
  skip,
} from "./cursor";
import {
  AFTER_WINDOWS,
  BEFORE_WINDOWS,
  FIRST_TEXT,
  LAST_USAGE,
  LIMITS,
  MODE,
  MODEL,
  PRIMARY,
  RESPONSE_ID,
  ROW_LENGTH,
  SECONDARY,
  STARTED_AT,
  STRAY_TOKEN_KEYS,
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
  const hasWrites = skip(',"cache_write_input_tokens":');
  if (!hasWrites) put(row, first + 2, 0);
  const isRead =
    (!hasWrites || readNumber(row, first + 2, "")) &&
    readNumber(row, first + 3, ',"output_tokens":') &&
    readNumber(row, first + 4, ',"reasoning_output_tokens":') &&
    readNumber(row, first + 5, ',"total_tokens":') &&
    skip("}");
  if (isRead) put(row, STRAY_TOKEN_KEYS, load<f64>(row + 8 * STRAY_TOKEN_KEYS) - (hasWrites ? 6 : 5));
  return isRead;
}

/** For each text of the row, the last value that it had: 8 bytes of serial number, 8 of length, and the text. */
const SLOT_BYTES = 1024;
const lastTexts = memory.data(((ROW_LENGTH - FIRST_TEXT) / 3) * SLOT_BYTES, 16);

function putText(row: usize, field: i32, start: usize, end: usize): bool {
  const slot = lastTexts + ((field - FIRST_TEXT) / 3) * SLOT_BYTES;
  const length = end - start;
  if (length > ((SLOT_BYTES - 16) as usize)) return false;
  if (length !== load<u32>(slot, 8) || !sameBytes(start, slot + 16, length)) {
    store<f64>(slot, load<f64>(slot) + 1);
    store<u32>(slot, length, 8);
    memory.copy(slot + 16, start, length);
  }
  put(row, field, start as f64);
  put(row, field + 1, end as f64);
  put(row, field + 2, load<f64>(slot));
  return true;
}

function readText(row: usize, field: i32, key: string): bool {
  if (!skip(key)) return false;
  const start = position();
  return plainText() && putText(row, field, start, position() - 1);
}

function skipText(key: string): bool {
  return skip(key) && plainText();
}

function readWindow(row: usize, first: i32): bool {
  put(row, first, -1);
  if (skip("null")) return true;
  const percent = decimal('{"used_percent":');
  put(row, first, percent);
  return (
    percent >= 0 &&
    readNumber(row, first + 1, ',"window_minutes":') &&
    readNumber(row, first + 2, ',"resets_at":') &&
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
  const hasUsage =
    skip(',"info":{"total_token_usage":') &&
    readUsage(row, TOTAL_USAGE) &&
    skip(',"last_token_usage":') &&
    readUsage(row, LAST_USAGE);
  // Newer versions write a flag before the window.
  if (!hasUsage || !seek(',"model_context_window":') || !readNumber(row, WINDOW, "") || !skip("}")) return false;
  skip(",");
  if (!putText(row, LIMITS, position(), payloadEnd())) return false;
  if (!readWindows(row)) put(row, BEFORE_WINDOWS, 0);
  return true;
}

/** The two sums are not used. Reading them shows that the record holds no other usage. */
function readUsageAndSums(row: usize): bool {
  return (
    readUsage(row, LAST_USAGE) &&
    skip(',"turn_token_usage":') &&
    readUsage(row, TOTAL_USAGE) &&
    skip(',"thread_token_usage":') &&
    readUsage(row, TOTAL_USAGE)
  );
}

const COMPACTED_TAIL_BYTES = 4096;

/** A `compacted` record repeats the latest usage record near its end, which is no unknown usage. */
export function passRepeatedUsage(row: usize): void {
  if (seekAtEnd(',"latest_token_usage_record":{', COMPACTED_TAIL_BYTES) && seekWithin(',"usage":', SLOT_BYTES))
    readUsageAndSums(row);
}

export function readUsageRecord(row: usize): bool {
  const isNamed =
    readText(row, THREAD_ID, '"thread_id":"') &&
    readText(row, TURN_ID, ',"turn_id":"') &&
    skipText(',"session_id":"') &&
    skipText(',"root_turn_id":"') &&
    readText(row, RESPONSE_ID, ',"response_id":"');
  // Only newer versions name the model.
  put(row, MODEL, 0);
  if (!isNamed || (skip(',"model":') && !readText(row, MODEL, '"'))) return false;
  return skip(',"usage":') && readUsageAndSums(row) && endsNearby() && !seek('"model":');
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

/** Whether the turn's id was read, and no error follows. */
export function readGoodTurnEnd(row: usize): bool {
  skipText(',"root_turn_id":"');
  if (!readText(row, TURN_ID, ',"turn_id":"') || !skip(',"last_agent_message":')) return false;
  if (skip('"')) passText();
  return endsNearby() && !seek('"error":');
}

export function passTurnIds(): void {
  if (skipText('"turn_id":"')) skipText(',"root_turn_id":"');
}
