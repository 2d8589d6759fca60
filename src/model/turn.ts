import type { ContextSize } from "./context-window.ts";
import type { RateLimits } from "./limits.ts";
import type { Coverage, Notice } from "./notice.ts";
import type { Compaction, NewWindow, Request } from "./request.ts";
import type { Source, Time, Timing } from "./source.ts";
import type { ToolCall } from "./tool-call.ts";

export type TurnStatus = "completed" | "failed" | "interrupted" | "unfinished";

/**
 * What started a turn. `user` is a prompt that was typed, spoken or given to `codex exec`. `agent` is another thread:
 * a parent, a subagent, or a thread of the app. `other` is a trigger that Codex names and that is none of these.
 */
export type TurnTrigger = "user" | "goal" | "automation" | "heartbeat" | "agent" | "other";

/** Codex's name for the error of a request that the usage limit refused. */
export const USAGE_LIMIT_ERROR = "usage_limit_exceeded";

/** The error of a turn that ended without an answer, in a file that does not say why. */
export const NO_ANSWER_ERROR = "no_answer";

export interface Turn {
  /** From 1. */
  index: number;
  id: string | null;
  kind: "prompt" | "compact" | "review";
  /** Null if the file does not say. */
  trigger: TurnTrigger | null;
  status: TurnStatus;
  /** Whether the file shows that nothing more will be added to the turn. */
  settled: boolean;
  /** Why it failed, as Codex names the kind of error. Never text from the conversation. */
  error: string | null;
  /** Older versions record no errors, so the error was worked out from how the turn ended. */
  errorInferred: boolean;
  rolledBack: boolean;
  /** Taken over from another agent's session, so Codex made no request for it. */
  imported: boolean;
  realtime: boolean;
  /** Those since the start of the turn before. */
  realtimeChanges: RealtimeChange[];
  source: Source;
  /** The line that ends it, if one does. */
  endSource: Source | null;
  startedAt: Time;
  promptedAt: Time;
  endedAt: Time;
  /** By how much the clock ran ahead of the duration that Codex measured, which leaves out a computer's sleep. */
  sleptMs: number;
  prompt: string | null;
  /** The line that holds the prompt. */
  promptSource: Source | null;
  /** What the user typed while the turn was running. */
  steering: readonly string[];
  /** The prompts with which a stop hook kept it from ending. */
  hookPrompts: readonly Source[];
  /** Whether it ran in plan mode, which Codex leaves out of a goal's counter. */
  planMode: boolean;
  answer: string | null;
  requests: Request[];
  compactions: Compaction[];
  newWindows: readonly NewWindow[];
  /** The context as Codex last saw it in this turn. */
  context: ContextSize | null;
  /** The rate limits as they stood after its last request. */
  limits: RateLimits | null;
  /** For a review: the id of the turn that the reviewer ran in its own thread. */
  delegateTurnId: string | null;
  /** For a review: the reviewer's total, in the version that copies its `token_count` lines into this file. */
  delegateTokens: number | null;
  /** For a child thread's turn: its place in the parent. */
  origin: TurnOrigin | null;
  notices: Notice[];
  noticeCoverage: Coverage;
}

export const stoppedByLimit = ({ status, error }: Turn): boolean => status === "failed" && error === USAGE_LIMIT_ERROR;

/** Whether Codex began the turn by itself, again and again, for a goal or on a schedule. */
export const isAutomatic = ({ trigger }: Turn): boolean =>
  trigger === "goal" || trigger === "automation" || trigger === "heartbeat";

/** `manual` is `/compact`. The others Codex ran by itself: before a turn's first request, between two, or after the last. */
export type CompactionPlace = "manual" | "before-turn" | "in-turn" | "after-turn";

/** Codex does not record why it compacted, but the place shows it. Null where that leaves two ways open. */
export function compactionPlace(turn: Turn, request: Request): CompactionPlace | null {
  const isCompleted = turn.status === "completed";
  // A prompt is written only after the compaction before it, so one that got no further looks like `/compact`.
  if (turn.kind === "compact") return isCompleted ? "manual" : null;
  const isSample = ({ phase }: Request) => phase === "sample";
  const index = turn.requests.indexOf(request);
  const [before, after] = [turn.requests.slice(0, index).some(isSample), turn.requests.slice(index).some(isSample)];
  if (!before) return after || turn.promptedAt !== null ? "before-turn" : null;
  if (after) return "in-turn";
  // Where turns have no ids, one that ends a turn may be the next turn's.
  return turn.id === null ? null : isCompleted ? "after-turn" : "in-turn";
}

export interface TurnOrigin {
  turn: Turn;
  call: ToolCall | null;
  /** False if the parent's turn is merely the one that was running at the time. */
  prompted: boolean;
}

export interface RealtimeChange {
  active: boolean;
  at: Time;
  timing: Timing;
}
