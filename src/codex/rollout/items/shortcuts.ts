// The fast path for items. Below `Detail.items`, most lines need to say no more than what kind of item they are.
import { Detail } from "../../../model/events.ts";
import type { Item, ItemRole } from "../../../model/item-events.ts";
import type { Rule, ScannedLine, Shortcut, Skimmed } from "../decoder.ts";
import { afterType, isAnswer } from "../fast/scanned.ts";
import { abridged } from "../fast/shortcuts.ts";
import { callsSpawnTool, mayBeNotableCall } from "../tools/shortcuts.ts";
import { NEW_WINDOW_START } from "./compacted.ts";
import { fingerprintOfBytes } from "./fingerprint.ts";
import { SHELL_COMMAND_START } from "./messages.ts";
import { outputShortcut } from "./output-shortcut.ts";

const plain = (role: ItemRole): Item => ({ kind: "item", role, detail: null });

const withoutHistory = abridged({ textBytes: 256, depth: 2 });

const NEW_WINDOW_BYTES = Buffer.from(`"${NEW_WINDOW_START}`);

export const compactedShortcut: Shortcut = (options, decode) => {
  const skim = options.detail >= Detail.items ? "parse" : withoutHistory(options, decode);
  if (typeof skim !== "function") return skim;
  return (line) => (line.bytes.subarray(line.start, line.end).includes(NEW_WINDOW_BYTES) ? "parse" : skim(line));
};

/** A call whose arguments are the text in `field`. */
function fingerprinted(field: string): (line: ScannedLine) => Skimmed {
  const key = Buffer.from(`,"${field}":"`);
  return (line) => {
    const at = line.bytes.indexOf(key, afterType(line));
    if (at === -1 || at >= line.end) return "parse";
    const fingerprint = fingerprintOfBytes(line.bytes, at + key.length, line.end);
    return { kind: "item", role: "call", detail: null, fingerprint };
  };
}

const functionCall = fingerprinted("arguments");

/** `Detail.turns` needs the fingerprint of every call, and in full those that reach a subagent or wait for a person. */
function ruleForTurns(type: string, event: Item): Rule {
  switch (type) {
    case "function_call":
      return (line) => (mayBeNotableCall(line) ? "parse" : functionCall(line));
    case "custom_tool_call":
      return fingerprinted("input");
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

/** A message's first text begins within this many bytes of its `type`. */
const MESSAGE_HEAD_BYTES = 256;

function mayBeShellCommand(line: ScannedLine): boolean {
  const from = afterType(line);
  return line.bytes.subarray(from, Math.min(line.end, from + MESSAGE_HEAD_BYTES)).includes(SHELL_COMMAND_START);
}

export const messageShortcut: Shortcut = ({ detail, content }) => {
  if (detail >= Detail.items) return "parse";
  const [input, answer] = [plain("input"), content ? ("parse" as const) : plain("answer")];
  return (line) => {
    if (isAnswer(line)) return answer;
    return detail >= Detail.turns && mayBeShellCommand(line) ? "parse" : input;
  };
};
