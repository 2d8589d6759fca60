// Reads the item that answers a call. Codex puts its own account of the call in some lines before the tool's output:
//
//     Chunk ID: 2fb407
//     Wall time: 1.0023 seconds
//     Process running with session ID 65967
//     Output:
import { Detail, type ReadOptions } from "../../../model/events.ts";
import type { ResultDetail } from "../../../model/tool-events.ts";
import { asNumber, asObject, asString, excerpt, type JsonObject, parseObject } from "../../json.ts";
import { CONTENT_CHARACTERS, processName, scriptName } from "./call.ts";
import { exitFailure, failureIn } from "./failures.ts";

export const END_OF_PREAMBLE = "\nOutput:";

const PREAMBLE = /^(?:Command: |Chunk ID: |Exit code: |Wall time|Script )/;
const COMMAND_RAN = /^(?:Command: |Chunk ID: |Exit code: )/;
const WALL_TIME = /^Wall time:? ([\d.]+) seconds$/m;
const EXIT_CODE = /^(?:Process exited with code|Exit code:) (-?\d+)$/m;
const PROCESS_RUNNING = /^Process running with session ID (\d+)$/m;
const SCRIPT_RUNNING = /^Script running with cell ID (\S+)$/m;

/** A command line can fill many lines of the preamble. Codex's account is in the last few. */
const ACCOUNT_CHARACTERS = 300;

/** What a script prints when it passes on a command's whole result, as JSON. */
const PRINTED_EXIT_CODE = /"wall_time_seconds": ?[\d.e-]+,\s*"exit_code": ?(-?[1-9]\d*)/;
const PRINTED_SESSION = /(?:"session_id": ?|SESSION_ID=)(\d+)/g;

type Account = Pick<ResultDetail, "failure" | "durationMs" | "leftRunning">;

const NO_ACCOUNT: Account = { failure: null, durationMs: null, leftRunning: [] };

const milliseconds = (seconds: number | null): number | null => (seconds === null ? null : Math.round(seconds * 1000));

function accountInText(text: string): Account {
  const end = text.indexOf(END_OF_PREAMBLE);
  const preamble = end === -1 ? text : text.slice(0, end);
  const failure = COMMAND_RAN.test(text) ? null : failureIn(preamble);
  // The time that an aborted call states is the time since it was made, with any wait in it.
  if (!PREAMBLE.test(text) || failure?.error === "aborted") return { ...NO_ACCOUNT, failure };

  const lines = preamble.slice(-ACCOUNT_CHARACTERS);
  const printed = text.startsWith("Script ") ? text : "";
  const sessions = [PROCESS_RUNNING.exec(lines), ...printed.matchAll(PRINTED_SESSION)];
  const cell = SCRIPT_RUNNING.exec(lines)?.[1];
  const exitCode = EXIT_CODE.exec(lines) ?? PRINTED_EXIT_CODE.exec(printed);
  return {
    failure: failure ?? exitFailure(Number(exitCode?.[1])),
    durationMs: milliseconds(asNumber(Number(WALL_TIME.exec(lines)?.[1]))),
    leftRunning: [
      ...sessions.flatMap((match) => (match ? processName(match[1]) : [])),
      ...(cell ? [scriptName(cell)] : []),
    ],
  };
}

/** The older shell tool and `apply_patch` answer in JSON. */
function accountInJson({ metadata }: JsonObject): Account {
  const { exit_code, duration_seconds } = asObject(metadata);
  return { ...NO_ACCOUNT, failure: exitFailure(exit_code), durationMs: milliseconds(asNumber(duration_seconds)) };
}

/** All that is needed of most results below `Detail.tools`. */
export const bareResult = (callId: string | null): ResultDetail => ({
  callId,
  failure: null,
  durationMs: null,
  leftRunning: NO_ACCOUNT.leftRunning,
  spawned: null,
  text: null,
});

/** The result of a spawn, which names the new agent, is never longer than this. */
export const LONGEST_SPAWN_RESULT = 600;

export function decodeResult(item: JsonObject, text: string, { detail, content }: ReadOptions): ResultDetail {
  const inFull = detail >= Detail.tools;
  const json = text.startsWith("{") && (inFull || text.length <= LONGEST_SPAWN_RESULT) ? parseObject(text) : null;
  const result = bareResult(asString(item.call_id));
  result.spawned = asString(json?.agent_id ?? json?.task_name);
  if (!inFull) return result;
  if (content) result.text = excerpt(text, CONTENT_CHARACTERS);
  return Object.assign(result, json ? accountInJson(json) : accountInText(text));
}
