// AssemblyScript. The scanner's entry: it finds the lines in its input, and describes each in a row of numbers.

import { describe } from "./describe";
import { put } from "./fields";
import { droppedBefore, forgetGaps, moveWithoutGaps } from "./images";
import { END, KIND, MOST_ROWS, ROW_LENGTH, UNUSUAL } from "./row";
import { beginLine, followLine, isWhole, moveOpenText, openText } from "./structure";

export { abridge, abridgement } from "./abridge";

export const rows = memory.data(MOST_ROWS * ROW_LENGTH * 8, 16);

/** The input runs from here to the end of memory. The zeros before it may be looked at, like the LF before a line. */
export const input = (__heap_base + 127) & ~63;

let scanned = input;
let lineStart = input;

function beginLineAt(address: usize): void {
  lineStart = address;
  scanned = address;
  beginLine();
  forgetGaps();
}

export function reset(): void {
  beginLineAt(input);
}

/** Goes on from where it stopped, up to `length` or until the rows are full. Gives the number of rows. */
export function scan(length: usize): i32 {
  const end = input + length;
  let count = 0;
  while (count < MOST_ROWS) {
    scanned = followLine(scanned, end);
    if (scanned === end) break;
    const row = rows + 8 * ROW_LENGTH * count++;
    put(row, END, (scanned - input) as f64);
    put(row, KIND, ((isWhole(scanned) ? describe(lineStart, scanned, row) : UNUSUAL) & 0x3fffffff) as f64);
    beginLineAt(scanned + 1);
  }
  return count;
}

/** Moves the open line to the front without its images, to make room for the next chunk. Gives its new length. */
export function keepOpenLine(length: usize): usize {
  const text = openText();
  if (text !== 0) moveOpenText(input + text - lineStart - droppedBefore(text));
  scanned = moveWithoutGaps(input, lineStart, input + length);
  lineStart = input;
  return scanned - input;
}
