// The fast path's ways to read a call and its result.
import { Detail, type EventBody } from "../../../model/events.ts";
import { LONG_GAP_MS } from "../../../model/tool-events.ts";
import { applied, type ScannedLine, type Shortcut } from "../decoder.ts";
import { bodyAt, bodyMayBegin, callsOneOf, standsAt, timeOf } from "../fast/scanned.ts";
import { upTo } from "../fast/shortcuts.ts";
import { NOTABLE_TOOLS, POLL_TOOL, SPAWN_TOOL } from "./call.ts";
import { END_OF_PREAMBLE, SPAWN_CHARACTERS } from "./result.ts";

/** Whether the line of a `function_call` may be one that is read below `Detail.tools`. */
export const mayBeNotableCall = callsOneOf(NOTABLE_TOOLS);
export const callsSpawnTool = callsOneOf([SPAWN_TOOL]);

/**
 * The time of the latest `function_call` or result that came through here. It only decides whether a line is parsed: where it is
 * too old, or is another file's, a result is parsed that need not have been, and the ledger passes over it.
 */
let latestAt = 0;

export const POLL: EventBody = { kind: "poll" };

const mayBePoll = callsOneOf([POLL_TOOL]);

/** A call whose name the scanner could not read may be notable, and so is parsed whatever this says. */
export const pollShortcut: Shortcut = ({ detail }) =>
  detail === Detail.turns
    ? (line) => {
        latestAt = timeOf(line) ?? 0;
        return mayBePoll(line) ? POLL : null;
      }
    : null;

/** A result in JSON, and a script's, have something to say after the preamble. */
const preambleOnly = upTo(JSON.stringify(END_OF_PREAMBLE).slice(1, -1), /,"call_id":"[\w-]+","output":"(?!\{|Script )/);

/** How every result of the older shell tool begins. */
const SHELL_RESULT = Buffer.from(String.raw`"{\"output\"`);
const mayBeJson = bodyMayBegin("{");

function mayBeSpawnResult(line: ScannedLine): boolean {
  if (!mayBeJson(line)) return false;
  const { bytes, end } = line;
  const quote = bodyAt(line);
  if (quote === -1) return true;
  if (standsAt(line, quote, SHELL_RESULT)) return false;
  // An escape takes up to six bytes for one character.
  return /agent_id|task_name/.test(bytes.toString("latin1", quote, Math.min(end, quote + 6 * SPAWN_CHARACTERS)));
}

const SCRIPT_RESULTS = ['"Script ', '[{"type":"input_text","text":"Script '].map((start) => Buffer.from(start));

/** A script never waits before it starts, so a late result of one shows nothing. */
const isOfScript = (line: ScannedLine): boolean =>
  bodyAt(line) !== -1 && SCRIPT_RESULTS.some((start) => standsAt(line, bodyAt(line), start));

/** `plain` is the event of a result of which nothing more is known. */
export const resultShortcut =
  (plain: EventBody): Shortcut =>
  (options, decode) => {
    const { detail, content } = options;
    if (detail < Detail.turns) return (line) => (mayBeSpawnResult(line) ? "parse" : plain);
    const read = detail <= Detail.tools && !content ? preambleOnly(options, decode) : "parse";
    if (detail > Detail.turns) return read;
    return (line) => {
      const at = timeOf(line) ?? 0;
      const isLate = Math.abs(at - latestAt) >= LONG_GAP_MS;
      latestAt = at;
      return (isLate && !isOfScript(line)) || mayBeSpawnResult(line) ? applied(read, line) : plain;
    };
  };
