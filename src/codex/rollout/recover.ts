import type { Body } from "../../model/events.ts";
import { plural } from "../../support/words.ts";
import { type JsonObject, parseObject } from "../json.ts";
import { isEnvelope } from "./decode.ts";

const RECORD_START = /\{\s*"(?:timestamp|ordinal|type|payload|record_type|id)"\s*:/g;

/** Each start that never closes costs a pass over the rest of the line. */
const MAX_UNCLOSED_STARTS = 64;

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

function salvage(text: string): { records: JsonObject[]; lostCharacters: number } {
  const records: JsonObject[] = [];
  let lostCharacters = 0;
  let covered = 0;
  let unclosed = 0;
  for (const { index } of text.matchAll(RECORD_START)) {
    if (index < covered) continue;
    const end = closingIndex(text, index);
    if (end === -1 && ++unclosed > MAX_UNCLOSED_STARTS) break;
    const record = end === -1 ? null : parseObject(text.slice(index, end));
    const lost = text.slice(covered, index).trim().length;
    // Behind a tear, an object without an envelope is a part of the torn record.
    if (!record || (lost > 0 && !isEnvelope(record))) continue;
    records.push(record);
    lostCharacters += lost;
    covered = end;
  }
  return { records, lostCharacters: lostCharacters + text.slice(covered).trim().length };
}

/** Takes every whole record from a line that is not one JSON object, and says what was wrong with the line. */
export function recover(line: string): { records: JsonObject[]; damage: Body<"damage"> } {
  const pieces = line.split(/\0+/);
  const salvaged = pieces.map(salvage);
  const records = salvaged.flatMap((piece) => piece.records);
  const kept = plural(records.length, "whole record");
  if (pieces.length > 1) {
    const nuls = line.length - pieces.join("").length;
    return {
      records,
      damage: { kind: "damage", code: "nul-bytes", message: `${plural(nuls, "NUL byte")} and ${kept}` },
    };
  }
  const lost = salvaged[0]?.lostCharacters ?? 0;
  if (lost === 0)
    return { records, damage: { kind: "damage", code: "joined-records", message: `${kept} share one line` } };
  const message = `${plural(lost, "character")} form no whole record${records.length > 0 ? `, beside ${kept}` : ""}`;
  return { records, damage: { kind: "damage", code: "torn-line", message } };
}
