// Ready-made shortcuts for decoders. Each runs the decoder itself on less text, so that no rule is written twice.

import { lineText } from "../../../files/lines.ts";
import type { EventBody } from "../../../model/events.ts";
import { type JsonObject, parseObject } from "../../json.ts";
import type { Decode, Shortcut, Skimmed } from "../decoder.ts";
import { afterType, bodyMayBegin, type ScannedLine } from "./scanned.ts";

type DecodeRecord = (record: JsonObject) => EventBody | null;

function decodeText(text: string | null, decode: DecodeRecord): Skimmed {
  const record = text === null ? null : parseObject(text);
  return record ? decode(record) : "parse";
}

/** For a record whose type says all: `always(...constant(event))`. */
export const constant = (event: EventBody): [Decode, Shortcut] => [() => event, () => event];

interface Needs {
  /** The decoder reads no further than this into any text. A cut can take up to a few bytes more. */
  textBytes: number;
  /** It looks into no object or array deeper than this. The record itself is 1, and its payload 2. */
  depth?: number;
}

/** Parses the record with its long texts cut short, and its deep objects and arrays emptied. */
export const abridged =
  ({ textBytes, depth = 1000 }: Needs): Shortcut =>
  (_, decode) =>
  (line) =>
    decodeText(line.abridge(textBytes, depth), decode);

const HEAD_BYTES = 256;

const headOf = ({ bytes, start, end }: ScannedLine): string =>
  bytes.toString("latin1", start, Math.min(end, start + HEAD_BYTES));

/** For a payload that ends in a long text: if the line's start matches `head`, parses it with that text cut at `mark`. */
export function upTo(mark: string, head: RegExp): Shortcut {
  const markBytes = Buffer.from(mark);
  return (_, decode) => (line) => {
    const bytes = line.bytes.subarray(line.start, line.end);
    const cut = head.test(headOf(line)) ? bytes.indexOf(markBytes) : -1;
    return cut === -1 ? "parse" : decodeText(`${bytes.toString("utf8", 0, cut)}"}}`, decode);
  };
}

/**
 * For settings, which are long and nearly always those of the turn before. The decoder must not read the turn's id
 * or the line's time.
 */
export const repeated: Shortcut = (_, decode) => {
  let known: { settings: Buffer; event: Skimmed } | undefined;
  return (line) => {
    const { bytes, end } = line;
    const from = afterType(line);
    if (known?.settings.compare(bytes, from, end) !== 0)
      known = { settings: Buffer.from(bytes.subarray(from, end)), event: decodeText(lineText(line), decode) };
    return known.event;
  };
};

/** For a decoder that gives nothing unless the record's body, as `bodyAt` finds it, is a text that begins with `start`. */
export function onlyIfBodyBegins(start: string): Shortcut {
  const mayBegin = bodyMayBegin(start);
  return () => (line) => (mayBegin(line) ? "parse" : null);
}
