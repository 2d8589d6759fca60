import type { Finding } from "./findings.ts";
import type { Notice, NoticeContent } from "./notice.ts";
import type { Request } from "./request.ts";
import type { Source, Time } from "./source.ts";
import type { TurnStatus } from "./turn.ts";
import type { Usage } from "./usage.ts";

/** A turn, as a client of the app server saw it. */
export interface CapturedTurn {
  threadId: string;
  turnId: string;
  sawStart: boolean;
  /** Null if the capture does not reach the turn's end. */
  status: TurnStatus | null;
  startedAt: Time;
  endedAt: Time;
  source: Source;
}

export interface CapturedResponse {
  threadId: string | null;
  turnId: string | null;
  id: string | null;
  phase: Request["phase"];
  model: string | null;
  usage: Usage | null;
  startedAt: Time;
  endedAt: Time;
  source: Source;
}

/** A `thread/tokenUsage/updated` notification. */
export interface UsageUpdate {
  threadId: string;
  turnId: string;
  total: Usage;
  last: Usage;
  /** Sent again because the client attached, and not because a request ended. */
  replayed: boolean;
  source: Source;
}

/** A time during which `inspect watch` was subscribed to a thread. */
export interface WatchedPeriod {
  threadId: string;
  from: number;
  to: number;
}

export interface Capture {
  kind: "app-server" | "har" | "sse" | "watch";
  file: string;
  notices: Notice[];
  turns: CapturedTurn[];
  responses: CapturedResponse[];
  periods: WatchedPeriod[];
  updates: UsageUpdate[];
  findings: Finding[];
}

/** A notice as `inspect watch` hears it, before its turn has ended. */
export interface LiveNotice extends NoticeContent {
  threadId: string;
  turnId: string;
  at: number;
}

/** What happens on the connection between `inspect watch` and Codex's daemon. */
export type ObserverEvent =
  | { is: "attached"; codexVersion: string | null; testedVersion: string }
  | { is: "detached" }
  | { is: "notice"; notice: LiveNotice }
  | { is: "problem"; message: string };

export function emptyCapture(kind: Capture["kind"], file: string): Capture {
  return { kind, file, notices: [], turns: [], responses: [], periods: [], updates: [], findings: [] };
}
