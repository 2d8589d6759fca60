// The fast path for items. Below `Detail.items`, most lines need to say no more than what kind of item they are.
import { Detail } from "../../../model/events.ts";
import type { Item, ItemRole } from "../../../model/item-events.ts";
import { applied, type Rule, type ScannedLine, type Shortcut, type Skimmed } from "../decoder.ts";
import { scannedCompaction } from "../fast/fields.ts";
import { afterType, bodyAt, bodyMayBegin, isAnswer, standsAt } from "../fast/scanned.ts";
import { callsSpawnTool, mayBeNotableCall } from "../tools/shortcuts.ts";
import { fingerprintOfBytes } from "./fingerprint.ts";
import { SENDER_STARTS, SHELL_COMMAND_START } from "./messages.ts";
import { outputShortcut } from "./output-shortcut.ts";

const plain = (role: ItemRole): Item => ({ kind: "item", role, detail: null });

export const compactedShortcut: Shortcut = (options, decode) =>
  options.detail >= Detail.items ? "parse" : scannedCompaction(options, decode);

const QUOTE = 0x22;

function fingerprinted(line: ScannedLine): Skimmed {
  const at = bodyAt(line);
  if (at === -1 || line.bytes[at] !== QUOTE) return "parse";
  return { kind: "item", role: "call", detail: null, fingerprint: fingerprintOfBytes(line.bytes, at + 1, line.end) };
}

/** `Detail.turns` needs the fingerprint of every call, and in full those that reach a subagent or wait for a person. */
function ruleForTurns(type: string, event: Item): Rule {
  switch (type) {
    case "function_call":
      return (line) => (mayBeNotableCall(line) ? "parse" : fingerprinted(line));
    case "custom_tool_call":
      return fingerprinted;
    default:
      return event.role === "call" ? "parse" : event;
  }
}

const CALL_ID_KEY = Buffer.from('"call_id":"');

/** An output without a call is a prompt. */
function mayLackCall(line: ScannedLine): boolean {
  for (let at = afterType(line), end = bodyAt(line); at < end; at++) if (standsAt(line, at, CALL_ID_KEY)) return false;
  return true;
}

export function itemShortcut(type: string, role: ItemRole): Shortcut {
  if (type === "function_call_output") {
    return (options, decode) => {
      const rule = outputShortcut(plain(role))(options, decode);
      return (line) => (mayLackCall(line) ? "parse" : applied(rule, line));
    };
  }
  if (role === "result") return outputShortcut(plain(role));
  if (type === "agent_message") return () => "parse";
  return ({ detail }) => {
    if (detail >= (role === "call" ? Detail.tools : Detail.items)) return "parse";
    const event = plain(role);
    if (detail === Detail.turns) return ruleForTurns(type, event);
    return detail === Detail.usage && type === "function_call"
      ? (line) => (callsSpawnTool(line) ? "parse" : event)
      : event;
  };
}

const mayBeShellCommand = bodyMayBegin(SHELL_COMMAND_START);
const senderTests = SENDER_STARTS.map(([start]) => bodyMayBegin(start));

export const messageShortcut: Shortcut = ({ detail, content }) => {
  if (detail >= Detail.items) return "parse";
  const [input, answer] = [plain("input"), content ? ("parse" as const) : plain("answer")];
  return (line) => {
    if (isAnswer(line)) return answer;
    if (senderTests.some((mayBegin) => mayBegin(line))) return "parse";
    return detail >= Detail.turns && mayBeShellCommand(line) ? "parse" : input;
  };
};
