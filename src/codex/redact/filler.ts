import { createHash } from "node:crypto";
import { NO_FINGERPRINT } from "../../model/item-events.ts";
import { entryOf } from "../../support/collections.ts";
import { fingerprintOf } from "../rollout/items/fingerprint.ts";
import { guessTokens } from "../rollout/items/tokens.ts";

/** Sixteen letters that spell none of the words which stay. */
const LETTERS = "xzqjkvwbdfglmnpr";
const BLANK_LETTER = "x";

/** `guessTokens` takes a word up to this long for one token. */
const LONGEST_WORD = 7;

/** A whole number of this many digits is exact in JavaScript. */
const EXACT_DIGITS = 15;

/** Every character that takes more than one byte in a JSON string. */
const WIDE = /[^ !#-[\]-\x7f]/gu;

/** In the order in which they are written, each with the characters that take as many bytes in JSON. */
const STAND_INS: [string, RegExp][] = [
  ["\\", /["\\]/],
  ["\n", /[\b\t\n\f\r]/],
  ["\x01", /[^ -\u{10ffff}]|\p{Surrogate}/u],
  ["·", /[\x80-\u07ff]/u],
  ["…", /[\u0800-\uffff]/u],
  ["𝑥", /./su],
];

/** One stand-in for each of the characters, sorted, so that nothing shows where in the text they stood. */
function standIns(characters: Iterable<RegExpMatchArray>): string {
  const counts = new Map<string, number>();
  for (const [character] of characters) counts.set(character, (counts.get(character) ?? 0) + 1);
  const sorted = STAND_INS.map(() => "");
  for (const [character, count] of counts) {
    const index = STAND_INS.findIndex(([, like]) => like.test(character));
    sorted[index] += STAND_INS[index]?.[0].repeat(count) ?? "";
  }
  return sorted.join("");
}

/** Words that fill `length` characters and come to about `tokens` tokens, with so many letters if that is given. */
function words(length: number, tokens: number, given?: number): string {
  if (length === 0 || given === 0) return "0".repeat(length);
  const most = given === undefined ? Math.ceil(length / 2) : Math.min(given, length - given + 1);
  const count = Math.max(1, Math.min(Math.round(tokens), most));
  const letters = given ?? Math.min(length - count + 1, count === 1 ? length : count * LONGEST_WORD);
  const [size, longer] = [Math.floor(letters / count), letters % count];
  const word = BLANK_LETTER.repeat(size);
  const rest = ` ${word}${BLANK_LETTER}`.repeat(longer) + ` ${word}`.repeat(count - 1 - longer);
  // A digit between two words is a token, and a blank is none.
  const dense = Math.max(0, Math.round(tokens) - count) * (size + 1);
  const padding = " ".repeat(length - word.length - rest.length);
  return word + padding + rest.slice(0, dense).replaceAll(" ", "0") + rest.slice(dense);
}

/** Writes a number into the first letters of blank filler, in base 16 and from its last digit. */
function spelled(number: number, blank: string): string {
  let filler = blank;
  let at = 0;
  for (let rest = number; rest > 0; rest = Math.floor(rest / LETTERS.length)) {
    at = filler.indexOf(BLANK_LETTER, at) + 1;
    if (at === 0) break;
    filler = filler.slice(0, at - 1) + LETTERS[rest % LETTERS.length] + filler.slice(at);
  }
  return filler;
}

/**
 * Makes filler with as many characters, and as many bytes in JSON, as the text that it replaces. Texts of one length
 * are numbered as they are met, and the filler spells that number. So equal texts get equal filler, and the filler
 * is no function of the text that a guess could be checked against.
 */
export class Filler {
  private readonly met = new Map<number, Map<string, number>>();

  /** One word, for a name, a path or a blob. */
  name(text: string): string {
    const wide = standIns(text.matchAll(WIDE));
    return spelled(this.numberOf(text), BLANK_LETTER.repeat(text.length - wide.length)) + wide;
  }

  /** Words that weigh about as many tokens as the text, so that `inspect context` shares out the input alike. */
  prose(text: string): string {
    return this.weighed(text, this.numberOf(text));
  }

  /**
   * As `prose`, for a part of a tool call. Two calls that count as one poll, though their timeouts differ, get the same
   * letters and no digits, and so count as one poll in the copy too.
   */
  code(text: string, call = text): string {
    const letters = text.replace(/[^a-z]+/gi, "").length;
    const fingerprint = fingerprintOf(call);
    const number = this.numberOf(fingerprint === NO_FINGERPRINT ? call : String(fingerprint), letters);
    return this.weighed(text, number, letters).replaceAll("0", ".");
  }

  /** One JSON string in place of an object or an array, with as many bytes. An outline says much: three visits, all true. */
  outline(json: string): string {
    if (json.length === "[]".length) return json;
    return JSON.stringify(this.prose(json.slice(1, -1).replace(/["\\\t\r\n]/g, "'")));
  }

  /** A whole number with as many digits as the text has characters. */
  digits(text: string): string {
    // Numbers are counted apart from words, so that even those of one digit get a stand-in each.
    const number = this.numberOf(text, -text.length);
    const least = text.length > 1 ? 10 ** (Math.min(text.length, EXACT_DIGITS) - 1) : 0;
    return String(least + (number % (9 * least || 10))).padEnd(text.length, "0");
  }

  /** For what is not inside a JSON string, where a line break would end the line. */
  static raw(text: string): string {
    const wide = standIns(text.matchAll(/[^\0-\x7f]/gu));
    return BLANK_LETTER.repeat(text.length - wide.length) + wide;
  }

  private weighed(text: string, number: number, letters?: number): string {
    const wide = standIns(text.matchAll(WIDE));
    const blank = words(text.length - wide.length, guessTokens(text) - guessTokens(wide), letters);
    return spelled(number, blank) + wide;
  }

  private numberOf(text: string, group = text.length): number {
    const numbers = entryOf(this.met, group, () => new Map<string, number>());
    // The digest only spares keeping every text in memory. It is never written.
    return entryOf(numbers, createHash("sha256").update(text).digest("base64"), () => numbers.size);
  }
}
