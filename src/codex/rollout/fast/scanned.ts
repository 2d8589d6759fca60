// What the scanner found out about a line, for use in shortcuts.

import type { Line } from "../../../files/lines.ts";
import type { Time } from "../../../model/source.ts";
import {
  AFTER_TYPE,
  BODY,
  BODY_HEAD,
  CALL_NAME,
  IS_ANSWER,
  KIND,
  STRAY_TOKEN_KEYS,
  TIME,
  UNUSUAL,
} from "./scanner/row.ts";

/** A line with the row that describes it. Inline images in it may have been cut short. */
export interface ScannedLine extends Line {
  /** The row stands in `rows` from `row` on. `doubles` is the same memory. */
  rows: Int32Array;
  doubles: Float64Array;
  row: number;
  /** How many bytes of inline images were left out. */
  dropped: number;
  /** Stands for the scanner that wrote the row. Each has serial numbers of its own. */
  scanner: object;
  /** The line's JSON with every text cut to `textBytes`, and nothing deeper than `depth`. Null if that is still long. */
  abridge(textBytes: number, depth: number): string | null;
}

export const field = ({ rows, row }: ScannedLine, place: number): number => rows[row + place] ?? 0;

/** A double that fits is made a small integer, which takes no memory of its own. */
export function double({ doubles, row }: ScannedLine, place: number): number {
  const value = doubles[(row + place) >> 1] ?? 0;
  return value === (value | 0) ? value | 0 : value;
}

/** The time that the scanner read, if it knew the line's type. */
export const timeOf = ({ rows, doubles, row }: ScannedLine): Time =>
  rows[row + KIND] === UNUSUAL ? null : (doubles[(row + TIME) >> 1] ?? null);

/** FNV-1a, as the scanner works it out for the names of types and tools. */
export function nameCode(name: string): number {
  return Buffer.from(name).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5) & 0x3fffffff;
}

/** Where the fields of an event or item go on behind its `type`, and those of another record behind the turn's ids. */
export const afterType = (line: ScannedLine): number => field(line, AFTER_TYPE);

/**
 * Where the value begins, at its quote or bracket, of a call's `arguments` or `input`, a result's `output`, a message's
 * first `text`, or the `message` of the event `agent_message`. It is -1 if that is not near the line's start.
 */
export const bodyAt = (line: ScannedLine): number => field(line, BODY) || -1;

/** Whether these bytes stand at a place in the line. For a few bytes this is much quicker than Buffer's methods. */
export function standsAt({ bytes }: ScannedLine, at: number, text: Uint8Array): boolean {
  for (let index = 0; index < text.length; index++) if (bytes[at + index] !== text[index]) return false;
  return true;
}

/** Gives a test of whether the body is a text that begins with `start`. A body that was not found may be. */
export function bodyMayBegin(start: string): (line: ScannedLine) => boolean {
  const wanted = Buffer.from(JSON.stringify(start).slice(0, -1));
  const headBytes = Math.min(4, wanted.length);
  const [head, mask] = [wanted.readIntLE(0, headBytes), -1 >>> (32 - 8 * headBytes)];
  return (line) =>
    field(line, BODY) === 0 || (((field(line, BODY_HEAD) ^ head) & mask) === 0 && standsAt(line, bodyAt(line), wanted));
}

/** Whether the line has a key like `input_tokens` in a place where the scanner did not read one. */
export const hasStrayTokenKeys = (line: ScannedLine): boolean => line.rows[line.row + STRAY_TOKEN_KEYS] !== 0;

/** For a `message`: whether the model wrote it. The scanner leaves any doubt to the full parse. */
export const isAnswer = (line: ScannedLine): boolean => field(line, IS_ANSWER) === 1;

/** For a `function_call` or `custom_tool_call`: whether it may call one of these tools. */
export function callsOneOf(tools: readonly string[]): (line: ScannedLine) => boolean {
  const codes = [-1, ...tools.map(nameCode)];
  return (line) => codes.includes(field(line, CALL_NAME));
}
