import type { Category, ItemSize } from "../../../model/history.ts";
import { excerpt } from "../../json.ts";

const LABEL_CHARACTERS = 100;

/** The role and delimiters around an item. */
const FRAMING_TOKENS = 5;
const MOST_FRAMING_TOKENS = 60;

const [SYMBOL, LOWER, UPPER, DIGIT, BLANK, OTHER] = [0, 1, 2, 3, 4, 5];
const LF = 0x0a;

const ASCII_CLASSES = Uint8Array.from({ length: 0x80 }, (_, code) => {
  const index = [/[a-z]/, /[A-Z]/, /\d/, /[ \t]/].findIndex((pattern) => pattern.test(String.fromCharCode(code)));
  return index === -1 ? SYMBOL : LOWER + index;
});

const classOf = (code: number): number => (code < 0x80 ? (ASCII_CLASSES[code] ?? OTHER) : OTHER);

function runTokens(kind: number, length: number, first: number, next: number): number {
  if (kind === DIGIT) return Math.ceil(length / 3);
  // One blank joins the word or symbol after it, but never a number. So does one symbol, most of the time.
  if (kind === BLANK) return (length > 1 ? 1 : 0) + (next === DIGIT ? 1 : 0);
  if (kind === OTHER) return 0.6 * length;
  if (kind !== SYMBOL) return Math.max(1, length / 7);
  const joinsWord = length === 1 && first !== LF && (next === LOWER || next === UPPER);
  return joinsWord ? 0.3 : Math.max(1, Math.sqrt(length) - 0.8);
}

/**
 * Tokens follow runs of letters, digits and symbols far more closely than they follow length. The guess only has to
 * weigh items against each other: their sum is recorded.
 */
export function guessTokens(text: string): number {
  let tokens = 0;
  let start = 0;
  let kind = classOf(text.charCodeAt(0));
  for (let at = 1; at <= text.length; at++) {
    const next = at < text.length ? classOf(text.charCodeAt(at)) : -1;
    if (next === kind) continue;
    // A capital and the small letters after it are one word.
    if (kind !== UPPER || next !== LOWER) {
      tokens += runTokens(kind, at - start, text.charCodeAt(start), next);
      start = at;
    }
    kind = next;
  }
  return tokens;
}

export const labelOf = (text: string): string | null => excerpt(text.trimStart(), LABEL_CHARACTERS) || null;

export function textSize(category: Category, text: string): ItemSize {
  const guess = guessTokens(text);
  return {
    category,
    weight: guess + FRAMING_TOKENS,
    ceiling: Math.min(2.5 * guess, Buffer.byteLength(text)) + MOST_FRAMING_TOKENS,
    name: null,
    label: labelOf(text),
  };
}

/** Encrypted content is base64 around a fixed envelope. Its length bounds nothing: publishers strip it. */
export function encryptedSize(category: Category, characters: number, label: string): ItemSize {
  const weight = Math.max(0, (3 * characters) / 4 - 650) / 4 + FRAMING_TOKENS;
  return { category, weight, ceiling: Number.POSITIVE_INFINITY, name: null, label: labelOf(label) };
}

/** The length of an image's base64 says nothing about its tokens, so every image weighs what Codex assumes. */
export const IMAGE_SIZE: ItemSize = { category: "image", weight: 1844, ceiling: 20_000, name: null, label: null };
