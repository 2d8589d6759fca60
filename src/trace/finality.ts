// Backends never replace a span, so one should go out only when the rest of the rollout can no longer change it.
import { isChild, type PlacedTurn } from "../model/family.ts";
import type { Request } from "../model/request.ts";
import type { Thread } from "../model/thread.ts";
import type { ToolCall } from "../model/tool-call.ts";
import type { Turn } from "../model/turn.ts";
import { DAY_MS } from "../support/durations.ts";
import type { Subject } from "./identity.ts";

/** Nothing marks a turn in which Codex was killed. One that has rested this long is sent as it is. */
export const LONGEST_REST_MS = DAY_MS;

export const givenUpAt = ({ endedAt }: Turn): number => (endedAt ?? 0) + LONGEST_REST_MS;

/** Whether a later turn has run from start to end since the last sign of life in this one. */
function wasLeftBehind({ thread, turn }: PlacedTurn): boolean {
  const last = thread.turns.findLast(({ settled }) => settled);
  const lastLine = (turn.requests.at(-1) ?? turn).source.line;
  if (!last || last.index < turn.index) return false;
  return (
    (last.startedAt ?? 0) >= (turn.endedAt ?? 0) &&
    (last.source.line > lastLine || last.source.file !== turn.source.file)
  );
}

/** From Codex 0.133, the usage of a request that was interrupted in its tool call shows only in the next running total. */
function mayYetBePaid({ turns, calls }: Thread<"calls">, turn: Turn, request: Request): boolean {
  if (request.missing !== "interrupted" || calls.of(request).length === 0) return false;
  return !turns.slice(turn.index).some(({ requests }) => requests.some(({ usage }) => usage));
}

/**
 * While turns overlap, several processes may be writing, and a `token_count` does not say whose it is. From this line
 * on, a request without a usage record may still move to another turn. A completed turn keeps what it has.
 */
function contestedFrom({ thread, turn }: PlacedTurn): number {
  const overlaps = (other: Turn) => {
    if (turn.settled) return !other.settled && other.index > turn.index && (other.startedAt ?? 0) < (turn.endedAt ?? 0);
    if (other.index >= turn.index) return other.index > turn.index;
    return !other.settled || (other.endedAt ?? 0) > (turn.startedAt ?? 0);
  };
  const other = turn.status === "completed" && turn.settled ? undefined : thread.turns.find(overlaps);
  return other?.source.line ?? Number.POSITIVE_INFINITY;
}

/** Usage alone does not show whether a request was a sample or a compaction, and a call's result can correct its end. */
function isKnownWhole({ calls }: Thread<"calls">, request: Request): boolean {
  const isShown = ({ endedAt }: ToolCall) => request.responseId !== null || endedAt !== null;
  return request.usage !== null && calls.of(request).some(isShown);
}

/** Gives the test for whether a span of this turn is final. */
export function finalityIn(placed: PlacedTurn<"calls">, now: number): (subject: Subject) => boolean {
  const { thread, turn } = placed;
  if (givenUpAt(turn) <= now || (!turn.settled && wasLeftBehind(placed))) return () => true;
  // The parent may not yet have written the call that prompted this turn, and that decides its trace.
  if (!turn.settled && isChild(thread) && turn.origin?.prompted === false) return () => false;

  const contested = contestedFrom(placed);
  return (subject) => {
    if (subject.of === "turn" || subject.request === null) return turn.settled;
    const { request } = subject;
    if (request.responseId === null && request.source.line > contested) return false;
    if (subject.of === "request" && mayYetBePaid(thread, turn, request)) return false;
    return (
      turn.settled || request !== turn.requests.at(-1) || (subject.of === "request" && isKnownWhole(thread, request))
    );
  };
}
