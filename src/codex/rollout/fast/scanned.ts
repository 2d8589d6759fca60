// What the scanner found out about a line, for use in shortcuts.
import { AFTER_TYPE, BODY, CALL_NAME, IS_ANSWER, STRAY_TOKEN_KEYS } from "./scanner/row.ts";
import type { ScannedLine } from "./splitter.ts";

/** A number from the scanner is a double. One that fits is made a small integer, which takes no memory of its own. */
export function field({ rows, row }: ScannedLine, place: number): number {
  const value = rows[row + place] ?? 0;
  return value === (value | 0) ? value | 0 : value;
}

/** FNV-1a, as the scanner works it out for the names of types and tools. */
export function nameCode(name: string): number {
  return Buffer.from(name).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5) & 0x3fffffff;
}

/** Where the fields of an event or item go on behind its `type`, and those of another record behind the turn's ids. */
export const afterType = (line: ScannedLine): number => field(line, AFTER_TYPE) - line.bytes.byteOffset;

/**
 * Where the value begins, at its quote or bracket, of a call's `arguments` or `input`, a result's `output`, a message's
 * first `text`, or the `message` of the event `agent_message`. It is -1 if that is not near the line's start.
 */
export function bodyAt(line: ScannedLine): number {
  const address = field(line, BODY);
  return address === 0 ? -1 : address - line.bytes.byteOffset;
}

/** Whether these bytes stand at a place in the line. For a few bytes this is much quicker than Buffer's methods. */
export function standsAt({ bytes }: ScannedLine, at: number, text: Uint8Array): boolean {
  for (let index = 0; index < text.length; index++) if (bytes[at + index] !== text[index]) return false;
  return true;
}

/** Whether the line has a key like `input_tokens` in a place where the scanner did not read one. */
export const hasStrayTokenKeys = (line: ScannedLine): boolean => line.rows[line.row + STRAY_TOKEN_KEYS] !== 0;

/** For a `message`: whether the model wrote it. The scanner leaves any doubt to the full parse. */
export const isAnswer = (line: ScannedLine): boolean => field(line, IS_ANSWER) === 1;

/** For a `function_call` or `custom_tool_call`: whether it may call one of these tools. */
export function callsOneOf(tools: readonly string[]): (line: ScannedLine) => boolean {
  const codes = new Set([-1, ...tools.map(nameCode)]);
  return (line) => codes.has(field(line, CALL_NAME));
}
