// AssemblyScript. Tells a line's kind from its first bytes, if it is exactly as Codex writes it.

import { put, putDouble, readCount } from "./count";
import { endsWith, integer, moveTo, NO_NAME, name, plainText, position, seek, skip, time, withName } from "./cursor";
import { AFTER_TYPE, BODY, BODY_HEAD, CALL_NAME, IS_ANSWER, STRAY_TOKEN_KEYS, TIME, UNUSUAL } from "./row";
import { tokenKeyCount } from "./structure";

const EVENT = withName(NO_NAME, "event_msg");
const ITEM = withName(NO_NAME, "response_item");
const COUNT = withName(EVENT, "/token_count");
const COMPLETED_ITEM = withName(EVENT, "/item_completed");
const MESSAGE = withName(ITEM, "/message");
const REASONING = withName(ITEM, "/reasoning");
const AGENT_MESSAGE = withName(EVENT, "/agent_message");
const CUSTOM_CALL = withName(ITEM, "/custom_tool_call");
const CUSTOM_RESULT = withName(ITEM, "/custom_tool_call_output");
const FUNCTION_RESULT = withName(ITEM, "/function_call_output");
const FUNCTION_CALL = withName(ITEM, "/function_call");

function findBody(row: usize, key: string): bool {
  if (!seek(key)) return false;
  put(row, BODY, position() as i32);
  put(row, BODY_HEAD, load<i32>(position()));
  return true;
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

function completedItemKind(): u32 {
  return seek(',"item":{"type":"') ? name(withName(COMPLETED_ITEM, "/")) : UNUSUAL;
}

function passTurnIds(): void {
  if (skip('"turn_id":"') && plainText() && skip(',"root_turn_id":"')) plainText();
}

function payloadKind(record: u32, row: usize): u32 {
  // Tools that strip encrypted reasoning before a file is published write the item back with its keys sorted.
  if (!skip('"type":"')) return record === ITEM && endsWith(',"type":"reasoning"}}') ? REASONING : UNUSUAL;
  const kind = name(withName(record, "/"));
  put(row, AFTER_TYPE, position() as i32);
  if (kind === COUNT) return readCount(row) ? kind : UNUSUAL;
  if (kind === MESSAGE) return messageKind(row);
  if (kind === COMPLETED_ITEM) return completedItemKind();
  if (kind === FUNCTION_CALL) readCall(row, ',"arguments":');
  else if (kind === CUSTOM_CALL) readCall(row, ',"input":');
  else if (kind === FUNCTION_RESULT || kind === CUSTOM_RESULT) findBody(row, ',"output":');
  else if (kind === AGENT_MESSAGE) findBody(row, ',"message":');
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
  if (at < 0 || !(ordinal >= 0 || skip('"')) || !skip(',"type":"')) return UNUSUAL;
  const record = name(NO_NAME);
  if (!skip(',"payload":{')) return UNUSUAL;
  put(row, BODY, 0);
  passTurnIds();
  put(row, AFTER_TYPE, position() as i32);
  return record === EVENT || record === ITEM ? payloadKind(record, row) : record;
}
