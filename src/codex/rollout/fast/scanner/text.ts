// AssemblyScript. Steps through a JSON string without decoding it.

import { sixteen } from "./vectors";

export const QUOTE: u8 = 0x22;
export const BACKSLASH: u8 = 0x5c;
export const BLOCK: usize = 64;

const LONGEST_ESCAPE: usize = 6;

/** Whether an odd number of backslashes stands just before `address`. */
export function isEscaped(address: usize): bool {
  let at = address;
  while (load<u8>(at - 1) === BACKSLASH) at--;
  return ((address - at) & 1) === 1;
}

/** A place at or shortly before `address` that is not inside an escape such as `\u001b`. */
export function betweenCharacters(address: usize): usize {
  for (let at = address; at > address - LONGEST_ESCAPE; at--) {
    if (load<u8>(at - 1) === BACKSLASH) return isEscaped(at) ? at - 1 : at;
  }
  return address;
}

/** This bit turns a quote into a blank, the byte that follows the control bytes, and a blank into a quote. */
const QUOTE_BIT: u8 = 0x02;

/** Takes the bytes from `address + 2` on. A quote becomes a blank, unless exactly one backslash stands before it. */
function quotesAsBlanks(address: usize, backslash: v128, bit: v128): v128 {
  const escaped = v128.andnot(i8x16.eq(v128.load(address, 1), backslash), i8x16.eq(v128.load(address), backslash));
  return v128.xor(v128.load(address, 2), v128.andnot(bit, escaped));
}

/** Passes over the blocks in which neither a text nor the line can end. Gives the first other one, or `end`. */
export function skipPlainBlocks(start: usize, end: usize): usize {
  const backslash = sixteen(BACKSLASH);
  const bit = sixteen(QUOTE_BIT);
  const blank = sixteen(0x20);
  for (let before = start - 2; before + 2 < end; before += BLOCK) {
    const least = i8x16.min_u(
      i8x16.min_u(quotesAsBlanks(before, backslash, bit), quotesAsBlanks(before + 16, backslash, bit)),
      i8x16.min_u(quotesAsBlanks(before + 32, backslash, bit), quotesAsBlanks(before + 48, backslash, bit)),
    );
    if (i8x16.bitmask(i8x16.le_u(least, blank)) !== 0) return before + 2;
  }
  return end;
}

/** The quote that closes the text which goes on at `start`, or a place at or past `end`. */
export function closingQuote(start: usize, end: usize): usize {
  const quote = sixteen(QUOTE);
  for (let block = start; block < end; block = skipPlainBlocks(block + BLOCK, end)) {
    for (let part = block; part < block + BLOCK; part += 16) {
      for (let quotes = i8x16.bitmask(i8x16.eq(v128.load(part), quote)); quotes !== 0; quotes &= quotes - 1) {
        const at = part + (ctz(quotes) as usize);
        if (!isEscaped(at)) return at;
      }
    }
  }
  return end;
}
