// What `inspect limits` gives to programs: its JSON document, and its rows for CSV.
import type { StoppedTurn } from "../../analysis/limits/activity.ts";
import type { LimitUse, SteepClimb, WindowUse } from "../../analysis/limits/limits.ts";
import { gainOf, type LimitStep, type Rise, sourceOf } from "../../analysis/limits/rises.ts";
import type { Finding } from "../../model/findings.ts";
import type { Totals } from "../../model/totals.ts";
import { sum } from "../../model/usage.ts";
import {
  type FindingDocument,
  findingDocument,
  isoTime,
  type SourceDocument,
  sourceDocument,
  type UsageDocument,
  usageDocument,
} from "../kit/document.ts";
import { requestCount } from "../kit/requests.ts";
import { type Sheet, sheet, usageFields } from "../kit/sheet.ts";

interface RequestsDocument {
  usage: UsageDocument;
  /** With and without usage. */
  requests: number;
  /** Those without usage. They are in no figure of `usage`. */
  unrecordedRequests: number;
}

interface StepDocument {
  /** The percentage before. */
  from: number;
  to: number;
  /** The time of the earlier reading. */
  since: string | null;
  /** The time of the later reading. */
  at: string | null;
  /** The line of the later reading. */
  source: SourceDocument;
}

interface RiseDocument extends StepDocument {
  /** It came over a pause, and is far more than the requests in these files can have used. It is in none of `steepest`. */
  unexplained: boolean;
  /** It is unexplained, and nothing at all was running here. */
  afterIdle: boolean;
}

/** Some rises in a row, with the requests that they can include. That leaves out the one that brought the last reading. */
interface ClimbDocument extends StepDocument, RequestsDocument {
  /** The largest first. `source` is a turn's first request among those counted. */
  turns: (RequestsDocument & { sessionId: string; threadId: string; turn: number; source: SourceDocument })[];
  /** Requests in the same time that came without a reading. */
  withoutReading: RequestsDocument;
}

interface StoppedTurnDocument {
  threadId: string;
  turn: number;
  at: string | null;
  /** The line that ends the turn. */
  source: SourceDocument;
}

/** One stretch of one limit, from one reset to the next, with the requests that named it. */
interface LimitWindowDocument extends RequestsDocument {
  limitId: string;
  limitName: string | null;
  /** The window's length: 300 for five hours, 10080 for a week. */
  minutes: number | null;
  resetsAt: string | null;
  /** The time of the first reading. */
  firstAt: string | null;
  lastAt: string | null;
  firstPercent: number;
  /** The highest reading. */
  lastPercent: number;
  /** When it was first seen at 100%, or first stopped a turn. */
  ranOutAt: string | null;
  /** The turns that this limit ended. */
  stoppedTurns: StoppedTurnDocument[];
  /** By how much the balance of credits fell after it ran out. Null if no reading gives a balance. */
  creditsSpent: number | null;
  /** Set if a new window took over before the reset date. Signing in to another account can look like a `reset`. */
  endedEarly: { by: "reset" | "new-date"; at: string | null; source: SourceDocument } | null;
  /** Readings with a second reset date and a percentage of their own. They are not believed, but their requests count. */
  strayReadings: number;
  /** Requests in its time that came without a reading. They may or may not have counted. */
  withoutReading: RequestsDocument;
  /** Requests in its time that named another limit, and may have counted against this one. They are in `steepest`. */
  underOtherLimit: RequestsDocument;
  /** The largest first, each with its subagents. */
  sessions: (RequestsDocument & { id: string })[];
  /** Each step up from one reading to the next. */
  rises: RiseDocument[];
  /** The largest first. */
  steepest: ClimbDocument[];
}

export interface LimitsDocument {
  schemaVersion: 1;
  /** Oldest first. */
  windows: LimitWindowDocument[];
  /** Turns that a usage limit ended, where the readings do not show which. */
  otherStoppedTurns: StoppedTurnDocument[];
  /** How many of the oldest windows `--limit` left out. */
  omitted: { windows?: number };
  findings: FindingDocument[];
}

const requestsDocument = (totals: Totals): RequestsDocument => ({
  usage: usageDocument(totals.usage),
  requests: requestCount(totals),
  unrecordedRequests: totals.unrecordedRequests,
});

const stepDocument = (step: LimitStep): StepDocument => ({
  from: step.from,
  to: step.to,
  since: isoTime(step.before.at),
  at: isoTime(step.after.at),
  source: sourceDocument(sourceOf(step)),
});

const climbDocument = (climb: SteepClimb): ClimbDocument => ({
  ...stepDocument(climb),
  ...requestsDocument(climb.totals),
  turns: climb.turns.map(({ session, thread, turn, totals, source }) => ({
    sessionId: session.id,
    threadId: thread.id,
    turn,
    ...requestsDocument(totals),
    source: sourceDocument(source),
  })),
  withoutReading: requestsDocument(climb.withoutReading),
});

const stopDocument = ({ thread, turn, at, source }: StoppedTurn): StoppedTurnDocument => ({
  threadId: thread.id,
  turn,
  at: isoTime(at),
  source: sourceDocument(source),
});

function windowDocument(window: WindowUse): LimitWindowDocument {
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
    ranOutAt: isoTime(window.ranOutAt),
    stoppedTurns: window.stoppedTurns.map(stopDocument),
    creditsSpent: window.creditsSpent,
    endedEarly: endedEarly && {
      by: endedEarly.by,
      at: isoTime(endedEarly.at),
      source: sourceDocument(endedEarly.source),
    },
    strayReadings: window.strays.length,
    ...requestsDocument(window.totals),
    withoutReading: requestsDocument(window.withoutReading),
    underOtherLimit: requestsDocument(window.underOtherLimit),
    sessions: window.sessions.map(({ session, totals }) => ({ id: session.id, ...requestsDocument(totals) })),
    rises: window.rises.map((rise) => ({
      ...stepDocument(rise),
      afterIdle: rise.afterIdle,
      unexplained: rise.unexplained,
    })),
    steepest: window.steepest.map(climbDocument),
  };
}

/** Holds the `newest` windows. */
export function limitsDocument(use: LimitUse, newest: number, findings: readonly Finding[]): LimitsDocument {
  const leftOut = Math.max(0, use.windows.length - newest);
  return {
    schemaVersion: 1,
    windows: use.windows.slice(leftOut).map(windowDocument),
    otherStoppedTurns: use.otherStoppedTurns.map(stopDocument),
    omitted: leftOut > 0 ? { windows: leftOut } : {},
    findings: findings.map(findingDocument),
  };
}

const pointsOf = (rises: readonly Rise[]): number => Number(sum(rises, gainOf).toFixed(2));

export const limitsSheet = (windows: readonly WindowUse[]): Sheet =>
  sheet(windows, {
    limit_id: ({ limitId }) => limitId,
    minutes: ({ minutes }) => minutes,
    resets_at: ({ resetsAt }) => isoTime(resetsAt),
    first_at: ({ firstAt }) => isoTime(firstAt),
    last_at: ({ lastAt }) => isoTime(lastAt),
    first_percent: ({ firstPercent }) => firstPercent,
    last_percent: ({ lastPercent }) => lastPercent,
    idle_points: ({ rises }) => pointsOf(rises.filter(({ afterIdle }) => afterIdle)),
    sessions: ({ sessions }) => sessions.length,
    ...usageFields<WindowUse>(),
    unexplained_points: ({ rises }) => pointsOf(rises.filter(({ unexplained }) => unexplained)),
    stopped_turns: ({ stoppedTurns }) => stoppedTurns.length,
    credits_spent: ({ creditsSpent }) => creditsSpent,
  });
