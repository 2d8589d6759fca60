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
  seekToEnd,
  seekWithin,
  skip,
} from "./cursor";
import {
  AFTER_WINDOWS,
  BEFORE_WINDOWS,
  BODY,
  BODY_HEAD,
  FIRST_TEXT,
  LAST_USAGE,
  LENGTH,
  LIMITS,
  LONG_ROW,
  MODE,
  MODEL,
  PRIMARY,
  RESPONSE_ID,
  SECONDARY,
  STARTED_AT,
  STRAY_TOKEN_KEYS,
  THREAD_ID,
  TOTAL_USAGE,
  TURN_ID,
  WINDOW,
} from "./row";

export function put(row: usize, field: i32, value: i32): void {
  store<i32>(row + 4 * field, value);
}

export function putDouble(row: usize, field: i32, value: f64): void {
  store<f64>(row + 4 * field, value);
}

/** Notes that the record's body begins here. */
export function putBody(row: usize): bool {
  put(row, BODY, position() as i32);
  put(row, BODY_HEAD, load<i32>(position()));
  return true;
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
const SLOT_BYTES = 1024;
const lastTexts = memory.data(((LONG_ROW - FIRST_TEXT) / 3) * SLOT_BYTES, 16);

function putText(row: usize, field: i32, start: usize, end: usize): bool {
  const slot = lastTexts + ((field - FIRST_TEXT) / 3) * SLOT_BYTES;
  const length = end - start;
  if (length > ((SLOT_BYTES - 16) as usize)) return false;
  if (length !== load<u32>(slot, 8) || !sameBytes(start, slot + 16, length)) {
    store<i32>(slot, load<i32>(slot) + 1);
    store<u32>(slot, length, 8);
    memory.copy(slot + 16, start, length);
  }
  put(row, field, start as i32);
  put(row, field + 1, end as i32);
  put(row, field + 2, load<i32>(slot));
  put(row, LENGTH, LONG_ROW);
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
  const window = hasUsage && seek(',"model_context_window":') ? integer("") : -1;
  if (window < 0 || window > i32.MAX_VALUE || !skip("}")) return false;
  put(row, WINDOW, window as i32);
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
function passRepeatedUsage(row: usize): void {
  if (seekAtEnd(',"latest_token_usage_record":{', COMPACTED_TAIL_BYTES) && seekWithin(',"usage":', SLOT_BYTES))
    readUsageAndSums(row);
}

/** Whether the record is a usual one, which begins with its `message` and opens no new context window. */
export function readCompacted(row: usize): bool {
  const start = position();
  passRepeatedUsage(row);
  returnTo(start);
  if (!skip('"message":') || !putBody(row) || seekToEnd('"<context_window>')) return false;
  put(row, LENGTH, LONG_ROW);
  put(row, RESPONSE_ID, 0);
  return !seekToEnd('"compaction_response_id":') || readText(row, RESPONSE_ID, '"');
}

/** Steps over the text that comes next, as the body. Gives the address behind it, or 0 if no text comes. */
function passBody(row: usize): i32 {
  if (!putBody(row) || !skip('"')) return 0;
  passText();
  return position() as i32;
}

/** Gives the end of the prompt's text. Early versions also write context in such records, and tell it by a `kind`. */
export function readUserMessage(row: usize): i32 {
  const textEnd = skip(',"message":') ? passBody(row) : 0;
  return textEnd !== 0 && endsNearby() && !seek('"kind":') ? textEnd : 0;
}

/** The same for a prompt of one part. An id like `item-1` shows a migration, which the decoder has to see. */
export function readUserItem(row: usize): i32 {
  const isText = !skip(',"id":"item-') && skipText(',"id":"') && skip(',"content":[{"type":"text",');
  const textEnd = isText && skip('"text":') ? passBody(row) : 0;
  return skip(',"text_elements":[]}]') ? textEnd : 0;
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
  putDouble(row, STARTED_AT, -1);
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
