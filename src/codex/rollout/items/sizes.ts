import { type Category, type ItemSize, LABEL_CHARACTERS, NO_CEILING } from "../../../model/history.ts";
import { guessTokens } from "./tokens.ts";

/** The role and delimiters around an item. */
const FRAMING_TOKENS = 5;
const MOST_FRAMING_TOKENS = 60;

/** Random text, such as base64, takes up to this many times the tokens that are guessed. */
const MOST_OVER_GUESS = 2.5;

function labelOf(text: string): string | null {
  const start = text.trimStart();
  // Joining makes a copy. A slice would keep the whole of a long text alive.
  return start === "" ? null : [start[0], start.slice(1, LABEL_CHARACTERS + 1)].join("");
}

export function guessedSize(
  category: Category,
  guess: number,
  bytes: number,
  label: string | null = null,
  name: string | null = null,
): ItemSize {
  const ceiling = Math.round(MOST_OVER_GUESS * guess) + MOST_FRAMING_TOKENS;
  return { category, weight: Math.round(guess) + FRAMING_TOKENS, ceiling, bytes, name, server: null, label };
}

/** `label` is the text whose start describes the item, and `name` our own word for it. */
export function textSize(category: Category, text: string, label = text, name: string | null = null): ItemSize {
  return guessedSize(category, guessTokens(text), Buffer.byteLength(text), labelOf(label), name);
}

/** Encrypted content is base64 around a fixed envelope. Its length sets no ceiling, because publishers strip it. */
export function encryptedSize(category: Category, characters: number, label: string): ItemSize {
  const weight = Math.round(Math.max(0, (3 * characters) / 4 - 650) / 4) + FRAMING_TOKENS;
  return { category, weight, ceiling: NO_CEILING, bytes: 0, name: null, server: null, label: labelOf(label) };
}

/** The length of an image's base64 says nothing about its tokens, so every image weighs what Codex assumes. */
export const IMAGE_SIZE: ItemSize = {
  category: "image",
  weight: 1844,
  ceiling: 20_000,
  bytes: 0,
  name: null,
  server: null,
  label: null,
};
