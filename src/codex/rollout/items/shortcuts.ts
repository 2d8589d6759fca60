// The fast path for items. Unless they are sized, most lines need to say no more than what kind of item they are.
import { isUtf8 } from "node:buffer";
import type { Item, ItemRole } from "../../../model/item-events.ts";
import { readsCalls } from "../../../model/needs.ts";
import { applied, type Shortcut, type Skimmed } from "../decoder.ts";
import { afterType, bodyAt, bodyMayBegin, callsOneOf, isAnswer, type ScannedLine, standsAt } from "../fast/scanned.ts";
import { abridged, upTo } from "../fast/shortcuts.ts";
import { AGENT_TOOLS, WAITING_TOOLS } from "../tools/call.ts";
import { END_OF_PREAMBLE, SPAWN_CHARACTERS } from "../tools/result.ts";
import { NEW_WINDOW_TAG } from "./compacted.ts";
import { fingerprintOfBytes } from "./fingerprint.ts";
import { bytesOfJsonText, guessTokensInJson } from "./json-tokens.ts";
import { SENDER_STARTS, SHELL_COMMAND_START } from "./messages.ts";
import { guessedSize } from "./sizes.ts";

const plain = (role: ItemRole): Item => ({ kind: "item", role, detail: null });

/** The texts are long enough for a response's id, and for the tag that a part of the history begins with. */
const withoutHistory = abridged({ textBytes: 256, depth: 2 });
const withHistory = abridged({ textBytes: 256, depth: 6 });

/** Unless it is sized, the history that a compaction installs is read only to tell whether it opens a new window. */
export const compactedShortcut: Shortcut = (options, decode) => {
  if (options.needs.includes("items")) return "parse";
  const [shallow, deep] = [withoutHistory(options, decode), withHistory(options, decode)];
  return (line) => applied(line.bytes.subarray(line.start, line.end).includes(NEW_WINDOW_TAG) ? deep : shallow, line);
};

const promptTests = [SHELL_COMMAND_START, ...SENDER_STARTS.map(([start]) => start)].map(bodyMayBegin);

export const messageShortcut: Shortcut = ({ needs, content }) => {
  if (needs.includes("items")) return "parse";
  const [input, answer] = [plain("input"), content ? ("parse" as const) : plain("answer")];
  // Any part of a message can be the one that says who approves calls.
  const isRead = needs.includes("calls")
    ? () => true
    : (line: ScannedLine) => promptTests.some((mayBegin) => mayBegin(line));
  return (line) => (isAnswer(line) ? answer : isRead(line) ? "parse" : input);
};

const QUOTE = 0x22;
const mayReachAgent = callsOneOf(AGENT_TOOLS);
const mayWait = callsOneOf(WAITING_TOOLS);

function fingerprinted(line: ScannedLine): Skimmed {
  const at = bodyAt(line);
  if (at === -1 || line.bytes[at] !== QUOTE || mayWait(line)) return "parse";
  const fingerprint = fingerprintOfBytes(line.bytes, at + 1, line.end);
  return fingerprint === null ? "parse" : { kind: "item", role: "call", detail: null, fingerprint };
}

const callShortcut =
  (type: string): Shortcut =>
  ({ needs }) => {
    if (readsCalls(needs)) return "parse";
    const rule = needs.includes("history") ? fingerprinted : plain("call");
    if (type === "function_call") return (line) => (mayReachAgent(line) ? "parse" : applied(rule, line));
    return type === "custom_tool_call" ? rule : "parse";
  };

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

const OUTPUT_KEY = Buffer.from(',"output":"');

/** A shorter line is parsed in less time than it takes to avoid that. */
const SHORTEST_LINE = 600;

/** A longer one is parsed because its guess would not fit in 32 bits. */
const LONGEST_LINE = 4_000_000;

/** The table for undecoded text takes some milliseconds to build, which the first lines of a file do not win back. */
const FIRST_LINE = 200;

/** Tool outputs are most of a rollout's text. This parses one only to the end of Codex's preamble, and sizes its bytes where they lie. */
const sizedInPlace: Shortcut = (options, decode) => {
  const preamble = preambleOnly(options, decode);
  return (line) => {
    const { bytes, start, end } = line;
    if (line.number < FIRST_LINE || end - start < SHORTEST_LINE || end - start > LONGEST_LINE) return "parse";
    const event = applied(preamble, line);
    if (event === "parse" || event?.kind !== "item" || !event.detail || !isUtf8(bytes.subarray(start, end)))
      return "parse";
    const from = bytes.indexOf(OUTPUT_KEY, afterType(line)) + OUTPUT_KEY.length;
    const guess = guessTokensInJson(bytes, from, end);
    if (guess === null) return "parse";
    event.detail.sizes = [guessedSize("tool-output", guess, bytesOfJsonText(bytes, from))];
    return event;
  };
};

const resultShortcut: Shortcut = (options, decode) => {
  const { needs, content } = options;
  const event = plain("result");
  if (!readsCalls(needs)) return (line) => (mayBeSpawnResult(line) ? "parse" : event);
  if (content) return "parse";
  return (needs.includes("items") ? sizedInPlace : preambleOnly)(options, decode);
};

const CALL_ID_KEY = Buffer.from('"call_id":"');

/** An output without a call is a prompt. */
function mayLackCall(line: ScannedLine): boolean {
  for (let at = afterType(line), end = bodyAt(line); at < end; at++) if (standsAt(line, at, CALL_ID_KEY)) return false;
  return true;
}

const outputShortcut: Shortcut = (options, decode) => {
  const rule = resultShortcut(options, decode);
  return (line) => (mayLackCall(line) ? "parse" : applied(rule, line));
};

export function itemShortcut(type: string, role: ItemRole): Shortcut | null {
  if (type === "agent_message") return null;
  if (type === "function_call_output") return outputShortcut;
  if (role === "result") return resultShortcut;
  if (role === "call") return callShortcut(type);
  return ({ needs }) => (needs.includes("items") ? "parse" : plain(role));
}
