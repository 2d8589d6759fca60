import type { Source } from "./source.ts";

/** Text from the conversation, or else where to find it again. The cache holds only the latter. */
export interface Quote {
  text: string | null;
  source: Source;
  /** Tells the text from the others on its line. */
  key: number;
}

/** Two bytes, which is too little to tell anything of the text. */
export function quoteKey(text: string): number {
  let key = 0;
  for (let at = 0; at < text.length; at++) key = (31 * key + text.charCodeAt(at)) & 0xffff;
  return key;
}

export const quoteOf = (text: string | null, source: Source | null, keepsText: boolean): Quote | null =>
  text === null || source === null ? null : { text: keepsText ? text : null, source, key: quoteKey(text) };
