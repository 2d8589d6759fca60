// Reads the item that answers a call. Codex puts its own account of the call in some lines before the tool's output:
//
//     Chunk ID: 2fb407
//     Wall time: 1.0023 seconds
//     Process running with session ID 65967
//     Output:
import type { ReadOptions } from "../../../model/needs.ts";
import type { ResultDetail } from "../../../model/tool-events.ts";
import { asNumber, asObject, asString, excerpt, type JsonObject, parseObject } from "../../json.ts";
import { CONTENT_CHARACTERS, processName, scriptName } from "./call.ts";
import { exitFailure, failureIn } from "./failures.ts";

export const END_OF_PREAMBLE = "\nOutput:";

const PREAMBLE = /^(?:Command: |Chunk ID: |Exit code: |Wall time)/;
const COMMAND_RAN = /^(?:Command: |Chunk ID: |Exit code: )/;
const WALL_TIME = /^Wall time:? ([\d.]+) seconds$/m;
const EXIT_CODE = /^(?:Process exited with code|Exit code:) (-?\d+)$/m;
const PROCESS_RUNNING = /^Process running with session ID (\d+)$/m;
const SCRIPT_RUNNING = /^Script running with cell ID (\S+)$/m;

/** A command line can fill many lines of the preamble. Codex's account is in the last few. */
const ACCOUNT_CHARACTERS = 300;

/** What a script prints when it passes on a command's whole result, as JSON. */
const PRINTED_EXIT_CODE = /"wall_time_seconds": ?[\d.e-]+,\s*"exit_code": ?(-?[1-9]\d*)/;
const PRINTED_SESSION = /(?:"session_id": ?|SESSION_ID=)\d+/g;

type Account = Pick<ResultDetail, "failure" | "exitCode" | "durationMs" | "leftRunning">;

const NOTHING: readonly string[] = [];

const milliseconds = (seconds: unknown): number | null =>
  asNumber(seconds) === null ? null : Math.round(Number(seconds) * 1000);

const wallTimeIn = (lines: string): number | null => milliseconds(Number(WALL_TIME.exec(lines)?.[1]));

function accountInText(text: string): Account {
  const end = text.indexOf(END_OF_PREAMBLE);
  const preamble = end === -1 ? text : text.slice(0, end);
  const failure = COMMAND_RAN.test(text) ? null : failureIn(preamble);
  // The time that an aborted call states is the time since it was made, with any wait in it.
  if (!PREAMBLE.test(text) || failure?.outcome === "aborted")
    return { failure, exitCode: null, durationMs: null, leftRunning: NOTHING };
  const lines = preamble.slice(-ACCOUNT_CHARACTERS);
  const exitCode = EXIT_CODE.exec(lines)?.[1];
  const session = exitCode ? undefined : PROCESS_RUNNING.exec(lines)?.[1];
  return {
    failure: failure ?? exitFailure(Number(exitCode)),
    exitCode: asNumber(Number(exitCode)),
    durationMs: wallTimeIn(lines),
    leftRunning: session ? [processName(session)] : NOTHING,
  };
}

/** A script's preamble speaks only of the script. Of its commands, only what it chose to print is known. */
function accountOfScript(text: string): Account {
  const lines = text.slice(0, ACCOUNT_CHARACTERS);
  const cell = SCRIPT_RUNNING.exec(lines)?.[1];
  const sessions = text.match(PRINTED_SESSION)?.map((printed) => processName(printed.replace(/\D+/, ""))) ?? NOTHING;
  return {
    failure: failureIn(lines) ?? exitFailure(Number(PRINTED_EXIT_CODE.exec(text)?.[1])),
    exitCode: null,
    durationMs: wallTimeIn(lines),
    leftRunning: cell ? [...sessions, scriptName(cell)] : sessions,
  };
}

/** The older shell tool and `apply_patch` answer in JSON. */
function accountInJson({ metadata }: JsonObject): Account {
  const { exit_code, duration_seconds } = asObject(metadata);
  return {
    failure: exitFailure(exit_code),
    exitCode: asNumber(exit_code),
    durationMs: milliseconds(duration_seconds),
    leftRunning: NOTHING,
  };
}

/** A spawn's result holds only an id or a path, and a nickname. It names the agent within this many characters. */
export const SPAWN_CHARACTERS = 100;

const namesAgent = (text: string): boolean =>
  text.startsWith("{") &&
  !text.startsWith('{"output"') &&
  /"(?:agent_id|task_name)"/.test(text.slice(0, SPAWN_CHARACTERS));

/** Every command reads which subagents were started, so that it can warn of a missing one. */
export const isOfSpawn = ({ output }: JsonObject): boolean => typeof output === "string" && namesAgent(output);

export function decodeResult(item: JsonObject, text: string, { content }: ReadOptions): ResultDetail {
  const isSpawn = isOfSpawn(item);
  // Any other JSON is the tool's own answer, which can be long and says nothing about the call.
  const json = isSpawn || (text.startsWith("{") && text.includes('"metadata"')) ? parseObject(text) : null;
  const ofScript = text.startsWith("Script ");
  const account = json ? accountInJson(json) : ofScript ? accountOfScript(text) : accountInText(text);
  return {
    callId: asString(item.call_id),
    ofScript,
    failure: account.failure,
    exitCode: account.exitCode,
    durationMs: account.durationMs,
    leftRunning: account.leftRunning,
    spawned: isSpawn ? asString(json?.agent_id ?? json?.task_name) : null,
    text: content ? excerpt(text, CONTENT_CHARACTERS) : null,
  };
}
