// AssemblyScript. Tells a line's kind from its first bytes, if it is exactly as Codex writes it.

import { endsWith, integer, moveTo, NO_NAME, name, position, seek, skip, time, withName } from "./cursor";
import {
  passTurnIds,
  put,
  putBody,
  putDouble,
  readCompacted,
  readCount,
  readGoodTurnEnd,
  readTurnStart,
  readUsageRecord,
  readUserItem,
  readUserMessage,
} from "./fields";
import {
  AFTER_TYPE,
  BODY,
  CALL_NAME,
  ENDED_WELL,
  IS_ANSWER,
  IS_USUAL_COMPACTION,
  ORDINAL,
  PROMPT_END,
  STRAY_TOKEN_KEYS,
  TIME,
  UNUSUAL,
} from "./row";
import { tokenKeyCount } from "./structure";

const EVENT = withName(NO_NAME, "event_msg");
const ITEM = withName(NO_NAME, "response_item");
const USAGE_RECORD = withName(NO_NAME, "token_usage_record");
const COMPACTED = withName(NO_NAME, "compacted");
const TURN_START = withName(EVENT, "/task_started");
const TURN_START_ALIAS = withName(EVENT, "/turn_started");
const COUNT = withName(EVENT, "/token_count");
const COMPLETED_ITEM = withName(EVENT, "/item_completed");
const USER_ITEM = withName(COMPLETED_ITEM, "/UserMessage");
const USER_MESSAGE = withName(EVENT, "/user_message");
const MESSAGE = withName(ITEM, "/message");
const REASONING = withName(ITEM, "/reasoning");
const AGENT_MESSAGE = withName(EVENT, "/agent_message");
const TURN_END = withName(EVENT, "/task_complete");
const TURN_END_ALIAS = withName(EVENT, "/turn_complete");
const CUSTOM_CALL = withName(ITEM, "/custom_tool_call");
const CUSTOM_RESULT = withName(ITEM, "/custom_tool_call_output");
const FUNCTION_RESULT = withName(ITEM, "/function_call_output");
const FUNCTION_CALL = withName(ITEM, "/function_call");

function findBody(row: usize, key: string): bool {
  return seek(key) && putBody(row);
}

function readCall(row: usize, bodyKey: string): void {
  put(row, CALL_NAME, seek(',"name":"') ? ((name(NO_NAME) & 0x3fffffff) as i32) : -1);
  findBody(row, bodyKey);
}

function messageKind(row: usize): u32 {
  if (!seek(',"role":"')) return UNUSUAL;
  const isAnswer = skip('assistant"');
  put(row, IS_ANSWER, isAnswer ? 1 : 0);
  const hasText = findBody(row, '"text":');
  // Text that begins as JSON may be another agent's message, which only a full parse can tell.
  return !isAnswer || (hasText && !skip('"{')) ? MESSAGE : UNUSUAL;
}

function completedItemKind(row: usize): u32 {
  if (!seek(',"item":{"type":"')) return UNUSUAL;
  const kind = name(withName(COMPLETED_ITEM, "/"));
  if (kind === USER_ITEM) put(row, PROMPT_END, readUserItem(row));
  return kind;
}

function payloadKind(record: u32, row: usize): u32 {
  // Tools that strip encrypted reasoning before a file is published write the item back with its keys sorted.
  if (!skip('"type":"')) return record === ITEM && endsWith(',"type":"reasoning"}}') ? REASONING : UNUSUAL;
  const kind = name(withName(record, "/"));
  put(row, AFTER_TYPE, position() as i32);
  if (kind === COUNT) return readCount(row) ? kind : UNUSUAL;
  if (kind === TURN_START || kind === TURN_START_ALIAS) return readTurnStart(row) ? kind : UNUSUAL;
  if (kind === MESSAGE) return messageKind(row);
  if (kind === COMPLETED_ITEM) return completedItemKind(row);
  if (kind === FUNCTION_CALL) readCall(row, ',"arguments":');
  else if (kind === CUSTOM_CALL) readCall(row, ',"input":');
  else if (kind === FUNCTION_RESULT || kind === CUSTOM_RESULT) findBody(row, ',"output":');
  else if (kind === USER_MESSAGE) put(row, PROMPT_END, readUserMessage(row));
  else if (kind === AGENT_MESSAGE) findBody(row, ',"message":');
  else if (kind === TURN_END || kind === TURN_END_ALIAS) put(row, ENDED_WELL, readGoodTurnEnd(row) ? 1 : 0);
  return kind;
}

/** Gives a hash of the record's type and, for events and items, of the types inside it. Fills in the rest of the row. */
export function describe(start: usize, lineEnd: usize, row: usize): u32 {
  moveTo(start, lineEnd);
  if (!(endsWith("}}") || endsWith("}}\r")) || !skip('{"timestamp":"')) return UNUSUAL;
  const at = time();
  put(row, STRAY_TOKEN_KEYS, tokenKeyCount());
  putDouble(row, TIME, at as f64);
  const ordinal = integer('","ordinal":');
  putDouble(row, ORDINAL, ordinal as f64);
  if (at < 0 || !(ordinal >= 0 || skip('"')) || !skip(',"type":"')) return UNUSUAL;
  const record = name(NO_NAME);
  if (!skip(',"payload":{')) return UNUSUAL;
  put(row, BODY, 0);
  if (record === USAGE_RECORD) return readUsageRecord(row) ? record : UNUSUAL;
  passTurnIds();
  put(row, AFTER_TYPE, position() as i32);
  if (record === COMPACTED) put(row, IS_USUAL_COMPACTION, readCompacted(row) ? 1 : 0);
  return record === EVENT || record === ITEM ? payloadKind(record, row) : record;
}
