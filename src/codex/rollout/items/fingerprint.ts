// Polls repeat a call, though often with another timeout or session id. So a call's fingerprint is a hash (FNV-1a) of
// the ASCII letters and digits in its arguments, without the numbers that follow a word such as `timeout_ms`.
import { NO_FINGERPRINT } from "../../../model/item-events.ts";

/** A poll is short. A call with more letters than this is a patch or a script, and is not read to its end. */
const MOST_LETTERS = 300;

const BEFORE_A_FREE_NUMBER = [
  "yield_time_ms",
  "timeout_ms",
  "duration_ms",
  "timeout",
  "sleep",
  "seconds",
  "tokens",
  "session_id",
  "cell_id",
];

const FNV_BASIS = 0x811c9dc5;
const [QUOTE, ZERO, NINE, BACKSLASH, LOWER_A, LOWER_U, LOWER_Z] = [0x22, 0x30, 0x39, 0x5c, 0x61, 0x75, 0x7a];

const isLetter = (code: number): boolean => (code | 0x20) >= LOWER_A && (code | 0x20) <= LOWER_Z;
const mixed = (hash: number, code: number): number => Math.imul(hash ^ code, 0x01000193);

/** A word is known by its ending: the last five letters, in five bits each. */
const withLetter = (ending: number, code: number): number => ((ending << 5) | (code & 31)) & 0x1ffffff;

const endingOf = (word: string): number => Buffer.from(word).filter(isLetter).reduce(withLetter, 0);

const FREE_ENDINGS = new Set(BEFORE_A_FREE_NUMBER.map(endingOf));

const isCountedDigit = (code: number, ending: number): boolean =>
  code >= ZERO && code <= NINE && !FREE_ENDINGS.has(ending);

/** A small integer that is never `NO_FINGERPRINT`. */
const finished = (hash: number): number => (hash & 0x3fffffff) | 1;

export function fingerprintOf(text: string): number {
  let hash = FNV_BASIS;
  for (let at = 0, letters = 0, ending = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (isLetter(code)) {
      if (++letters > MOST_LETTERS) return NO_FINGERPRINT;
      ending = withLetter(ending, code);
    } else if (!isCountedDigit(code, ending)) {
      continue;
    }
    hash = mixed(hash, code);
  }
  return finished(hash);
}

/** The same for a JSON string that has not been decoded. `from` is the place just after its opening quote. */
export function fingerprintOfBytes(bytes: Uint8Array, from: number, end: number): number {
  let hash = FNV_BASIS;
  for (let at = from, letters = 0, ending = 0; at < end && bytes[at] !== QUOTE; at++) {
    const code = bytes[at] as number;
    if (isLetter(code)) {
      if (++letters > MOST_LETTERS) return NO_FINGERPRINT;
      ending = withLetter(ending, code);
    } else if (!isCountedDigit(code, ending)) {
      if (code === BACKSLASH) at += bytes[at + 1] === LOWER_U ? "u0000".length : 1;
      continue;
    }
    hash = mixed(hash, code);
  }
  return finished(hash);
}
