// Works out when a call ran. Codex writes a line when the model makes a call and another with its result, and between
// the two the call may have queued, waited for approval, run, and had its result held back. See docs/methods.md.
import type { Body } from "../../model/events.ts";
import type { Pause, ToolCall } from "../../model/tool-call.ts";
import type { Approver, CallDetail, Failure } from "../../model/tool-events.ts";

/** Starting a process and writing the lines takes up to this long. A shorter gap is not called a wait. */
const OVERHEAD_MS = 1000;

/** Codex also asks for approval of some calls that did not ask themselves. A slow sandbox does not explain a gap this long. */
const LONG_GAP_MS = 10_000;

/** A result that was held back is written within this time of what it was held for. */
const SAME_MOMENT_MS = 250;

/** What the file shows of one call. Times are milliseconds since 1970. */
export interface CallEvidence {
  detail: Pick<CallDetail, "kind" | "approval" | "longestMs">;
  calledAt: number;
  resultAt: number;
  /** The time of an event that was written the moment the tool ended. */
  finishedAt: number | null;
  /** How long the tool ran, by its own account. */
  ranMs: number | null;
  failure: Failure | null;
  /** When the last of the earlier calls in its response ended. */
  othersEndedAt: number | null;
  /** Results are written in the order of the calls, once the response has ended, and so no earlier than this. */
  writableAt: number;
  approver: Approver | null;
}

export type CallTimes = Pick<ToolCall, "startedAt" | "endedAt" | "waitedMs" | "queuedMs" | "waitedForPerson">;

const unseparated = (startedAt: number, endedAt: number): CallTimes => ({
  startedAt,
  endedAt,
  waitedMs: null,
  queuedMs: 0,
  waitedForPerson: false,
});

function isForPerson(
  { detail: { kind, approval }, failure, approver }: Pick<CallEvidence, "detail" | "failure" | "approver">,
  waitMs: number,
): boolean {
  if (kind === "question") return true;
  if (approver === "nobody" || approver === "reviewer") return false;
  if (approval === "asked" || failure?.refused) return true;
  return approver === "person" && approval === "possible" && waitMs >= LONG_GAP_MS;
}

/** The times of a call that is known to have run from `startedAt` to `endedAt`. */
function afterWait(evidence: CallEvidence, startedAt: number, endedAt: number): CallTimes {
  const { calledAt, othersEndedAt } = evidence;
  const waitedMs = startedAt - calledAt;
  if (waitedMs <= OVERHEAD_MS) return { ...unseparated(calledAt, endedAt), waitedMs: 0 };
  // A call that began while an earlier one still ran did not queue behind it.
  const behindMs = othersEndedAt !== null && othersEndedAt <= startedAt + OVERHEAD_MS ? othersEndedAt - calledAt : 0;
  const restMs = waitedMs - Math.max(0, behindMs);
  if (restMs <= OVERHEAD_MS) return { startedAt, endedAt, waitedMs, queuedMs: waitedMs, waitedForPerson: false };
  const queuedMs = behindMs > OVERHEAD_MS ? behindMs : 0;
  return { startedAt, endedAt, waitedMs, queuedMs, waitedForPerson: isForPerson(evidence, restMs) };
}

/** The times of a call whose result does not say how long it ran. */
function withoutDuration(evidence: CallEvidence, endedAt: number, heldBack: boolean): CallTimes {
  const { calledAt, failure, othersEndedAt } = evidence;
  const { kind, longestMs } = evidence.detail;
  const beyondLimit = longestMs !== null && endedAt - calledAt > longestMs + OVERHEAD_MS;
  // A call that was interrupted after Codex would have returned from it had never begun.
  const neverRan =
    kind === "question" || failure?.outcome === "not-run" || (failure?.outcome === "aborted" && beyondLimit);
  if (heldBack && (neverRan || longestMs !== null) && failure?.outcome !== "aborted")
    return unseparated(calledAt, neverRan ? calledAt : Math.min(endedAt, calledAt + (longestMs ?? 0)));
  if (neverRan) return afterWait(evidence, endedAt, endedAt);
  if (beyondLimit) return afterWait(evidence, endedAt - longestMs, endedAt);
  // Commands run side by side. The other tools run one at a time.
  const queued = longestMs === null && othersEndedAt !== null && othersEndedAt - calledAt > OVERHEAD_MS;
  if (!queued) return unseparated(calledAt, endedAt);
  return afterWait(evidence, heldBack ? endedAt : Math.min(othersEndedAt, endedAt), endedAt);
}

export function timesOf(evidence: CallEvidence): CallTimes {
  const { calledAt, resultAt, finishedAt, ranMs, writableAt } = evidence;
  const endedAt = Math.max(calledAt, finishedAt ?? resultAt);
  const heldBack =
    finishedAt === null && writableAt - calledAt > OVERHEAD_MS && resultAt - writableAt <= SAME_MOMENT_MS;
  if (ranMs === null) return withoutDuration(evidence, endedAt, heldBack);
  // The call ran at some time before its result could be written. Most calls start at once.
  if (heldBack && endedAt - calledAt - ranMs > OVERHEAD_MS) return unseparated(calledAt, calledAt + ranMs);
  return afterWait(evidence, Math.max(calledAt, endedAt - ranMs), endedAt);
}

/** The wait for a person of a call that a script made, from the event that ends that call at `at`. */
export function pauseOf(
  { startedAt, durationMs, failure }: Body<"tool-ended">,
  at: number,
  script: Pick<CallEvidence, "detail" | "calledAt" | "approver">,
): Pause | null {
  if (startedAt === null) return null;
  const [from, to] = [Math.max(startedAt, script.calledAt), at - (durationMs ?? 0)];
  const detail = { ...script.detail, approval: script.detail.approval === "asked" ? "asked" : "possible" } as const;
  return to - from > OVERHEAD_MS && isForPerson({ detail, failure, approver: script.approver }, to - from)
    ? [from, to]
    : null;
}
