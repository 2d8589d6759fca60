import { createRequire } from "node:module";
import { stripVTControlCharacters, styleText } from "node:util";
import type { Calendar } from "../../analysis/sessions/calendar.ts";
import type { Source } from "../../model/source.ts";
import { grouped, shortId } from "../../support/words.ts";

export interface Screen {
  width: number;
  colour: boolean;
  /** The time zone in which times are shown. */
  calendar: Calendar;
}

export type Style = "bold" | "dim" | "red" | "yellow" | "green" | "cyan" | "magenta" | "blue";

export function paint({ colour }: Screen, style: Style | undefined, text: string): string {
  return colour && style && text !== "" ? styleText(style, text, { validateStream: false }) : text;
}

const PLAIN = /^[ -~]*$/;

/** Control characters, line separators, and the marks that reverse the direction of text. */
const UNPRINTABLE = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]+/gu;

/** Text from a file, made into one line that cannot steer a terminal. */
export function safe(text: string): string {
  return PLAIN.test(text) ? text : stripVTControlCharacters(text).replace(UNPRINTABLE, " ");
}

export const oneLine = (text: string): string => safe(text).replace(/\s+/g, " ").trim();

/** Characters that take one column each: Latin, Greek and Cyrillic letters, dashes, quotes, and what we draw with. */
const NARROW =
  /^[ -~\u00a0-\u00ac\u00ae-\u02ff\u0370-\u0482\u2010-\u2027\u2190-\u2193\u2212\u22ef\u2500-\u25fc\u2717]*$/;

let stringWidth: ((text: string) => number) | undefined;

/** How many columns a text takes. Loading string-width takes as long as a small report, so it waits until it is needed. */
export function widthOf(text: string): number {
  if (NARROW.test(text)) return text.length;
  const bare = stripVTControlCharacters(text);
  if (NARROW.test(bare)) return bare.length;
  stringWidth ??= (createRequire(import.meta.url)("string-width") as typeof import("string-width")).default;
  return stringWidth(bare);
}

export function truncate(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  let kept = text.slice(0, Math.max(0, width - 1));
  while (kept !== "" && (widthOf(kept) >= width || /[\ud800-\udbff]$/.test(kept))) kept = kept.slice(0, -1);
  return `${kept}…`;
}

/** Prose is hard to read in longer lines than these, however wide the terminal. */
const PROSE_WIDTH = 100;

/** A command in backticks counts as one word if it fits a line, so that it can be copied. */
const wordsOf = (text: string, room: number): string[] =>
  text
    .replace(/`[^`]*`/g, (code) => (code.length < room - 2 ? code.replaceAll(" ", "\0") : code))
    .split(" ")
    .map((word) => word.replaceAll("\0", " "));

/** Breaks a paragraph at blanks. `lead` begins the first line, and the other lines are indented as far. */
export function wrap(screen: Screen, text: string, lead = ""): string[] {
  const indent = widthOf(lead);
  const room = Math.max(20, Math.min(screen.width, PROSE_WIDTH) - indent);
  const lines: string[] = [];
  for (const word of wordsOf(safe(text), room)) {
    const last = lines.at(-1);
    if (last !== undefined && widthOf(last) + 1 + widthOf(word) <= room) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines.map((line, index) => (index === 0 ? lead : " ".repeat(indent)) + line);
}

/** Joins blocks of lines with a blank line between those that have any. */
export function paragraphs(...blocks: readonly (readonly string[])[]): string[] {
  return blocks.filter((block) => block.length > 0).flatMap((block, index) => (index === 0 ? block : ["", ...block]));
}

const EIGHTHS = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

export function bar(share: number, width: number): string {
  const eighths = share > 0 ? Math.max(1, Math.round(Math.min(1, share) * width * 8)) : 0;
  return "█".repeat(eighths >> 3) + EIGHTHS[eighths % 8];
}

export const place = ({ file, line }: Source): string => `${safe(file)}:${line}`;

/** As `inspect show` takes it. */
export const shortPlace = (threadId: string, { line }: Source): string => `${safe(shortId(threadId))}:${line}`;

/** "lines 12, 16, 20 and 35 more" */
export function lineList(sources: readonly Source[], most: number): string {
  const lines = [...new Set(sources.map(({ line }) => line))];
  const more = lines.length > most ? ` and ${grouped(lines.length - most)} more` : "";
  return `${lines.length === 1 ? "line" : "lines"} ${lines.slice(0, most).join(", ")}${more}`;
}
