import type { EventBody, ReadOptions } from "../../../model/events.ts";
import { type Line, lineText } from "../../files/lines.ts";
import { asObject, type JsonObject, parseObject } from "../../json.ts";
import { decodeRecord } from "../decode.ts";
import { exitError } from "../tools/calls.ts";

/** Reads what is needed of a bulky record and passes over the rest. It asks for a full parse if in any doubt. */
export type Shortcut = (line: Line) => EventBody | "parse";

const bytesOf = ({ bytes, start, end }: Line): Buffer => bytes.subarray(start, end);

const HEAD_BYTES = 256;

const headOf = ({ bytes, start, end }: Line): string =>
  bytes.toString("latin1", start, Math.min(end, start + HEAD_BYTES));

function decoded(record: JsonObject | null, options: ReadOptions): EventBody | "parse" {
  return (record && decodeRecord(record, options)[0]) || "parse";
}

/** Parses a record only up to a bulky field, provided that what is needed of it does not stand behind that field. */
export function upTo(bulky: string, needed: string, neverAfter: readonly string[], options: ReadOptions): Shortcut {
  return (line) => {
    const bytes = bytesOf(line);
    const cut = bytes.indexOf(bulky);
    if (cut === -1 || neverAfter.some((key) => bytes.includes(key, cut))) return "parse";
    const record = parseObject(`${bytes.toString("utf8", 0, cut)}}}`);
    return needed in asObject(record?.payload) ? decoded(record, options) : "parse";
  };
}

const SUMMARY = ',"payload":{"message":"';
const RESPONSE_ID = 'compaction_response_id":"';
const TAIL_BYTES = 256 * 1024;

/** The largest lines of all: the replacement history between the two fields can hold every screenshot of the session. */
export const compacted: Shortcut = (line) => {
  const { bytes, start, end } = line;
  const [, summary] = headOf(line).split(SUMMARY);
  if (!summary) return "parse";
  const tail = bytes.subarray(Math.max(start, end - TAIL_BYTES), end);
  const id = tail.indexOf(RESPONSE_ID) + RESPONSE_ID.length;
  const responseId = id < RESPONSE_ID.length ? null : tail.toString("utf8", id, tail.indexOf('"', id));
  return { kind: "compacted", local: !summary.startsWith('"'), responseId, items: [] };
};

const BEFORE_SETTINGS = /^[^}]*?,"payload":\{(?:"\w*turn_id":"[\w-]*",)*/;

/** A turn's settings are long, and nearly always those of the turn before with another id. */
export function repeatedSettings(options: ReadOptions): Shortcut {
  let known: { settings: Buffer; event: EventBody | "parse" } | undefined;
  return (line) => {
    const { bytes, start, end } = line;
    const from = start + (BEFORE_SETTINGS.exec(headOf(line))?.[0].length ?? 0);
    if (known?.settings.compare(bytes, from, end) !== 0)
      known = {
        settings: Buffer.from(bytes.subarray(from, end)),
        event: decoded(parseObject(lineText(line)), options),
      };
    return known.event;
  };
}

const CALL_ID = /_end","call_id":"([\w-]+)"/;
const EXIT_CODE = Buffer.from(',"exit_code":');
const LONGEST_EXIT_CODE = "-2147483648".length;

/** The exit code stands among up to three copies of the command's output. */
export const commandEnded: Shortcut = (line) => {
  const bytes = bytesOf(line);
  const callId = CALL_ID.exec(headOf(line))?.[1];
  const code = bytes.indexOf(EXIT_CODE) + EXIT_CODE.length;
  if (!callId || code < EXIT_CODE.length) return "parse";
  const error = exitError(Number.parseInt(bytes.toString("latin1", code, code + LONGEST_EXIT_CODE), 10));
  return { kind: "tool-ended", callId, error };
};

const TEXT_RESULT = /,"call_id":"[\w-]+","output":"[^{]/;
const END_OF_PREAMBLE = Buffer.from("\\nOutput:");

/** How a command went stands in the lines that Codex puts before its output. */
export function resultPreamble(options: ReadOptions): Shortcut {
  return (line) => {
    const bytes = bytesOf(line);
    const cut = TEXT_RESULT.test(headOf(line)) ? bytes.indexOf(END_OF_PREAMBLE) : -1;
    return cut === -1 ? "parse" : decoded(parseObject(`${bytes.toString("utf8", 0, cut)}"}}`), options);
  };
}
