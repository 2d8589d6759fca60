// AssemblyScript. A position within one line, and the steps that read the start of a record without decoding it.

import { BACKSLASH, QUOTE } from "./text";
import { sixteen } from "./vectors";

const ZERO: u32 = 0x30;
const LONGEST_SAFE_INTEGER: usize = 15;

/** Room for a few ids before the field that is looked for. */
const NEARBY_BYTES: usize = 256;

let at: usize = 0;
let end: usize = 0;

export function moveTo(start: usize, lineEnd: usize): void {
  at = start;
  end = lineEnd;
}

/** A bit for each of sixteen bytes that equals its character. A literal is stored as UTF-16, and is narrowed first. */
function matches(address: usize, characters: usize): u32 {
  const wanted = i8x16.narrow_i16x8_u(v128.load(characters), v128.load(characters, 16));
  return i8x16.bitmask(i8x16.eq(v128.load(address), wanted));
}

/** `literal` has at most 32 characters. */
export function literalAt(address: usize, literal: string): bool {
  const characters = changetype<usize>(literal);
  const equal = matches(address, characters) | (matches(address + 16, characters + 32) << 16);
  return (ctz(~equal) as i32) >= literal.length;
}

/** Steps over `literal` if it comes next. */
export function skip(literal: string): bool {
  if (at + literal.length > end || !literalAt(at, literal)) return false;
  at += literal.length;
  return true;
}

/** Steps past `literal` if it begins nearby. */
export function seek(literal: string): bool {
  const length = literal.length as usize;
  const first = v128.load8_splat(changetype<usize>(literal));
  const middle = v128.load8_splat(changetype<usize>(literal) + 2 * (length >> 1));
  const last = min(at + NEARBY_BYTES, end - length);
  for (let block = at; block <= last; block += 16) {
    const likely = v128.and(i8x16.eq(v128.load(block), first), i8x16.eq(v128.load(block + (length >> 1)), middle));
    for (let bits = i8x16.bitmask(likely); bits !== 0; bits &= bits - 1) {
      const next = block + (ctz(bits) as usize);
      if (next > last || !literalAt(next, literal)) continue;
      at = next + length;
      return true;
    }
  }
  return false;
}

/** Where the `}}` stands that closes the payload and the record. */
export function payloadEnd(): usize {
  return end - (load<u8>(end - 1) === 0x0d ? 3 : 2);
}

export function sameBytes(a: usize, b: usize, length: usize): bool {
  if (length < 16) return memory.compare(a, b, length) === 0;
  let different = v128.xor(v128.load(a + length - 16), v128.load(b + length - 16));
  for (let index: usize = 0; index + 16 < length; index += 16)
    different = v128.or(different, v128.xor(v128.load(a + index), v128.load(b + index)));
  return !v128.any_true(different);
}

export function endsWith(literal: string): bool {
  return end >= at + literal.length && literalAt(end - literal.length, literal);
}

/** FNV-1a, as in `nameCode` on the other side. */
export const NO_NAME: u32 = 0x811c9dc5;

function hashed(hash: u32, byte: u32): u32 {
  return (hash ^ byte) * 0x01000193;
}

/** Adds a name to a hash of names. */
export function withName(hash: u32, name: string): u32 {
  let result = hash;
  for (let index = 0; index < name.length; index++) result = hashed(result, name.charCodeAt(index));
  return result;
}

/** Steps over a name and its closing quote, and adds it to a hash of names. */
export function name(hash: u32): u32 {
  const last = end;
  let result = hash;
  let next = at;
  for (; next < last && load<u8>(next) !== QUOTE; next++) result = hashed(result, load<u8>(next));
  at = next + 1;
  return result;
}

export function position(): usize {
  return at;
}

/** Steps over a string and its closing quote, if it has no escape. The line is known to be whole, so the string ends. */
export function plainText(): bool {
  for (let block = at; block < end; block += 16) {
    const bytes = v128.load(block);
    const bits = i8x16.bitmask(v128.or(i8x16.eq(bytes, sixteen(QUOTE)), i8x16.eq(bytes, sixteen(BACKSLASH))));
    if (bits === 0) continue;
    at = block + (ctz(bits) as usize) + 1;
    return load<u8>(at - 1) === QUOTE;
  }
  return false;
}

function digitAt(address: usize): u32 {
  return (load<u8>(address) as u32) - ZERO;
}

/** The whole number after `key`, or -1 if something else comes next. An LF ends it at the latest. */
export function integer(key: string): i64 {
  if (!skip(key)) return -1;
  const start = at;
  let next = start;
  let value: i64 = 0;
  for (; digitAt(next) < 10; next++) value = value * 10 + digitAt(next);
  at = next;
  return next === start || next - start > LONGEST_SAFE_INTEGER ? -1 : value;
}

/** The same for a number such as 11.5. Dividing two exact doubles rounds as JSON.parse does. */
export function decimal(key: string): f64 {
  const start = at + key.length;
  const whole = integer(key);
  const point = at;
  if (whole < 0 || load<u8>(point) !== 0x2e) return whole as f64;
  const fraction = integer(".");
  if (fraction < 0 || at - start > LONGEST_SAFE_INTEGER) return -1;
  let scale: i64 = 1;
  for (let digit = point + 1; digit < at; digit++) scale *= 10;
  return ((whole * scale + fraction) as f64) / (scale as f64);
}

function twoDigits(address: usize): i32 {
  return 10 * digitAt(address) + digitAt(address + 1);
}

/** Counts from the first of March, which puts the leap day at the end of the year. */
function daysSince1970(year: i32, month: i32, day: i32): i32 {
  const years = month <= 2 ? year - 1 : year;
  const dayOfYear = (153 * ((month + 9) % 12) + 2) / 5 + day - 1;
  return years * 365 + years / 4 - years / 100 + years / 400 + dayOfYear - 719_468;
}

/** Steps over a time of the form 2026-12-25T17:42:19.384Z and gives its milliseconds, or -1. */
export function time(): i64 {
  const start = at;
  if (start + 24 > end || load<u8>(start + 19) !== 0x2e || load<u8>(start + 23) !== 0x5a) return -1;
  const year = 100 * twoDigits(start) + twoDigits(start + 2);
  const month = twoDigits(start + 5);
  const day = twoDigits(start + 8);
  const seconds = 3600 * twoDigits(start + 11) + 60 * twoDigits(start + 14) + twoDigits(start + 17);
  if (year < 1970 || year > 2500 || month < 1 || month > 12 || day < 1 || day > 31 || (seconds as u32) >= 86_400)
    return -1;
  at = start + 24;
  const milliseconds = 10 * twoDigits(start + 20) + digitAt(start + 22);
  return ((daysSince1970(year, month, day) as i64) * 86_400 + seconds) * 1000 + milliseconds;
}
