// Polls repeat a call with other numbers: another timeout, another session id. So a call's fingerprint is a hash
// (FNV-1a) of the ASCII letters in its arguments and of nothing else.
import { NO_FINGERPRINT } from "../../../model/item-events.ts";

/** A poll is short. A call with more letters than this is a patch or a script, and is not read to its end. */
const MOST_LETTERS = 300;

const FNV_BASIS = 0x811c9dc5;
const [QUOTE, BACKSLASH, LOWER_A, LOWER_U, LOWER_Z] = [0x22, 0x5c, 0x61, 0x75, 0x7a];

const isLetter = (code: number): boolean => (code | 0x20) >= LOWER_A && (code | 0x20) <= LOWER_Z;
const mixed = (hash: number, code: number): number => Math.imul(hash ^ code, 0x01000193);

/** A small integer that is never `NO_FINGERPRINT`. */
const finished = (hash: number): number => (hash & 0x3fffffff) | 1;

export function fingerprintOf(text: string): number {
  let hash = FNV_BASIS;
  for (let at = 0, letters = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (!isLetter(code)) continue;
    if (++letters > MOST_LETTERS) return NO_FINGERPRINT;
    hash = mixed(hash, code);
  }
  return finished(hash);
}

/** The same for a JSON string that has not been decoded. `from` is the place just after its opening quote. */
export function fingerprintOfBytes(bytes: Uint8Array, from: number, end: number): number {
  let hash = FNV_BASIS;
  for (let at = from, letters = 0; at < end; at++) {
    const code = bytes[at] ?? QUOTE;
    if (isLetter(code)) {
      if (++letters > MOST_LETTERS) return NO_FINGERPRINT;
      hash = mixed(hash, code);
    } else if (code === BACKSLASH) {
      at += bytes[at + 1] === LOWER_U ? "u0000".length : 1;
    } else if (code === QUOTE) {
      break;
    }
  }
  return finished(hash);
}
