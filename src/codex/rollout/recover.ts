// A crash, a full disk or two writers can leave a line that is not one record. This finds the whole records in it.
import type { Body } from "../../model/events.ts";
import { parseJson } from "../../support/json.ts";
import { plural } from "../../support/words.ts";
import { type JsonObject, parseObject } from "../json.ts";
import { isEnvelope } from "./decode.ts";

const RECORD_START = /\{\s*"(?:timestamp|ordinal|type|payload|record_type|id)"\s*:/g;

/** Each start that never closes costs a pass over the rest of the line. */
const MAX_UNCLOSED_STARTS = 64;

/** A whole record, and where it stands in its line. */
interface Found {
  record: JsonObject;
  start: number;
  end: number;
}

function closingIndex(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (inString && character === "\\") at++;
    else if (character === '"') inString = !inString;
    else if (!inString && character === "{") depth++;
    else if (!inString && character === "}" && --depth === 0) return at + 1;
  }
  return -1;
}

function recordsIn(text: string, offset: number): Found[] {
  const found: Found[] = [];
  let covered = 0;
  let unclosed = 0;
  for (const { index } of text.matchAll(RECORD_START)) {
    if (index < covered) continue;
    const end = closingIndex(text, index);
    if (end === -1 && ++unclosed > MAX_UNCLOSED_STARTS) break;
    const record = end === -1 ? null : parseObject(text.slice(index, end));
    // Behind a tear, an object without an envelope is a part of the torn record.
    if (!record || (!isEnvelope(record) && text.slice(covered, index).trim() !== "")) continue;
    found.push({ record, start: offset + index, end: offset + end });
    covered = end;
  }
  return found;
}

/** The whole records of a damaged line. No record reaches across NUL bytes, which stand for data that was lost. */
export function wholeRecords(line: string): Found[] {
  return [...line.matchAll(/[^\0]+/g)].flatMap((piece) => recordsIn(piece[0], piece.index));
}

function damageOf(line: string, bytes: number, found: Found[]): Body<"damage"> {
  const kept = plural(found.length, "whole record");
  const nuls = line.length - line.replace(/\0+/g, "").length;
  if (nuls > 0) return { kind: "damage", code: "nul-bytes", message: `${plural(nuls, "NUL byte")} and ${kept}` };
  const between = [...found, { start: line.length }].map(({ start }, i) => line.slice(found[i - 1]?.end, start));
  if (between.every((text) => text.trim() === ""))
    return { kind: "damage", code: "joined-records", message: `${kept} share one line` };
  const holds = found.length > 0 ? `holds part of a record beside ${kept}` : "holds no whole record";
  return { kind: "damage", code: "torn-line", message: `a line of ${plural(bytes, "byte")} ${holds}` };
}

/** Takes every whole record from a line that is not one JSON object, and says what was wrong with the line. */
export function recover(
  line: string,
  bytes = Buffer.byteLength(line),
): { records: JsonObject[]; damage: Body<"damage"> } {
  const { pastLimit } = parseJson(line);
  if (pastLimit) {
    const message = `the line is past the limit of ${pastLimit}, and was not read`;
    return { records: [], damage: { kind: "damage", code: "oversized-line", message } };
  }
  const found = wholeRecords(line);
  return { records: found.map(({ record }) => record), damage: damageOf(line, bytes, found) };
}
