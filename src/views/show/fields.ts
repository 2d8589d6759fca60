import { parseJson } from "../../support/json.ts";
import { grouped, plural } from "../../support/words.ts";
import { paint, type Screen, safe, truncate, widthOf } from "../kit/text.ts";

/** How much of a long value is shown. */
export interface Room {
  characters: number;
  lines: number;
  entries: number;
  /** For a whole record. Its innermost fields are put on one line each until it fits. */
  rows: number;
}

const INDENT = "  ";

/** With all the room there is, JSON that is nested deeper than this is printed as text. */
const MOST_LEVELS = 16;

/** Breaks a line at blanks where it can, and keeps its own spacing: it may be code or a table. */
function* folded(line: string, width: number): Generator<string> {
  let at = 0;
  do {
    let piece = line.slice(at, at + width);
    while (widthOf(piece) > width || (piece.length > 1 && /[\ud800-\udbff]$/.test(piece))) piece = piece.slice(0, -1);
    const blank = piece.lastIndexOf(" ") + 1;
    if (at + piece.length < line.length && blank > width / 2) piece = piece.slice(0, blank);
    yield piece.trimEnd();
    at += piece.length;
  } while (at < line.length);
}

export function* textLines(screen: Screen, text: string, indent: string, room: Room): Generator<string> {
  const shown = text.slice(0, room.characters).split("\n").slice(0, room.lines).join("\n");
  const width = Math.max(8, screen.width - indent.length);
  for (const line of shown.trimEnd().split(/\r?\n/)) {
    for (const piece of folded(safe(line.replaceAll("\t", INDENT)), width)) yield (indent + piece).trimEnd();
  }
  const left = text.trimEnd().length - shown.length;
  if (left > 0) yield indent + paint(screen, "dim", `… ${plural(left, "more character")}`);
}

/** A tool's arguments and some results are JSON inside a string. */
const unwrapped = (value: unknown): unknown =>
  typeof value === "string" && value.startsWith("{") ? (parseJson(value).value ?? value) : value;

const hasEntries = (value: unknown): value is object =>
  typeof value === "object" && value !== null && Object.keys(value).length > 0;

function* nestedLines(screen: Screen, fields: object, indent: string, room: Room, levels: number): Generator<string> {
  const isList = Array.isArray(fields);
  const entries = Object.entries(fields);
  const shown = isList ? entries.slice(0, room.entries) : entries;
  for (const [key, raw] of shown) {
    const value = unwrapped(raw);
    const name = isList ? `[${key}]` : `${safe(key)}:`;
    const lead = indent + paint(screen, "cyan", name);
    if (hasEntries(value) && levels > 1) {
      yield lead;
      yield* nestedLines(screen, value, indent + INDENT, room, levels - 1);
      continue;
    }
    const text = typeof value === "string" && value !== "" ? value : JSON.stringify(value);
    const space = screen.width - indent.length - widthOf(name) - 1;
    if (text.length <= space && safe(text) === text && widthOf(text) <= space) yield `${lead} ${text}`;
    else if (hasEntries(value) && Number.isFinite(room.rows))
      yield `${lead} ${truncate(safe(text.slice(0, space + 1)), space)}`;
    else yield* [lead, ...textLines(screen, text, indent + INDENT, room)];
  }
  if (shown.length < entries.length)
    yield indent + paint(screen, "dim", `… ${grouped(entries.length - shown.length)} more in this list`);
}

/** A record's fields, one to a line, with what is inside a field indented below it. */
export function fieldLines(screen: Screen, fields: object, room: Room): string[] {
  for (let levels = MOST_LEVELS; ; levels--) {
    const lines = [...nestedLines(screen, fields, INDENT, room, levels)];
    if (lines.length <= room.rows || levels === 1) return lines;
  }
}
