// AssemblyScript. Copies a line of JSON with its long texts cut short and its deep objects and arrays emptied.

import { betweenCharacters, closingQuote, QUOTE } from "./text";

const MOST_BYTES: usize = 256 * 1024;

export const abridgement = memory.data(MOST_BYTES as i32, 16);

/** Gives the length of the copy in `abridgement`, or -1 if it does not fit. */
export function abridge(start: usize, end: usize, textBytes: usize, mostDepth: i32): i32 {
  let length: usize = 0;
  let depth = 0;
  for (let at = start; at < end; at++) {
    if (length + textBytes + 3 > MOST_BYTES) return -1;
    const byte = load<u8>(at);
    if (byte === 0x7d || byte === 0x5d) depth--;
    const kept = depth <= mostDepth;
    if (byte === 0x7b || byte === 0x5b) depth++;
    if (kept) store<u8>(abridgement + length++, byte);
    if (byte !== QUOTE) continue;
    const text = at + 1;
    at = closingQuote(text, end);
    if (!kept) continue;
    const bytes = (at - text > textBytes ? betweenCharacters(text + textBytes) : at) - text;
    memory.copy(abridgement + length, text, bytes);
    length += bytes;
    store<u8>(abridgement + length++, QUOTE);
  }
  return length as i32;
}
