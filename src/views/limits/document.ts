import type { SteepClimb, WindowUse } from "../../analysis/limits/limits.ts";
import type { Climb } from "../../analysis/limits/rises.ts";
import type { Finding } from "../../model/findings.ts";
import type { Totals } from "../../model/totals.ts";
import { findingDocument, isoTime, sourceDocument, usageDocument } from "../kit/document.ts";
import { requestCount } from "../kit/requests.ts";

/** What `inspect limits --json` prints. docs/limits.md describes the fields. */

const amounts = (totals: Totals) => ({
  usage: usageDocument(totals.usage),
  requests: requestCount(totals),
  unrecordedRequests: totals.unrecordedRequests,
});

const rise = ({ from, to, since, at, source }: Climb) => ({
  from,
  to,
  since: isoTime(since),
  at: isoTime(at),
  source: sourceDocument(source),
});

const climbDocument = (climb: SteepClimb) => ({
  ...rise(climb),
  ...amounts(climb.totals),
  turns: climb.turns.map(({ session, thread, turn, totals, source }) => ({
    sessionId: session.id,
    threadId: thread.id,
    turn,
    ...amounts(totals),
    source: sourceDocument(source),
  })),
});

function windowDocument(window: WindowUse) {
  const { endedEarly } = window;
  return {
    limitId: window.limitId,
    limitName: window.limitName,
    minutes: window.minutes,
    resetsAt: isoTime(window.resetsAt),
    firstAt: isoTime(window.firstAt),
    lastAt: isoTime(window.lastAt),
    firstPercent: window.firstPercent,
    lastPercent: window.lastPercent,
    endedEarly: endedEarly && {
      by: endedEarly.by,
      at: isoTime(endedEarly.at),
      source: sourceDocument(endedEarly.source),
    },
    ...amounts(window.totals),
    withoutReading: amounts(window.withoutReading),
    sessions: window.sessions.map(({ session, totals }) => ({ id: session.id, ...amounts(totals) })),
    rises: window.rises.map((one) => ({ ...rise(one), afterIdle: one.afterIdle })),
    steepest: window.steepest.map(climbDocument),
  };
}

export const limitsDocument = (windows: readonly WindowUse[], findings: readonly Finding[]) => ({
  schemaVersion: 1,
  windows: windows.map(windowDocument),
  findings: findings.map(findingDocument),
});
