// AssemblyScript. The scanner's entry: it finds the lines in its input, and describes each in a row of numbers.

import { put } from "./count";
import { describe } from "./describe";
import { droppedBefore, forgetGaps, moveWithoutGaps } from "./images";
import { END, KIND, LENGTH, LONG_ROW, MOST_PLACES, SHORT_ROW, UNUSUAL } from "./row";
import { beginLine, followLine, isWhole, moveOpenText, openText } from "./structure";

export { abridge, abridgement } from "./abridge";

export const rows = memory.data(4 * MOST_PLACES, 16);

/** The input runs from here to the end of memory. The zeros before it may be looked at, like the LF before a line. */
export const input = (__heap_base + 127) & ~63;

let scanned = input;
let lineStart = input;
let lines = 0;

function beginLineAt(address: usize): void {
  lineStart = address;
  scanned = address;
  beginLine();
  forgetGaps();
}

export function reset(): void {
  lines = 0;
  beginLineAt(input);
}

/**
 * Goes on from where it stopped, up to `length` or until the rows are full. Gives the number of places that they take.
 * The first line comes alone, since many files are opened only for their header.
 */
export function scan(length: usize): i32 {
  const end = input + length;
  const room = lines === 0 ? 0 : MOST_PLACES - LONG_ROW;
  let places = 0;
  while (places <= room) {
    scanned = followLine(scanned, end);
    if (scanned === end) break;
    const row = rows + 4 * places;
    put(row, END, scanned as i32);
    put(row, LENGTH, SHORT_ROW);
    put(row, KIND, ((isWhole(scanned) ? describe(lineStart, scanned, row) : UNUSUAL) & 0x3fffffff) as i32);
    places += load<i32>(row + 4 * LENGTH);
    lines++;
    beginLineAt(scanned + 1);
  }
  return places;
}

/** Moves the open line to the front without its images, to make room for the next chunk. Gives its new length. */
export function keepOpenLine(length: usize): usize {
  const text = openText();
  if (text !== 0) moveOpenText(input + text - lineStart - droppedBefore(text));
  scanned = moveWithoutGaps(input, lineStart, input + length);
  lineStart = input;
  return scanned - input;
}
