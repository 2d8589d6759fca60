// The guess of tokens.ts, for a JSON string that has not been decoded. This is the innermost loop of `inspect context`,
// so escapes, UTF-8 and the closing quote are all part of its table, and the loop has no branches.
import { STATES, step, UNIT } from "./tokens.ts";

const codeOf = (character: string): number => character.charCodeAt(0);
const [QUOTE, BACKSLASH, BLANK] = [codeOf('"'), codeOf("\\"), codeOf(" ")];
const [CONTINUATION, LEAD, LEAD_OF_FOUR] = [0x80, 0xc0, 0xf0];

/** One byte of each kind that the table tells apart. Each has a column. */
const SAMPLES = [...Buffer.from('."\\ ntuaA0'), CONTINUATION, LEAD, LEAD_OF_FOUR];
const ROW = SAMPLES.length;

function sampleOf(byte: number): number {
  if (byte >= CONTINUATION) return byte >= LEAD_OF_FOUR ? LEAD_OF_FOUR : byte >= LEAD ? LEAD : CONTINUATION;
  if (SAMPLES.includes(byte)) return byte;
  const character = String.fromCharCode(byte);
  return codeOf(/[a-z]/.test(character) ? "a" : /[A-Z]/.test(character) ? "A" : /\d/.test(character) ? "0" : ".");
}

// The states of tokens.ts come first, then each of them after a backslash, then two that are never left.
const CLOSED = 2 * STATES;
const GAVE_UP = CLOSED + 1;

function stepByByte(state: number, byte: number): { state: number; units: number } {
  if (state >= CLOSED) return { state, units: 0 };
  if (state >= STATES) {
    if (byte === codeOf("u")) return { state: GAVE_UP, units: 0 };
    return step(state - STATES, codeOf(byte === codeOf("n") ? "\n" : byte === codeOf("t") ? "\t" : "."));
  }
  if (byte === QUOTE) return { state: CLOSED, units: step(state, "end").units };
  if (byte === BACKSLASH) return { state: state + STATES, units: 0 };
  if (byte === CONTINUATION) return { state, units: 0 };
  const first = step(state, byte);
  if (byte !== LEAD_OF_FOUR) return first;
  // A character of four bytes is two in a string.
  const second = step(first.state, byte);
  return { state: second.state, units: first.units + second.units };
}

/** The place just after a blank that follows a letter, from `from` on. The state there is known without reading up to it. */
function afterLoneBlank(bytes: Buffer, from: number, end: number): number {
  for (let at = from; at < end - 1; at++) {
    const before = (bytes[at - 1] as number) | 0x20;
    const isLetter = before >= 0x61 && before <= 0x7a && bytes[at - 2] !== BACKSLASH;
    if (bytes[at] === BLANK && isLetter) return at + 1;
  }
  return end;
}

/** V8 treats the tables of a closure as constants, and `| 0` keeps a number an integer. Both make the loop much faster. */
function makeGuesser() {
  const table = new Int32Array((GAVE_UP + 1) * ROW).map((_, cell) => {
    const { state, units } = stepByByte(Math.floor(cell / ROW), SAMPLES[cell % ROW] as number);
    return (units << 16) | (state * ROW);
  });
  const columns = new Uint8Array(256).map((_, byte) => SAMPLES.indexOf(sampleOf(byte)));
  const afterBlank = (step(0, BLANK).state * ROW) | 0;
  return (bytes: Buffer, from: number, end: number): number | null => {
    // Each lookup has to wait for the one before, so reading two halves side by side takes little longer than one.
    const middle = afterLoneBlank(bytes, (from + end + 1) >> 1, end) | 0;
    let row = 0;
    let units = 0;
    let secondRow = afterBlank;
    let secondUnits = 0;
    let at = from;
    for (let second = middle; second < end; at++, second++) {
      const cell = table[row + (columns[bytes[at] as number] as number)] as number;
      const secondCell = table[secondRow + (columns[bytes[second] as number] as number)] as number;
      row = cell & 0xffff;
      units = (units + (cell >> 16)) | 0;
      secondRow = secondCell & 0xffff;
      secondUnits = (secondUnits + (secondCell >> 16)) | 0;
    }
    for (; at < middle; at++) {
      const cell = table[row + (columns[bytes[at] as number] as number)] as number;
      row = cell & 0xffff;
      units = (units + (cell >> 16)) | 0;
    }
    if (row === CLOSED * ROW) return units * UNIT;
    return row !== GAVE_UP * ROW && secondRow === CLOSED * ROW ? (units + secondUnits) * UNIT : null;
  };
}

let guesser: ReturnType<typeof makeGuesser> | undefined;

/**
 * `from` is the place after the opening quote, and the bytes are valid UTF-8. Gives null for a string that names a
 * character by its number, as in `\u001b`.
 */
export function guessTokensInJson(bytes: Buffer, from: number, end: number): number | null {
  guesser ??= makeGuesser();
  return guesser(bytes, from, end);
}

/** The length in UTF-8 of a string for which `guessTokensInJson` gave a guess. Each of its escapes stands for one byte. */
export function bytesOfJsonText(bytes: Buffer, from: number): number {
  let length = 0;
  for (let at = from; bytes[at] !== QUOTE; at += bytes[at] === BACKSLASH ? 2 : 1) length++;
  return length;
}
