// The fast path for items. Below `Detail.items`, most lines need to say no more than what kind of item they are.
import { Detail } from "../../../model/events.ts";
import type { Item, ItemRole } from "../../../model/item-events.ts";
import type { Rule, ScannedLine, Shortcut, Skimmed } from "../decoder.ts";
import { scannedCompaction } from "../fast/fields.ts";
import { bodyAt, bodyMayBegin, isAnswer } from "../fast/scanned.ts";
import { callsSpawnTool, mayBeNotableCall } from "../tools/shortcuts.ts";
import { fingerprintOfBytes } from "./fingerprint.ts";
import { SHELL_COMMAND_START } from "./messages.ts";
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

export function itemShortcut(type: string, role: ItemRole): Shortcut {
  if (role === "result") return outputShortcut(plain(role));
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

export const messageShortcut: Shortcut = ({ detail, content }) => {
  if (detail >= Detail.items) return "parse";
  const [input, answer] = [plain("input"), content ? ("parse" as const) : plain("answer")];
  return (line) => {
    if (isAnswer(line)) return answer;
    return detail >= Detail.turns && mayBeShellCommand(line) ? "parse" : input;
  };
};
