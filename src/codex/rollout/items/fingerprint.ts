// Polls repeat a call, though often with another timeout or session id. So a call's fingerprint is a hash (FNV-1a) of
// the letters and digits in its arguments, without the numbers that follow a word such as `timeout_ms`.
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
const FNV_PRIME = 0x01000193;
const [QUOTE, BACKSLASH, LOWER_U, LAST_ASCII] = [0x22, 0x5c, 0x75, 0x7f];

// What a byte is to the fingerprint. The first two also serve as masks.
const IGNORED = 0;
const LETTER = -1;
const DIGIT = 1;
const SYNTAX = 2;

const KINDS = Int8Array.from({ length: 256 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (code === QUOTE || code === BACKSLASH || code > LAST_ASCII) return SYNTAX;
  return /[a-z]/i.test(character) ? LETTER : /\d/.test(character) ? DIGIT : IGNORED;
});

/** A word is known by its ending: the last five letters, in five bits each. */
const withLetter = (ending: number, code: number): number => ((ending << 5) | (code & 31)) & 0x1ffffff;

const endingOf = (word: string): number => Buffer.from(word.replaceAll("_", "")).reduce(withLetter, 0);

const FREE_ENDINGS = new Set(BEFORE_A_FREE_NUMBER.map(endingOf));

/** A small integer that is never `NO_FINGERPRINT`. */
const finished = (hash: number): number => (hash & 0x3fffffff) | 1;

/** Takes the bytes of a JSON string that has not been decoded. `from` is the place just after its opening quote. Gives null if it meets more than ASCII. */
export function fingerprintOfBytes(bytes: Uint8Array, from: number, end: number): number | null {
  let hash = FNV_BASIS | 0;
  for (let at = from, letters = 0, ending = 0; at < end; at++) {
    const code = bytes[at] as number;
    const kind = KINDS[code] as number;
    if (kind <= IGNORED) {
      // Letters and punctuation alternate at random, so a branch between them would be mispredicted all the time.
      hash ^= (hash ^ Math.imul(hash ^ code, FNV_PRIME)) & kind;
      ending ^= (ending ^ withLetter(ending, code)) & kind;
      letters -= kind;
      if (letters > MOST_LETTERS) return NO_FINGERPRINT;
    } else if (kind === DIGIT) {
      if (!FREE_ENDINGS.has(ending)) hash = Math.imul(hash ^ code, FNV_PRIME);
    } else if (code === QUOTE) {
      break;
    } else if (code !== BACKSLASH || bytes[++at] === LOWER_U) {
      return null;
    }
  }
  return finished(hash);
}

/** The same for a text that has been decoded. */
export function fingerprintOf(text: string): number {
  let hash = FNV_BASIS | 0;
  for (let at = 0, letters = 0, ending = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const kind = code > LAST_ASCII ? LETTER : KINDS[code];
    if (kind === LETTER) {
      if (++letters > MOST_LETTERS) return NO_FINGERPRINT;
      ending = withLetter(ending, code);
    } else if (kind !== DIGIT || FREE_ENDINGS.has(ending)) {
      continue;
    }
    hash = Math.imul(hash ^ code, FNV_PRIME);
  }
  return finished(hash);
}
