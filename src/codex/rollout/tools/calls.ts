import type { CallDetail, ResultDetail } from "../../../model/tool-events.ts";
import { asNumber, asObject, asString, asStrings, excerpt, type JsonObject, parseObject } from "../../json.ts";

/** Tempo cuts an attribute at 2,048 bytes, so more is never shown. */
export const CONTENT_CHARACTERS = 2048;

const SCRIPT_COMMAND = /\bcmd"?\s*:\s*["'`]((?:[^"'`\\]|\\.){1,200})/;
const PROGRAM = /^(?:\s*(?:cd\s+\S+\s*(?:&&|;)|\w+=\S*\s|[({]))*\s*(?:\S*\/)?([\w.+-]{1,40})/;

function commandLine(args: JsonObject, input: string): string | null {
  const words = asStrings(args.command);
  if (words) return /^-l?c$/.test(words[1] ?? "") ? (words[2] ?? null) : words.join(" ");
  return asString(args.cmd ?? args.command) ?? SCRIPT_COMMAND.exec(input)?.[1] ?? null;
}

export function callText(item: JsonObject): string {
  const input = item.arguments ?? item.input ?? item.action;
  return asString(input) ?? JSON.stringify(input ?? "");
}

export function decodeCall(item: JsonObject, content: boolean): CallDetail & { commandLine: string | null } {
  const input = callText(item);
  const args = (input.startsWith("{") && parseObject(input)) || {};
  const line = commandLine(args, item.name === "exec" ? input : "");
  const type = asString(item.type) ?? "";
  return {
    id: asString(item.call_id ?? item.id),
    name: asString(item.name) ?? type.replace(/_call$/, ""),
    command: line === null ? null : (PROGRAM.exec(excerpt(line, 200))?.[1] ?? null),
    commandLine: line,
    target: asString(args.target ?? args.id),
    hosted: type === "web_search_call" || type === "image_generation_call",
    arguments: content ? excerpt(input, CONTENT_CHARACTERS) : null,
  };
}

export const exitError = (code: unknown): string | null => (asNumber(code) ? `exit code ${code}` : null);

const PREAMBLE_CHARACTERS = 4096;
const EXIT_CODE = /^(?:Process exited with code|Exit code:) (-?\d+)$/m;
const FAILURES: [RegExp, string][] = [
  [/^aborted\b|^aborted by user/m, "aborted"],
  [/^Script (?:failed|terminated)/, "script failed"],
  [/^(?:exec command|patch) rejected|rejected by user/, "rejected"],
  [/^(?:apply_patch verification failed|failed to parse function arguments|unsupported call|\w+ failed:)/, "failed"],
];

/** Codex has no field for a failure. It says so in the lines that it puts before the tool's own output. */
function errorIn(text: string): string | null {
  const [preamble = ""] = text.slice(0, PREAMBLE_CHARACTERS).split(/^Output:/m, 1);
  const exitCode = EXIT_CODE.exec(preamble)?.[1];
  if (exitCode) return exitError(Number(exitCode));
  return FAILURES.find(([pattern]) => pattern.test(preamble))?.[1] ?? null;
}

export function decodeResult(item: JsonObject, text: string, content: boolean): ResultDetail {
  const structured = (text.startsWith("{") && parseObject(text)) || null;
  const metadata = asObject(structured?.metadata);
  const seconds = asNumber(metadata.duration_seconds);
  return {
    callId: asString(item.call_id),
    error: structured ? exitError(metadata.exit_code) : errorIn(text),
    durationMs: seconds === null ? null : Math.round(seconds * 1000),
    spawned: asString(structured?.agent_id ?? structured?.task_name),
    text: content ? excerpt(text, CONTENT_CHARACTERS) : null,
  };
}
