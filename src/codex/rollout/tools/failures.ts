// A result has no field that says whether its call failed. Codex says so in words, at the start of the result's text.
import type { Failure } from "../../../model/tool-events.ts";
import { asNumber } from "../../json.ts";

const failure = (outcome: Failure["outcome"], error: string, refused = false): Failure => ({ outcome, error, refused });

export const FAILED = failure("failed", "failed");
export const DECLINED = failure("not-run", "declined", true);

export const exitFailure = (code: unknown): Failure | null =>
  asNumber(code) ? failure("failed", `exit code ${code}`) : null;

/** How Codex begins when it could not get a command going, or lost it. The reason follows, after the command line. */
const NOT_STARTED = String.raw`^(?:exec_command failed|execution error)\b.*`;

/** The first that fits counts. Each is anchored, since a tool's own output can hold any of these words. */
const PHRASES: [RegExp, Failure][] = [
  [/^(?:Wall time: .*\n)?aborted\b/, failure("aborted", "aborted")],
  [/^Script terminated/, failure("aborted", "script failed")],
  [/^Script failed/, failure("failed", "script failed")],
  [
    new RegExp(`(?:${NOT_STARTED}|^exec command |^patch |^)rejected by user|^user (?:rejected|cancelled) MCP`, "s"),
    failure("not-run", "rejected", true),
  ],
  [
    new RegExp(`${NOT_STARTED}Rejected\\(|^(?:exec command|patch|This action was) rejected|^approval policy is`, "s"),
    failure("not-run", "rejected"),
  ],
  [new RegExp(`${NOT_STARTED}Sandbox\\(Denied|^failed in sandbox`, "s"), failure("failed", "denied by the sandbox")],
  [new RegExp(`${NOT_STARTED}Sandbox\\(Timeout`, "s"), failure("failed", "timed out")],
  [new RegExp(NOT_STARTED), failure("not-run", "could not start")],
  [/^(?:Tool call|Command) blocked by/, failure("not-run", "blocked by a hook")],
  [/^(?:unable to \w+ image|image path `)/, failure("not-run", "image not read")],
  [
    /^(?:apply_patch verification failed|error: (?:Failed to (?:find|read)|invalid (?:patch|hunk))|failed to parse function arguments|unsupported (?:custom tool )?call)/,
    failure("not-run", "failed"),
  ],
  [/^(?:collab spawn failed|Full-history forked agents|\S+ failed: unknown MCP server)/, failure("not-run", "failed")],
  [/^(?:[a-z_/]+|collab \w+) failed:|^tool call (?:error|failed)/, FAILED],
];

const MOST_CHARACTERS = 4096;

export function failureIn(text: string): Failure | null {
  const start = text.slice(0, MOST_CHARACTERS);
  return PHRASES.find(([phrase]) => phrase.test(start))?.[1] ?? null;
}
