// AssemblyScript. Copies a line of JSON with its long texts cut short and its deep objects and arrays emptied.

const QUOTE: u8 = 0x22;
const BACKSLASH: u8 = 0x5c;
const LONGEST_ESCAPE: usize = 6;
const MOST_BYTES: usize = 256 * 1024;

export const abridgement = memory.data(MOST_BYTES as i32, 16);

/** The first backslash of the run that ends just before `address`. */
function beforeBackslashes(address: usize): usize {
  let at = address;
  while (load<u8>(at - 1) === BACKSLASH) at--;
  return at;
}

/** The quote that closes the text which goes on at `start`, or a place at or past `end`. */
function closingQuote(start: usize, end: usize): usize {
  const quote = i8x16.splat(QUOTE);
  for (let block = start; block < end; block += 16) {
    for (let quotes = i8x16.bitmask(i8x16.eq(v128.load(block), quote)); quotes !== 0; quotes &= quotes - 1) {
      const at = block + (ctz(quotes) as usize);
      if (((at - beforeBackslashes(at)) & 1) === 0) return at;
    }
  }
  return end;
}

/** A place at or shortly before `address` that is not inside an escape such as `\u001b`. */
function betweenCharacters(address: usize): usize {
  for (let at = address; at > address - LONGEST_ESCAPE; at--) {
    if (load<u8>(at - 1) === BACKSLASH) return at - 2 + ((at - beforeBackslashes(at)) & 1);
  }
  return address;
}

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
