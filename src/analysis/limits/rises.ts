// Turns a window's readings into rises, and asks of each whether the requests in these files can account for it.
import type { Source } from "../../model/source.ts";
import { sum, type Usage, uncachedInput } from "../../model/usage.ts";
import { largest, smallest } from "../../support/collections.ts";
import { HOUR_MS, MINUTE_MS } from "../../support/durations.ts";
import { between, type MeteredRequest, type PlacedReading } from "./activity.ts";
import type { Point } from "./reset-dates.ts";
import type { ObservedWindow } from "./windows.ts";

/** From one reading to a higher one. */
export interface LimitStep {
  before: Point;
  after: Point;
  from: number;
  to: number;
}

/** A step up from one reading to the next. */
export interface Rise extends LimitStep {
  /** True if it is of more than a point, and nothing ran here for some minutes between its readings. */
  spansPause: boolean;
  /** True if it came over a pause, and is far more than the requests in these files can have used. */
  unexplained: boolean;
  /** True if it is unexplained, and no request at all ran between its readings. */
  afterIdle: boolean;
  /** True if it is unexplained only for want of other rises, which would show what the request before the pause took. */
  unweighed: boolean;
}

export const gainOf = ({ from, to }: Pick<LimitStep, "from" | "to">): number => to - from;
export const sourceOf = ({ after }: LimitStep): Source => after.reading.source;

/** The provider can take a moment to count a request, so a shorter pause proves nothing. */
const PAUSE_MS = 5 * MINUTE_MS;

/** Percentages are whole numbers, so the smallest request can tip one over. */
const ROUNDING_POINTS = 1;

/** A request is allowed this many times what its size took in the same window. */
const MARGIN = 3;

/** How tokens become percent is not public, so sizes are taken both in tokens and by the usual ratio of API prices. */
const MEASURES: ((usage: Usage) => number)[] = [
  (usage) => usage.total,
  (usage) => uncachedInput(usage) + usage.cachedInput / 10 + usage.output * 8,
];

/** A request that left no usage is taken to have sent its whole context, and to have missed the cache. */
const sizeOf = (requests: readonly MeteredRequest[], measure: (usage: Usage) => number): number =>
  sum(requests, ({ usage, contextTokens }) => (usage ? measure(usage) : (contextTokens ?? Number.POSITIVE_INFINITY)));

/**
 * The requests that the later reading can include and the earlier cannot. A reading is taken as its response begins, so
 * the request that brought the earlier one is among them, and the one that brought the later is not.
 */
export function requestsBehind({ before, after }: LimitStep, requests: readonly MeteredRequest[]): MeteredRequest[] {
  const { askedAt } = before.reading;
  return between(requests, askedAt < before.at ? askedAt + 1 : askedAt, after.at).filter(
    ({ reading, broughtReading, startedAt }) =>
      !(broughtReading && reading === after.reading) && startedAt <= Math.max(after.reading.askedAt, before.at),
  );
}

/** No response takes this long. The computer slept, and the request was sent again when it woke. */
const LONGEST_RESPONSE_MS = HOUR_MS;

const lastSentAt = (startedAt: number, endedAt: number): number =>
  endedAt - startedAt > LONGEST_RESPONSE_MS ? endedAt : startedAt;

function hasPause({ before, after }: LimitStep, requests: readonly MeteredRequest[]): boolean {
  let busyUntil = before.at;
  for (const { startedAt, at } of requests.toSorted((a, b) => a.startedAt - b.startedAt)) {
    if (lastSentAt(startedAt, at) - busyUntil >= PAUSE_MS) return true;
    busyUntil = Math.max(busyUntil, at);
  }
  return lastSentAt(after.reading.askedAt, after.at) - busyUntil >= PAUSE_MS;
}

type MostPoints = (requests: readonly MeteredRequest[]) => number;

/** Some requests, and the most points that they can have taken. */
interface Sample {
  requests: readonly MeteredRequest[];
  points: number;
}

/** With fewer pauses than this, the cheapest of them may itself hold use from elsewhere. */
const PAUSES_TO_LEARN_FROM = 3;

/**
 * Learns the most points that requests can take, from the times when readings followed each other closely. If they never
 * did, it learns from the pause with the smallest rise. Null if there is too little to learn from.
 */
function learnMostPoints({ points }: ObservedWindow, requests: readonly MeteredRequest[]): MostPoints | null {
  const close: Sample[] = [];
  const paused: Sample[] = [];
  let [before] = points;
  let [highest, countedUntil] = [before.percent, before.reading.askedAt];
  for (const point of points) {
    const { askedAt } = point.reading;
    const sample = {
      requests: between(requests, countedUntil + 1, askedAt),
      points: Math.max(0, point.percent - highest),
    };
    const isClose = lastSentAt(askedAt, point.at) - before.at < PAUSE_MS;
    if (sample.requests.every(({ usage }) => usage)) (isClose ? close : paused).push(sample);
    [before, highest, countedUntil] = [point, Math.max(highest, point.percent), Math.max(countedUntil, askedAt)];
  }
  const together = { requests: close.flatMap(({ requests }) => requests), points: sum(close, ({ points }) => points) };
  const samples = together.requests.length > 0 ? [together] : paused.length >= PAUSES_TO_LEARN_FROM ? paused : [];
  const rates = MEASURES.map((measure) => ({
    measure,
    points: smallest(samples, ({ requests, points }) => (points + ROUNDING_POINTS) / sizeOf(requests, measure)),
  }));
  if (!rates.every(({ points }) => Number.isFinite(points))) return null;
  return (some) => ROUNDING_POINTS + MARGIN * largest(rates, ({ measure, points }) => points * sizeOf(some, measure));
}

/** `requests` are all that may have counted against the window, oldest first. */
export function risesOf(window: ObservedWindow, requests: readonly MeteredRequest[]): Rise[] {
  let mostPoints: MostPoints | null | undefined;

  function judged(step: LimitStep): Rise {
    const behind = gainOf(step) > ROUNDING_POINTS ? requestsBehind(step, requests) : null;
    if (!behind || !hasPause(step, behind))
      return { ...step, spansPause: false, unexplained: false, afterIdle: false, unweighed: false };
    // A request that was cut off just after the earlier reading is the end of that work, and not work in the pause.
    const wasIdle = behind.every(({ at, usage }) => at <= step.before.at + (usage ? 0 : PAUSE_MS));
    if (mostPoints === undefined) mostPoints = learnMostPoints(window, requests);
    const unexplained = mostPoints ? gainOf(step) > mostPoints(behind) : wasIdle;
    return {
      ...step,
      spansPause: true,
      unexplained,
      afterIdle: unexplained && wasIdle,
      unweighed: unexplained && !mostPoints,
    };
  }

  const rises: Rise[] = [];
  let [before] = window.points;
  let from = before.percent;
  for (const after of window.points) {
    if (after.percent > from) rises.push(judged({ before, after, from, to: after.percent }));
    from = Math.max(from, after.percent);
    // A rise is not measured from a reading that was out of date, or it would seem to come in the moment after it.
    if (from - after.percent <= ROUNDING_POINTS) before = after;
  }
  return rises;
}

/**
 * A five-hour window moves several points for each point of the week. So where its rise is unexplained, so is the week's
 * at the same reading, however small.
 */
export function shareVerdicts(rises: ReadonlyMap<ObservedWindow, readonly Rise[]>): void {
  const unexplainedAt = new Set<PlacedReading>();
  for (const [, ofWindow] of [...rises].sort(([a], [b]) => (a.minutes ?? 0) - (b.minutes ?? 0))) {
    for (const rise of ofWindow) {
      rise.unexplained ||= unexplainedAt.has(rise.after.reading);
      if (rise.unexplained) unexplainedAt.add(rise.after.reading);
    }
  }
}

/** A climb lasts at most this share of its window: a quarter of an hour in five hours, or about 8 hours in a week. */
const CLIMB_SHARE = 1 / 20;
const USUAL_WINDOW_MINUTES = 300;
const CLIMBS_KEPT = 3;

/** A climb has levelled off when the next rise takes this many times as long as its own did, and this long at least. */
const SLOWER = 4;
const LEVEL_MS = 10 * MINUTE_MS;

export const durationOfStep = ({ before, after }: LimitStep): number => after.at - before.at;

/**
 * Some rises in a row. A step of one point shows only that the percentage tipped over. What tipped it was used since the
 * step before, so a climb begins there.
 */
function climbFrom(rises: readonly Rise[], start: number, { points, minutes }: ObservedWindow): LimitStep | null {
  const first = rises[start];
  if (!first || first.unexplained) return null;
  const before = gainOf(first) > ROUNDING_POINTS ? first.before : (rises[start - 1]?.after ?? points[0]);
  const longestMs = (minutes ?? USUAL_WINDOW_MINUTES) * MINUTE_MS * CLIMB_SHARE;
  // The request before a long pause may account for a rise, but so may anything that ran elsewhere in all that time.
  if (first.spansPause && durationOfStep(first) > Math.max(longestMs, HOUR_MS)) return null;
  let last = first;
  for (let steps = 1, next = rises[start + 1]; next && !next.unexplained; next = rises[start + ++steps]) {
    const hasLevelled =
      next.after.at - last.after.at > Math.max(LEVEL_MS, (SLOWER * (last.after.at - before.at)) / steps);
    if (hasLevelled || next.after.at - before.at > longestMs) break;
    last = next;
  }
  // A slow first rise is no part of the climb after it.
  const restMs = (last.after.at - first.after.at) / (last.to - first.to);
  if ((first.after.at - before.at) / gainOf(first) > Math.max(LEVEL_MS, SLOWER * restMs)) last = first;
  return { from: first.from, before, to: last.to, after: last.after };
}

/** The climbs that gained the most points while something ran here, the largest first. They do not overlap. */
export function steepestClimbs(rises: readonly Rise[], window: ObservedWindow): LimitStep[] {
  const candidates = rises.flatMap((_, start) => climbFrom(rises, start, window) ?? []);
  candidates.sort((a, b) => gainOf(b) - gainOf(a) || durationOfStep(a) - durationOfStep(b));
  const kept: LimitStep[] = [];
  for (const climb of candidates) {
    const overlaps = kept.some(({ from, to }) => climb.from < to && from < climb.to);
    const isWorthIt = kept.length === 0 || gainOf(climb) > ROUNDING_POINTS;
    if (!overlaps && isWorthIt && kept.length < CLIMBS_KEPT) kept.push(climb);
  }
  return kept;
}
