// Works out which reset dates belong together. A date usually stands for one window of one account, but the provider also
// gives a window several: a date can wander, roll on with the clock, move away and back, or alternate with a second one.

import type { Time } from "../../model/source.ts";
import { groupBy } from "../../support/collections.ts";
import { MINUTE_MS } from "../../support/durations.ts";
import type { PlacedReading } from "./activity.ts";

/** Dates this close are of one window. A window's first reading is usually some seconds off the rest. */
export const RESET_TOLERANCE_MS = 2 * MINUTE_MS;

/** One of the provider's counters gives the same date to within a second or two. A second counter can be 10 s off. */
const COUNTER_TOLERANCE_MS = 3000;

/** Sessions that run at once report slightly different percentages. A fall of this many points means nothing. */
export const JITTER_POINTS = 2;

/** A stray counter answers at most this many requests in a row. The most that was seen is three. */
const STRAY_READINGS = 4;

/** One percentage of one window. */
export interface Point {
  at: number;
  percent: number;
  resetsAt: Time;
  reading: PlacedReading;
}

export type Points = [Point, ...Point[]];

/** The readings that give one date, to within some tolerance. */
class SameDate {
  readonly points: Point[] = [];
  highest = 0;
  /** If it is a stray counter: the one that it ran beside. */
  straysFrom: SameDate | null = null;
  private joined: SameDate = this;

  constructor(readonly date: number) {}

  /** The same object for all dates that were joined, however indirectly. */
  get group(): SameDate {
    let root: SameDate = this;
    while (root.joined !== root) {
      root.joined = root.joined.joined;
      root = root.joined;
    }
    return root;
  }

  add(point: Point): this {
    this.points.push(point);
    this.highest = Math.max(this.highest, point.percent);
    return this;
  }

  join(other: SameDate): void {
    other.group.joined = this.group;
  }
}

interface DatedPoint {
  point: Point;
  date: number;
  /** The readings of its exact date, and those of any date near it. */
  counter: SameDate;
  near: SameDate;
}

function sameDates(dates: readonly number[], toleranceMs: number): Map<number, SameDate> {
  const byDate = new Map<number, SameDate>();
  let previous = Number.NEGATIVE_INFINITY;
  for (const date of dates) {
    byDate.set(date, (date - previous <= toleranceMs && byDate.get(previous)) || new SameDate(date));
    previous = date;
  }
  return byDate;
}

function datedPoints(points: readonly Point[]): DatedPoint[] {
  const dates = [...new Set(points.map(({ resetsAt }) => resetsAt))]
    .filter((date) => date !== null)
    .sort((a, b) => a - b);
  const [counters, nears] = [sameDates(dates, COUNTER_TOLERANCE_MS), sameDates(dates, RESET_TOLERANCE_MS)];
  const dated: DatedPoint[] = [];
  for (const point of points) {
    const date = point.resetsAt ?? Number.NaN;
    const counter = counters.get(date)?.add(point);
    const near = nears.get(date)?.add(point);
    if (counter && near) dated.push({ point, date, counter, near });
  }
  return dated;
}

/** Splits a list wherever the key changes. */
function stretchesOf<T>(values: readonly T[], keyOf: (value: T) => unknown): { first: T; last: T; length: number }[] {
  const stretches: { first: T; last: T; length: number }[] = [];
  for (const value of values) {
    const stretch = stretches.at(-1);
    if (stretch && keyOf(stretch.last) === keyOf(value)) {
      stretch.last = value;
      stretch.length++;
    } else stretches.push({ first: value, last: value, length: 1 });
  }
  return stretches;
}

/** An unused window has not begun, so its date stays one whole length ahead of the clock. Some dates always roll on so. */
function joinRolling(dated: readonly DatedPoint[], lengthMs: number): void {
  for (const [index, { point, date, near }] of dated.entries()) {
    const before = dated[index - 1];
    if (!before || before.near === near || point.at > before.date) continue;
    const { askedAt } = before.point.reading;
    const wasUnused =
      before.near.highest === 0 && Math.min(before.date, date) - askedAt >= lengthMs - RESET_TOLERANCE_MS;
    const keepsDistance = (earlier: Point | undefined) =>
      earlier?.resetsAt != null && Math.abs(earlier.resetsAt - earlier.at - (date - point.at)) <= RESET_TOLERANCE_MS;
    const hasRolled =
      point.percent >= before.point.percent && keepsDistance(before.point) && keepsDistance(before.near.points[0]);
    if (wasUnused || hasRolled) before.near.join(near);
  }
}

/** A turn runs under one account, so two dates in one turn are no sign of a second one. */
const inOneTurn = (a: DatedPoint, b: DatedPoint): boolean =>
  a.point.reading.turn === b.point.reading.turn && b.point.at < a.date;

/** Where two counters disagree, the stray one is that which never gets as high, since it sees few of the requests. */
function markStray(low: DatedPoint, high: DatedPoint): void {
  if (high.point.percent - low.point.percent <= JITTER_POINTS) return;
  if (low.counter.highest < high.counter.highest) low.counter.straysFrom = high.counter;
  if (high.counter.highest < low.counter.highest) high.counter.straysFrom = low.counter;
}

/** A few readings, of a window that was already open beside the other. One that an early reset opened is new. */
function isLoneStray(low: DatedPoint, high: DatedPoint, lengthMs: number): boolean {
  const askedAt = Math.min(low.point.reading.askedAt, high.point.reading.askedAt);
  return (
    low.near !== high.near &&
    low.near.points.length <= STRAY_READINGS &&
    high.point.percent - low.point.percent > JITTER_POINTS &&
    low.date - lengthMs < askedAt - RESET_TOLERANCE_MS
  );
}

/** Too soon for signing in to another account, using it, and signing in to the first again. */
const QUICK_RETURN_MS = 5 * MINUTE_MS;

/** For some hours or days, a second counter with a date of its own can answer a request now and then. */
function joinAlternating(ofThread: readonly DatedPoint[], lengthMs: number): void {
  const stretches = stretchesOf(ofThread, ({ counter }) => counter);
  for (const [index, { first, last, length }] of stretches.entries()) {
    const [before, after] = [stretches[index - 1]?.last, stretches[index + 1]?.first];
    if (!before) continue;
    const returns = after?.counter === before.counter && length <= STRAY_READINGS;
    if (
      returns &&
      (inOneTurn(before, first) || inOneTurn(last, after) || after.point.at - before.point.at < QUICK_RETURN_MS)
    ) {
      before.near.join(first.near);
      markStray(first, before);
      markStray(after, last);
    }
    const [low, high] = first.point.percent < before.point.percent ? [first, before] : [before, first];
    if (inOneTurn(before, first) && isLoneStray(low, high, lengthMs)) {
      high.near.join(low.near);
      markStray(low, high);
    }
  }
}

/** A date has only moved away and back if the percentage climbed straight through, and mostly under the other date. */
function joinMovedAndBack(dated: readonly DatedPoint[]): void {
  const stretches = stretchesOf(dated, ({ near }) => near.group);
  for (const [index, { first, last, length }] of stretches.entries()) {
    const [before, after] = [stretches[index - 1]?.last, stretches[index + 1]?.first];
    if (!before || before.near !== after?.near || length < first.near.points.length) continue;
    const [from, to] = [before.point.percent, after.point.percent];
    const gain = last.point.percent - first.point.percent;
    if (from <= first.point.percent && last.point.percent <= to && gain > 0 && 2 * gain >= to - from)
      before.near.join(first.near);
  }
}

/** A stray counter is not believed while the other is seen, nor for a few readings on either side. Beyond, it stands alone. */
function isStray({ point, counter: { points, straysFrom } }: DatedPoint): boolean {
  if (!straysFrom || point.at > straysFrom.date) return false;
  const [from = 0, to = 0] = [straysFrom.points[0]?.at, straysFrom.points.at(-1)?.at];
  if (point.at < from) return (points[STRAY_READINGS]?.at ?? from) >= from;
  return point.at <= to || (points.at(-1 - STRAY_READINGS)?.at ?? to) <= to;
}

/**
 * Takes the points of one limit and one window length, oldest first. Those in one group are of one account, and of one
 * window unless it was reset. `strays` are in the groups too, but their percentages are not the window's.
 */
export function groupByResetDate(points: readonly Point[], lengthMs: number): { groups: Points[]; strays: Set<Point> } {
  const dated = datedPoints(points);
  joinRolling(dated, lengthMs);
  const inTurns = dated.filter(({ point }) => point.reading.turn !== null);
  for (const ofThread of groupBy(inTurns, ({ point }) => point.reading.threadId).values())
    joinAlternating(ofThread, lengthMs);
  joinMovedAndBack(dated);

  const groupOf = new Map<Time, SameDate>();
  for (const { date, near } of dated) groupOf.set(date, near.group);
  return {
    groups: [...groupBy(points, ({ resetsAt }) => groupOf.get(resetsAt)).values()],
    strays: new Set(dated.filter(isStray).map(({ point }) => point)),
  };
}
