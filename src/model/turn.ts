import type { ContextSize } from "./context-window.ts";
import type { RateLimits } from "./limits.ts";
import type { Coverage, Notice } from "./notice.ts";
import type { Compaction, NewWindow, Request } from "./request.ts";
import type { Source, Time, Timing } from "./source.ts";
import type { ToolCall } from "./tool-call.ts";

export type TurnStatus = "completed" | "failed" | "interrupted" | "unfinished";

export interface Turn {
  /** From 1. */
  index: number;
  id: string | null;
  kind: "prompt" | "compact" | "review";
  status: TurnStatus;
  /** Whether the file shows that nothing more will be added to the turn. */
  settled: boolean;
  error: string | null;
  rolledBack: boolean;
  /** Taken over from another agent's session, so Codex made no request for it. */
  imported: boolean;
  realtime: boolean;
  /** Those since the start of the turn before. */
  realtimeChanges: RealtimeChange[];
  source: Source;
  startedAt: Time;
  promptedAt: Time;
  endedAt: Time;
  prompt: string | null;
  /** What the user typed while the turn was running. */
  steering: readonly string[];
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
