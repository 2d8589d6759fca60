import type { Request } from "./request.ts";
import type { Interval, Source, Time } from "./source.ts";

/**
 * How a call went. `not-run` is a call that was refused, or that Codex could not start. `unknown` is a call whose
 * result is not in the file.
 */
export type ToolOutcome = "completed" | "failed" | "aborted" | "not-run" | "unknown";

/**
 * One call of a tool. After the model has written it, a call can queue behind the other calls of its response, then
 * wait for a person, and then it runs:
 *
 *     calledAt ── queuedMs ──┬── the rest of waitedMs ──┬── running ── endedAt
 *                                                   startedAt
 */
export interface ToolCall {
  id: string | null;
  name: string;
  /** The group that the tool belongs to, as Codex names it: `mcp__github` for a tool of the MCP server `github`. */
  namespace: string | null;
  /** The MCP server, if the tool is one of its. */
  server: string | null;
  /**
   * What did the work: the program of a command line, that of the process which a call polls, or the first thing
   * that a script calls. It comes from the conversation, so it leaves the machine only with `--content`.
   */
  command: string | null;
  /** What else a script calls. */
  otherCommands: readonly string[];
  /** The file that it reads, if that is just one. As private as `command`. */
  file: string | null;
  source: Source;
  /** Run by the provider inside the request, as a web search is. */
  hosted: boolean;
  /** When the model had written the call. */
  calledAt: Time;
  /** When it began to run. The same as `calledAt` where the file does not tell waiting from running. */
  startedAt: Time;
  endedAt: Time;
  /** From `calledAt` to `startedAt`. Null where the file does not tell waiting from running. */
  waitedMs: number | null;
  /** The first part of `waitedMs`, in which other calls of the same response had their turn. */
  queuedMs: number;
  /** Whether the rest of `waitedMs` was a wait for a person, who had to approve the call or to answer it. */
  waitedForPerson: boolean;
  /** For a script: the stretches of its running in which a call that it made waited for a person. */
  pauses: readonly Pause[];
  /** Whether a trace bundle gave the times. Otherwise they are worked out from the call's lines. */
  timed: boolean;
  outcome: ToolOutcome;
  /** Why the call did not complete, such as `exit code 1` or `rejected`. Never text from the conversation. */
  error: string | null;
  /** That of its command. Null if it ran none, if that is still running, or if the result does not say. */
  exitCode: number | null;
  /** The agents that it started or wrote to. */
  agents: readonly AgentAddress[];
  arguments: string | null;
  result: string | null;
}

/** The calls that each of a thread's requests made, in order. */
export interface CallLists {
  of(request: Request): readonly ToolCall[];
}

export type Pause = readonly [from: number, to: number];

/** Files name an agent by its thread's id, or by its path or the end of it. */
export interface AgentAddress {
  address: string;
  spawned: boolean;
}

/** The tool with its MCP server, if it has one: `github/search`. A page or Markdown without `--content` numbers these. */
export const toolName = ({ server, name }: Pick<ToolCall, "server" | "name">): string =>
  server === null || name.includes(`__${server}__`) ? name : `${server}/${name}`;

/** The tool and what did the work: `exec_command npm`. Only for the terminal, or with `--content`. */
export const toolLabel = (call: Pick<ToolCall, "server" | "name" | "command"> & Partial<ToolCall>): string =>
  call.command === null
    ? toolName(call)
    : `${toolName(call)} ${[call.command, ...(call.otherCommands ?? [])].join(", ")}`;

/** The time in which the call ran. */
export const callInterval = ({ startedAt, endedAt, timed }: ToolCall): Interval => ({
  startedAt,
  endedAt,
  timing: startedAt === null || endedAt === null ? "unknown" : timed ? "recorded" : "inferred",
});

export const pausedMs = ({ pauses }: ToolCall): number => pauses.reduce((ms, [from, to]) => ms + to - from, 0);

/** How long the call waited for a person before it ran. */
export const personWaitMs = ({ waitedMs, queuedMs, waitedForPerson }: ToolCall): number =>
  waitedForPerson ? (waitedMs ?? 0) - queuedMs : 0;
