// The fast path's ways to read a call and its result.
import { Detail, type EventBody } from "../../../model/events.ts";
import type { ScannedLine, Shortcut } from "../decoder.ts";
import { callsOneOf } from "../fast/scanned.ts";
import { upTo } from "../fast/shortcuts.ts";
import { ESCALATED, NOTABLE_TOOLS } from "./call.ts";
import { bareResult, END_OF_PREAMBLE, LONGEST_SPAWN_RESULT } from "./result.ts";

const callsNotableTool = callsOneOf(NOTABLE_TOOLS);
const ESCALATED_BYTES = Buffer.from(ESCALATED);

/** Whether the line of a `function_call` may be one that is read below `Detail.tools`. */
export const mayBeNotableCall = (line: ScannedLine): boolean =>
  callsNotableTool(line) || line.bytes.subarray(line.start, line.end).includes(ESCALATED_BYTES);

/** A result in JSON, and a script's, have something to say after the preamble. */
const preambleOnly = upTo(JSON.stringify(END_OF_PREAMBLE).slice(1, -1), /,"call_id":"[\w-]+","output":"(?!\{|Script )/);

const HEAD_BYTES = 320;
const ID_AND_START = /,"call_id":"([\w-]+)","output":(..)/;

/** Escapes can make a text take six times its length in a line, but a spawn's result holds only ids and a name. */
const LONGEST_SPAWN_LINE = 2 * LONGEST_SPAWN_RESULT;

/** `plain` is the event of a result of which nothing more is known. */
export const resultShortcut =
  (plain: EventBody): Shortcut =>
  (options, decode) => {
    const { detail, content } = options;
    if (detail < Detail.turns) return plain;
    if (detail > Detail.turns) return detail === Detail.tools && !content ? preambleOnly(options, decode) : "parse";
    return ({ bytes, start, end }) => {
      const head = ID_AND_START.exec(bytes.toString("latin1", start, Math.min(end, start + HEAD_BYTES)));
      if (!head?.[1] || (head[2] === '"{' && end - start <= LONGEST_SPAWN_LINE)) return "parse";
      return { kind: "item", role: "result", detail: { sizes: [], result: bareResult(head[1]) } };
    };
  };
