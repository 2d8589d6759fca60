// AssemblyScript. Finds the lines in the input, 64 bytes at a time, and describes each in a row of numbers.

import { standsAt } from "./cursor";
import { describe } from "./describe";
import { put } from "./fields";
import { END, KIND, MOST_ROWS, ROW_LENGTH, UNUSUAL } from "./row";

export { abridge, abridgement } from "./abridge";

const LF: u8 = 0x0a;

/** Quotes inside a string are escaped, so these bytes in mid-line may well begin a second record. */
const RECORD_START = '{"timestamp":"';

export const rows = memory.data(MOST_ROWS * ROW_LENGTH * 8, 16);

/** The input runs from here to the end of memory, but for some bytes that the last step may read past it. */
export const input = (__heap_base + 63) & ~63;

let scanned = input;
let lineStart = input;
let damaged = false;

const BLOCK: usize = 64;

/** Marks each control byte up to LF, and each `{` that has the `m` of "timestamp" at the right distance. */
function landmarks(address: usize, lf: v128, brace: v128, m: v128): v128 {
  const bytes = v128.load(address);
  return v128.or(i8x16.le_u(bytes, lf), v128.and(i8x16.eq(bytes, brace), i8x16.eq(v128.load(address, 4), m)));
}

/** The first landmark from `start` on, or a place at or past `end`. */
function nextLandmark(start: usize, end: usize): usize {
  const lf = i8x16.splat(LF);
  const brace = i8x16.splat(0x7b);
  const m = i8x16.splat(0x6d);
  for (let block = start; block < end; block += BLOCK) {
    const a = landmarks(block, lf, brace, m);
    const b = landmarks(block + 16, lf, brace, m);
    const c = landmarks(block + 32, lf, brace, m);
    const d = landmarks(block + 48, lf, brace, m);
    if (!v128.any_true(v128.or(v128.or(a, b), v128.or(c, d)))) continue;
    const low = (i8x16.bitmask(a) | (i8x16.bitmask(b) << 16)) as u32;
    const high = (i8x16.bitmask(c) | (i8x16.bitmask(d) << 16)) as u32;
    const offset: u32 = low !== 0 ? ctz(low) : 32 + ctz(high);
    return block + offset;
  }
  return end;
}

/** Goes on from where it stopped, up to `length` or until the rows are full. Gives the number of rows. */
export function scan(length: usize): i32 {
  const end = input + length;
  // A record's start may have been cut in two by the end of the last chunk.
  let at = nextLandmark(max(lineStart, scanned - RECORD_START.length), end);
  let count = 0;
  for (; at < end && count < MOST_ROWS; at = nextLandmark(at + 1, end)) {
    const byte = load<u8>(at);
    if (byte !== LF) {
      const second = at > lineStart && at + RECORD_START.length <= end && standsAt(at, RECORD_START);
      if (second || byte === 0) damaged = true;
      continue;
    }
    const row = rows + 8 * ROW_LENGTH * count++;
    put(row, END, (at - input) as f64);
    put(row, KIND, ((damaged ? UNUSUAL : describe(lineStart, at, row)) & 0x3fffffff) as f64);
    lineStart = at + 1;
    damaged = false;
  }
  scanned = min(at, end);
  return count;
}

/** Moves the open line to the front, to make room for the next chunk. Gives its length. */
export function keepOpenLine(length: usize): usize {
  const kept = input + length - lineStart;
  if (lineStart > input) memory.copy(input, lineStart, kept);
  lineStart = input;
  scanned = input + kept;
  return kept;
}

export function reset(): void {
  lineStart = input;
  scanned = input;
  damaged = false;
}
