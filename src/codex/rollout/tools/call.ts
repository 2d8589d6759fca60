// Reads the item in which the model calls a tool.
import { type ReadOptions, readsCalls } from "../../../model/needs.ts";
import type { CallDetail } from "../../../model/tool-events.ts";
import { asNumber, asString, asStrings, excerpt, type JsonObject, parseObject } from "../../json.ts";
import { fileReadBy } from "./file-read.ts";
import { programOf, programOfArguments } from "./program.ts";
import { readScript, SCRIPT_TOOL } from "./script.ts";

/** Tempo cuts an attribute at 2,048 bytes, so more is never shown. */
export const CONTENT_CHARACTERS = 2048;

export const SPAWN_TOOL = "spawn_agent";

/** The tools that can make a subagent run a turn. Their calls are always read, since they place that turn in its parent. */
export const AGENT_TOOLS = [SPAWN_TOOL, "send_input", "send_message", "followup_task", "assign_task"];

/** The tools that put a question to the user, and return with the answer. */
const QUESTION_TOOLS = ["request_user_input", "request_permissions"];

const POLL_TOOL = "write_stdin";

/** These do nothing but wait for a process, a script or an agent, or look whether it is done. */
export const WAITING_TOOLS = [POLL_TOOL, "wait", "wait_agent", "list_agents", "sleep"];

export const onlyWaits = (item: JsonObject): boolean =>
  WAITING_TOOLS.includes(asString(item.name) ?? "") && !parseObject(callText(item))?.chars;

/** The MCP server in a tool's name or namespace: `mcp__shop`, or `mcp__shop__search`. */
export const serverIn = (name: string): string | null => /^mcp__(.+?)(?:__|$)/.exec(name)?.[1] ?? null;

const SHELL_TOOLS = ["shell", "shell_command", "local_shell", "container.exec"];

/** `exec_command` returns after `yield_time_ms`, and the older shell tools end their command after `timeout_ms`. */
const DEFAULT_LIMIT_MS = 10_000;

/** The names by which later calls poll a process or a script that was left running. */
export const processName = (sessionId: unknown): string => `process ${sessionId}`;
export const scriptName = (cellId: unknown): string => `script ${cellId}`;

export function callText(item: JsonObject): string {
  const input = item.arguments ?? item.input ?? item.action;
  return asString(input) ?? JSON.stringify(input ?? "");
}

/** What a call runs or polls. */
interface Work extends Pick<CallDetail, "commands" | "file" | "polls"> {
  commandLine: string | null;
}

const NO_WORK: Work = { commands: [], file: null, polls: null, commandLine: null };

function workOf(name: string, args: JsonObject, input: string): Work {
  if (name === SCRIPT_TOOL && input[0] !== "{") {
    const { commands, commandLine, file, polledSession } = readScript(input);
    return { commands, commandLine, file, polls: polledSession && processName(polledSession) };
  }
  if (name === POLL_TOOL) return { ...NO_WORK, polls: processName(args.session_id) };
  if (name === "wait" && args.cell_id !== undefined) return { ...NO_WORK, polls: scriptName(args.cell_id) };
  if (name === "view_image" || name === "read_file") return { ...NO_WORK, file: asString(args.path ?? args.file_path) };
  const words = asStrings(args.command);
  const commandLine = words
    ? (/^-l?c$/.test(words[1] ?? "") && words[2]) || words.join(" ")
    : asString(args.cmd ?? args.command);
  if (commandLine === null) return NO_WORK;
  const program = words ? programOfArguments(words) : programOf(commandLine);
  const file = fileReadBy(commandLine, asString(args.workdir));
  return { commands: program ? [program] : [], file, polls: null, commandLine };
}

/** Codex names the server in the namespace `mcp__shop` (`mcp__shop__` in 0.125), and before that in the tool's name. */
function namesOf(item: JsonObject, type: string): Pick<CallDetail, "name" | "namespace" | "server"> {
  const name = asString(item.name) ?? type.replace(/_call$/, "");
  const namespace = asString(item.namespace);
  return { name, namespace, server: serverIn(namespace ?? name) };
}

function kindOf(type: string, name: string, args: JsonObject): CallDetail["kind"] {
  if (type === "web_search_call" || type === "image_generation_call") return "hosted";
  if (name === SCRIPT_TOOL || (name === "wait" && args.cell_id !== undefined)) return "script";
  if (name === SPAWN_TOOL) return "spawn";
  return QUESTION_TOOLS.includes(name) ? "question" : "other";
}

function longestMs(name: string, args: JsonObject): number | null {
  if (name === "exec_command") return asNumber(args.yield_time_ms) ?? DEFAULT_LIMIT_MS;
  return SHELL_TOOLS.includes(name) ? (asNumber(args.timeout_ms ?? args.timeout) ?? DEFAULT_LIMIT_MS) : null;
}

/** The `sandbox_permissions` of a command that asks to leave the sandbox. */
const ESCALATED = "require_escalated";

const asksForApproval = ({ sandbox_permissions, with_escalated_permissions }: JsonObject): boolean =>
  sandbox_permissions === ESCALATED || with_escalated_permissions === true;

/** Gives null for a call that is not needed. */
export function decodeCall(
  item: JsonObject,
  { needs, content }: ReadOptions,
): (CallDetail & { commandLine: string | null }) | null {
  const type = asString(item.type) ?? "";
  const { name, namespace, server } = namesOf(item, type);
  if (!readsCalls(needs) && !(type === "function_call" && AGENT_TOOLS.includes(name))) return null;

  const input = callText(item);
  const args = (input.startsWith("{") && parseObject(input)) || {};
  const { commands, file, polls, commandLine } = workOf(name, args, input);
  const kind = kindOf(type, name, args);
  const limit = longestMs(name, args);
  const mayNeedApproval = limit !== null || server !== null || name === "apply_patch";
  return {
    id: asString(item.call_id ?? item.id),
    name,
    namespace,
    server,
    commands,
    commandLine,
    file,
    polls,
    kind,
    approval: (name === SCRIPT_TOOL ? input.includes(ESCALATED) : asksForApproval(args))
      ? "asked"
      : mayNeedApproval
        ? "possible"
        : "never",
    longestMs: limit,
    target: kind === "spawn" ? null : asString(args.target ?? args.id),
    serviceTier: kind === "spawn" ? asString(args.service_tier) : null,
    arguments: content ? excerpt(input, CONTENT_CHARACTERS) : null,
  };
}
