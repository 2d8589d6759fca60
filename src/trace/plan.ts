import {
  type Family,
  familiesOf,
  type PlacedTurn,
  placedTurns,
  turnsByOrigin,
  withDescendants,
} from "../model/family.ts";
import type { TimelineNeeds } from "../model/needs.ts";
import { isBounded, type Period, turnInPeriod } from "../model/period.ts";
import type { Thread } from "../model/thread.ts";
import type { Turn } from "../model/turn.ts";
import { entryOf, largest } from "../support/collections.ts";
import { factsOf, type MissFinder, type SpanOptions, type ThreadFacts } from "./attributes.ts";
import { sessionBody, TurnBodies } from "./bodies.ts";
import { finalityIn, givenUpAt } from "./finality.ts";
import { FamilyIds, isSample, PLAIN_VIEW, type Subject, standsForRemoved } from "./identity.ts";
import type { PlannedSpan, SpanContext } from "./span.ts";

export const DEFAULT_SPAN_OPTIONS: SpanOptions = { ...PLAIN_VIEW, tagProject: false, user: null, pricer: null };

export interface PlanEntry {
  span: PlannedSpan;
  /** What the record of deliveries knows it by. A span that went out unfinished has another key once it has ended. */
  key: string;
  /** False while the rest of the rollout can still change it. */
  isFinal: boolean;
}

/** The spans of one turn, or the one span of a session. This is plain data, so a worker thread can make it. */
export interface TurnPlan {
  /** As the spans name the thread, and the one at the top of its family. */
  threadId: string;
  sessionId: string;
  /** Null for the span of a session. */
  turn: Pick<Turn, "index" | "id" | "startedAt"> | null;
  entries: PlanEntry[];
  /** Whether a request is left out because its usage may yet come. */
  hasOmissions: boolean;
  /** When all of them will count as final, if nothing more is written. */
  finalAt: number;
  /** If one span stands for requests that a migration removed: that span, and the time in which they were made. */
  removed: { spanId: string; period: Period } | null;
}

/** Asks for a part of the plan. Its spans are the same as in the whole, ids included. */
export interface PlanScope {
  /** A trace of a whole session always has all its turns. */
  isWanted?: (turn: Turn) => boolean;
  findMisses?: MissFinder;
}

/** The turns with a request in the period, and the turns that prompted them, so that no span lacks its parent. */
export function scopeOfPeriod(threads: readonly Thread[], period: Period): PlanScope {
  if (!isBounded(period)) return {};
  const turns = new Set<Turn>();
  for (const { thread, turn } of placedTurns(threads)) if (turnInPeriod(period, turn, thread)) turns.add(turn);
  for (const { origin } of turns) if (origin?.prompted) turns.add(origin.turn);
  return { isWanted: (turn) => turns.has(turn) };
}

const isUnfinished = (subject: Subject, { status }: Turn): boolean =>
  status === "unfinished" && (subject.of === "turn" || (subject.of === "tool" && subject.call.endedAt === null));

/** Rolled-back turns lay between their neighbours. What was cut from the start of a subagent's file has no known time. */
function periodOfRemoved({ thread, turn }: PlacedTurn): Period {
  // Bounds are finite, since a plan travels as JSON.
  if (!standsForRemoved(turn)) return { from: 0, to: Number.MAX_SAFE_INTEGER };
  const previous = thread.turns[turn.index - 2];
  const from = largest(previous ? [previous, ...previous.requests] : [], ({ endedAt }) => endedAt ?? 0);
  return { from: from + 1, to: (turn.startedAt ?? 0) + 1 };
}

function planTurn(
  placed: PlacedTurn<TimelineNeeds>,
  ids: FamilyIds<TimelineNeeds>,
  facts: ThreadFacts,
  now: number,
): TurnPlan {
  const { turn } = placed;
  const root = ids.turn(placed);
  const { traceId } = root;
  const bodies = new TurnBodies(facts, turn);
  const isFinal = finalityIn(placed, now);
  const entries: PlanEntry[] = [];
  let removed: TurnPlan["removed"] = null;
  let unusedInstall = ids.installBefore(placed);
  let latestRequest: SpanContext | null = null;

  const subjects = ids.subjects(placed);
  for (const { subject, spanId } of subjects) {
    const body = bodies.of(subject);
    let parent: SpanContext | null = root;
    let links: SpanContext[] = [];
    if (subject.of === "turn") {
      ({ parent, links } = ids.placeOf(placed));
    } else if (subject.of === "request") {
      // A request is known by its usage, so one that may yet get some has no id.
      latestRequest = subject.request.usage || isFinal(subject) ? { traceId, spanId } : null;
      if (!latestRequest) continue;
      if (subject.request.onlyInTotal === "migration") removed = { spanId, period: periodOfRemoved(placed) };
      if (unusedInstall && isSample(subject)) [links, unusedInstall] = [[unusedInstall], null];
    } else if (subject.of === "install") {
      if (subject.request && latestRequest) links = [latestRequest];
      unusedInstall = { traceId, spanId };
    } else if (subject.call.hosted) {
      // The provider runs a hosted tool inside the request. Every other tool runs between requests.
      if (!latestRequest) continue;
      parent = latestRequest;
    }
    entries.push({
      span: { traceId, spanId, parentSpanId: parent?.spanId ?? null, ...body, links },
      key: isUnfinished(subject, turn) ? `${spanId} unfinished` : spanId,
      isFinal: isFinal(subject),
    });
  }
  const { threadId, sessionId } = facts;
  const { index, id, startedAt } = turn;
  return {
    threadId,
    sessionId,
    turn: { index, id, startedAt },
    entries,
    hasOmissions: entries.length < subjects.length,
    finalAt: givenUpAt(turn),
    removed,
  };
}

/** A session can always go on, so its span is sent again whenever it has grown. */
function planSession(family: Family<TimelineNeeds>, context: SpanContext, facts: ThreadFacts): TurnPlan {
  const span = { ...context, parentSpanId: null, ...sessionBody(family, facts), links: [] };
  const entries = [{ span, key: `${span.spanId} until ${span.endMs}`, isFinal: true }];
  return {
    threadId: facts.threadId,
    sessionId: facts.sessionId,
    turn: null,
    entries,
    hasOmissions: false,
    finalAt: 0,
    removed: null,
  };
}

/** Plans one turn at a time, each child's turn after the turn that it stands under. */
export function* planSpans(
  threads: readonly Thread<TimelineNeeds>[],
  options: SpanOptions,
  { isWanted = () => true, findMisses }: PlanScope = {},
): Generator<TurnPlan> {
  const now = Date.now();
  for (const family of familiesOf(threads)) {
    const [top] = family;
    const ids = new FamilyIds(family, options);
    const known = new Map<Thread, ThreadFacts>();
    const facts = (thread: Thread<TimelineNeeds>) =>
      entryOf(known, thread, () => factsOf(thread, top, options, findMisses));
    const { session } = ids;
    if (session) yield planSession(family, session, facts(top));
    const byOrigin = turnsByOrigin(family);
    for (const first of byOrigin.get(undefined) ?? [])
      for (const placed of withDescendants(first, byOrigin))
        if (session || isWanted(placed.turn)) yield planTurn(placed, ids, facts(placed.thread), now);
  }
}

export const spansOf = ({ entries }: TurnPlan): PlannedSpan[] => entries.map(({ span }) => span);

/** Turns are sent together until they have this many spans, which is enough to keep every connection busy. */
const SPANS_IN_A_ROUND = 2048;

/** Gathers turns into rounds. Nothing is read while a round is sent, so reading cannot use up the receiver's time. */
export class Rounds {
  private turns: TurnPlan[] = [];
  private spans = 0;

  /** Gives the round once it is full. */
  add(plan: TurnPlan): TurnPlan[] | null {
    if (plan.entries.length > 0) this.turns.push(plan);
    this.spans += plan.entries.length;
    return this.spans >= SPANS_IN_A_ROUND ? this.end() : null;
  }

  end(): TurnPlan[] | null {
    this.spans = 0;
    return this.turns.length > 0 ? this.turns.splice(0) : null;
  }
}
