// AssemblyScript. Steps through a JSON string without decoding it.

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

/** Marks control bytes, and each quote unless exactly one backslash stands before it. */
function possibleEnds(address: usize, quote: v128, backslash: v128, blank: v128): v128 {
  const bytes = v128.load(address);
  const escaped = v128.andnot(i8x16.eq(v128.load(address - 1), backslash), i8x16.eq(v128.load(address - 2), backslash));
  return v128.or(v128.andnot(i8x16.eq(bytes, quote), escaped), i8x16.lt_u(bytes, blank));
}

/** Passes over the blocks in which a text cannot end. Gives the start of the first other one, or `end`. */
export function skipPlainBlocks(start: usize, end: usize): usize {
  const quote = i8x16.splat(QUOTE);
  const backslash = i8x16.splat(BACKSLASH);
  const blank = i8x16.splat(0x20);
  for (let block = start; block < end; block += BLOCK) {
    const a = possibleEnds(block, quote, backslash, blank);
    const b = possibleEnds(block + 16, quote, backslash, blank);
    const c = possibleEnds(block + 32, quote, backslash, blank);
    const d = possibleEnds(block + 48, quote, backslash, blank);
    if (v128.any_true(v128.or(v128.or(a, b), v128.or(c, d)))) return block;
  }
  return end;
}

/** The quote that closes the text which goes on at `start`, or a place at or past `end`. */
export function closingQuote(start: usize, end: usize): usize {
  const quote = i8x16.splat(QUOTE);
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
