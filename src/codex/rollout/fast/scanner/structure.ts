// AssemblyScript. Follows the quotes and brackets of a line, to find its end and to know whether it is one whole value.
// A block of 64 bytes becomes masks of 64 bits, one bit a byte, so that nearly all of the work needs no branch.

import { noteLongText } from "./images";
import { BACKSLASH, BLOCK, isEscaped, QUOTE, skipPlainBlocks } from "./text";
import { sixteen } from "./vectors";

const LF: u8 = 0x0a;
const CR: u8 = 0x0d;
const ODD_BITS: u64 = ((0xaaaaaaaa as u64) << 32) | (0xaaaaaaaa as u64);

/** `[` and `]` become `{` and `}` when this bit is set. */
const BRACE_BIT: u8 = 0x20;

/** The start of the text that is open, or 0 outside of texts. */
let text: usize = 0;
/** 1 if the next byte follows an escaping backslash, 0 if not, and -1 if that has yet to be looked up. */
let nextIsEscaped = 0;
let depth = 0;
/** How often a bracket has closed the outermost value. */
let closings = 0;
let controlBytes = 0;
let tokenKeys = 0;

export function beginLine(): void {
  text = 0;
  nextIsEscaped = 0;
  depth = 0;
  closings = 0;
  controlBytes = 0;
  tokenKeys = 0;
}

export function openText(): usize {
  return text;
}

export function moveOpenText(address: usize): void {
  text = address;
}

/** For a line that ends in a bracket: whether its first bracket is closed there, and not before. */
export function isWhole(lineEnd: usize): bool {
  return text === 0 && depth === 0 && closings === 1 && controlBytes === (load<u8>(lineEnd - 1) === CR ? 1 : 0);
}

/** How many numbers in the line have a key that ends like `input_tokens`. A few other keys count too. */
export function tokenKeyCount(): i32 {
  return tokenKeys;
}

function maskOf(a: v128, b: v128, c: v128, d: v128): u64 {
  const low = (i8x16.bitmask(a) | (i8x16.bitmask(b) << 16)) as u32;
  const high = (i8x16.bitmask(c) | (i8x16.bitmask(d) << 16)) as u32;
  return (low as u64) | ((high as u64) << 32);
}

function equalTo(a: v128, b: v128, c: v128, d: v128, byte: v128): u64 {
  return maskOf(i8x16.eq(a, byte), i8x16.eq(b, byte), i8x16.eq(c, byte), i8x16.eq(d, byte));
}

/** Marks each digit that could be the start of the number in `tokens":12`. */
function tokenNumbers(address: usize, bytes: v128, k: v128, zero: v128, nine: v128): v128 {
  return v128.and(i8x16.eq(v128.load(address - 6), k), i8x16.le_u(i8x16.sub(bytes, zero), nine));
}

/** Sets every bit from an opening quote up to the bit before its closing quote. */
function betweenQuotes(quotes: u64): u64 {
  let bits = quotes ^ (quotes << 1);
  bits ^= bits << 2;
  bits ^= bits << 4;
  bits ^= bits << 8;
  bits ^= bits << 16;
  return bits ^ (bits << 32);
}

function followBrackets(opening: u64, closing: u64): void {
  const closed = popcnt(closing) as i32;
  if (closed < depth) {
    depth += (popcnt(opening) as i32) - closed;
    return;
  }
  for (let rest = opening | closing; rest !== 0; rest &= rest - 1) {
    if ((opening & rest & (0 - rest)) !== 0) depth++;
    else if (--depth <= 0) closings++;
  }
}

/** Follows one block, up to its first control byte or to `end`. Gives the place where it stopped. */
function followBlock(block: usize, end: usize): usize {
  const a = v128.load(block);
  const b = v128.load(block, 16);
  const c = v128.load(block, 32);
  const d = v128.load(block, 48);
  const last = sixteen(0x1f);
  const controls = maskOf(i8x16.le_u(a, last), i8x16.le_u(b, last), i8x16.le_u(c, last), i8x16.le_u(d, last));
  const length = min(ctz(controls) as usize, end - block);
  if (length === 0) return block;
  const inLine = ~(0 as u64) >> (BLOCK - length);

  // In a run of backslashes every second one escapes. The subtraction carries the run's first bit through to its end.
  const first = (nextIsEscaped < 0 ? (isEscaped(block) as i32) : nextIsEscaped) as u64;
  const backslashes = equalTo(a, b, c, d, sixteen(BACKSLASH));
  const runs = backslashes & ~first;
  const escaping = ((((runs << 1) | ODD_BITS) - runs) ^ ODD_BITS) & backslashes;
  nextIsEscaped = ((escaping >> (length - 1)) & 1) as i32;

  const quotes = equalTo(a, b, c, d, sixteen(QUOTE)) & ~((escaping << 1) | first) & inLine;
  const inText = betweenQuotes(quotes) ^ (text === 0 ? 0 : ~(0 as u64));
  if (inText >> 63 === 0) text = 0;
  else if (quotes !== 0) text = block + BLOCK - (clz(quotes) as usize);

  const outside = ~inText & inLine;
  const k = sixteen(0x6b);
  const zero = sixteen(0x30);
  const nine = sixteen(9);
  const numbers = maskOf(
    tokenNumbers(block, a, k, zero, nine),
    tokenNumbers(block + 16, b, k, zero, nine),
    tokenNumbers(block + 32, c, k, zero, nine),
    tokenNumbers(block + 48, d, k, zero, nine),
  );
  tokenKeys += popcnt(numbers & outside) as i32;

  const bit = sixteen(BRACE_BIT);
  const e = v128.or(a, bit);
  const f = v128.or(b, bit);
  const g = v128.or(c, bit);
  const h = v128.or(d, bit);
  followBrackets(equalTo(e, f, g, h, sixteen(0x7b)) & outside, equalTo(e, f, g, h, sixteen(0x7d)) & outside);
  return block + length;
}

/** Goes on with the open line from `start`. Gives the place of its LF, or `end` if it has none yet. */
export function followLine(start: usize, end: usize): usize {
  let at = start;
  while (at < end) {
    const plainUpTo = text === 0 ? at : skipPlainBlocks(at, end);
    if (plainUpTo > at) {
      at = plainUpTo;
      nextIsEscaped = -1;
      noteLongText(text, at);
      if (at === end) break;
    }
    at = followBlock(at, end);
    if (at === end || load<u8>(at) >= 0x20) continue;
    if (load<u8>(at) === LF) return at;
    controlBytes++;
    at++;
  }
  return end;
}
