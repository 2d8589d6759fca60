// AssemblyScript. Tells a line's kind from its first bytes, if it is exactly as Codex writes it.

import { endsWith, integer, moveTo, NO_NAME, name, position, seek, skip, time, withName } from "./cursor";
import { passRepeatedUsage, put, readCount, readTurnStart, readUsageRecord } from "./fields";
import { AFTER_TYPE, CALL_NAME, IS_ANSWER, ORDINAL, STRAY_TOKEN_KEYS, TIME, UNUSUAL } from "./row";
import { tokenKeyCount } from "./structure";

const EVENT = withName(NO_NAME, "event_msg");
const ITEM = withName(NO_NAME, "response_item");
const USAGE_RECORD = withName(NO_NAME, "token_usage_record");
const COMPACTED = withName(NO_NAME, "compacted");
const TURN_START = withName(EVENT, "/task_started");
const TURN_START_ALIAS = withName(EVENT, "/turn_started");
const COUNT = withName(EVENT, "/token_count");
const COMPLETED_ITEM = withName(EVENT, "/item_completed");
const MESSAGE = withName(ITEM, "/message");
const REASONING = withName(ITEM, "/reasoning");
const FUNCTION_CALL = withName(ITEM, "/function_call");

function messageKind(row: usize): u32 {
  if (!seek(',"role":"')) return UNUSUAL;
  const isAnswer = skip('assistant"');
  put(row, IS_ANSWER, isAnswer ? 1 : 0);
  if (!isAnswer) return MESSAGE;
  // Text that begins as JSON may be another agent's message, which only a full parse can tell.
  return seek('"text":') && !skip('"{') ? MESSAGE : UNUSUAL;
}

function payloadKind(record: u32, row: usize): u32 {
  // Tools that strip encrypted reasoning before a file is published write the item back with its keys sorted.
  if (!skip('"type":"')) return record === ITEM && endsWith(',"type":"reasoning"}}') ? REASONING : UNUSUAL;
  const kind = name(withName(record, "/"));
  put(row, AFTER_TYPE, position() as f64);
  if (kind === COUNT) return readCount(row) ? kind : UNUSUAL;
  if (kind === TURN_START || kind === TURN_START_ALIAS) return readTurnStart(row) ? kind : UNUSUAL;
  if (kind === MESSAGE) return messageKind(row);
  if (kind === COMPLETED_ITEM) return seek(',"item":{"type":"') ? name(withName(kind, "/")) : UNUSUAL;
  if (kind === FUNCTION_CALL) put(row, CALL_NAME, seek(',"name":"') ? ((name(NO_NAME) & 0x3fffffff) as f64) : -1);
  return kind;
}

/** Gives a hash of the record's type and, for events and items, of the types inside it. Fills in the rest of the row. */
export function describe(start: usize, lineEnd: usize, row: usize): u32 {
  moveTo(start, lineEnd);
  if (!(endsWith("}}") || endsWith("}}\r")) || !skip('{"timestamp":"')) return UNUSUAL;
  const at = time();
  put(row, STRAY_TOKEN_KEYS, tokenKeyCount());
  put(row, TIME, at as f64);
  const ordinal = integer('","ordinal":');
  put(row, ORDINAL, ordinal as f64);
  if (at < 0 || !(ordinal >= 0 || skip('"')) || !skip(',"type":"')) return UNUSUAL;
  const record = name(NO_NAME);
  if (!skip(',"payload":{')) return UNUSUAL;
  if (record === COMPACTED) passRepeatedUsage(row);
  if (record === USAGE_RECORD) return readUsageRecord(row) ? record : UNUSUAL;
  return record === EVENT || record === ITEM ? payloadKind(record, row) : record;
}
