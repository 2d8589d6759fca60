import type { Source, Time } from "../../model/source.ts";
import { entryOf } from "../../support/collections.ts";
import { MINUTE_MS } from "../../support/durations.ts";
import { firstFrom, type PlacedReading } from "./activity.ts";
import { groupByResetDate, JITTER_POINTS, type Point, type Points, RESET_TOLERANCE_MS } from "./reset-dates.ts";

/** One five-hour or weekly stretch of one limit, from one reset to the next, as far as the files show it. */
export interface ObservedWindow {
  limitId: string;
  limitName: string | null;
  minutes: number | null;
  /** As the latest reading of `lastPercent` gives it. */
  resetsAt: Time;
  points: Points;
  /** Readings of a second counter, with a reset date and a percentage of its own. Their requests count here. */
  strays: Point[];
  firstAt: number;
  lastAt: number;
  firstPercent: number;
  /** The highest reading. Usage never falls within a window, so a lower reading after it is an old one. */
  lastPercent: number;
  /** The first reading of `lastPercent`. */
  peak: Point;
  /** Set if a new window took over for good before this one's reset date: at a lower percentage, or with only a new date. */
  endedEarly: { by: "reset" | "new-date"; at: number; source: Source } | null;
}

const lengthOf = (minutes: number | null): number => (minutes ?? Number.POSITIVE_INFINITY) * MINUTE_MS;

/** From the window's start to its reset. Without a reset date, only its readings tell. */
export function spanOf({ resetsAt, minutes, firstAt, lastAt, endedEarly }: ObservedWindow): [from: number, to: number] {
  const start = resetsAt === null || minutes === null ? firstAt : resetsAt - lengthOf(minutes);
  return [Math.min(start, firstAt), endedEarly?.at ?? Math.max(resetsAt ?? lastAt, lastAt)];
}

const isSameDate = (a: Time, b: Time): boolean => Math.abs((a ?? 0) - (b ?? 0)) <= RESET_TOLERANCE_MS;

function hasExpired({ resetsAt, firstAt, minutes }: ObservedWindow, point: Point): boolean {
  if (resetsAt === null) return point.at - firstAt > lengthOf(minutes);
  return point.at > resetsAt && !isSameDate(resetsAt, point.resetsAt);
}

/** The provider was seen to give seven readings in a row that were out of date. */
const READINGS_AHEAD = 12;

/**
 * A reset that keeps the date shows only as a fall, in a reading that is newer than the peak. Readings can be out of date,
 * and then the percentage soon leaps back. If no reading follows, the fall must be deep.
 */
function isReset({ peak }: ObservedWindow, points: readonly Point[], index: number): boolean {
  const point = points[index];
  const fall = peak.percent - (point?.percent ?? peak.percent);
  if (!point || fall <= JITTER_POINTS || point.reading.askedAt < peak.at) return false;
  // The provider can also lower a percentage a little. Without a date, nothing else would show a new window.
  if (point.resetsAt !== null && fall <= peak.percent / 4) return false;
  const next = points.slice(index + 1, index + 1 + READINGS_AHEAD);
  const leapsBack = ({ percent }: Point, place: number) =>
    percent - (next[place - 1] ?? point).percent > fall / 2 &&
    peak.percent - percent <= Math.max(JITTER_POINTS, fall / 4);
  return next.length > 0 ? !next.some(leapsBack) : fall > peak.percent / 2;
}

function open(point: Point, minutes: number | null): ObservedWindow {
  const { limitId, limitName } = point.reading.limits;
  const { at, percent, resetsAt } = point;
  return {
    limitId,
    limitName,
    minutes,
    resetsAt,
    points: [point],
    strays: [],
    firstAt: at,
    lastAt: at,
    firstPercent: percent,
    lastPercent: percent,
    peak: point,
    endedEarly: null,
  };
}

function extend(window: ObservedWindow, point: Point): void {
  window.points.push(point);
  window.lastAt = point.at;
  if (point.percent >= window.lastPercent) window.resetsAt = point.resetsAt;
  if (point.percent <= window.lastPercent) return;
  window.lastPercent = point.percent;
  window.peak = point;
}

/** Splits points whose dates belong together at each reset. */
function splitAtResets(group: Points, strays: ReadonlySet<Point>, minutes: number | null): ObservedWindow[] {
  const windows: ObservedWindow[] = [];
  const believed = group.filter((point) => !strays.has(point));
  for (const [index, point] of believed.entries()) {
    const window = windows.at(-1);
    if (window && !hasExpired(window, point) && !isReset(window, believed, index)) extend(window, point);
    else windows.push(open(point, minutes));
  }
  const starts = windows.map(({ firstAt }) => ({ at: firstAt }));
  for (const point of group)
    if (strays.has(point)) windows[Math.max(0, firstFrom(starts, point.at + 1) - 1)]?.strays.push(point);
  return windows;
}

const lastAskedAt = ({ points }: ObservedWindow): number => points.at(-1)?.reading.askedAt ?? 0;

/** `next` is the first window that was seen after this one. If both were open at once, they are two accounts'. */
function earlyEnd(window: ObservedWindow, next: ObservedWindow): ObservedWindow["endedEarly"] {
  const { resetsAt, lastPercent } = window;
  if (resetsAt === null || next.firstAt >= resetsAt - RESET_TOLERANCE_MS) return null;
  const place = { at: next.firstAt, source: next.points[0].reading.source };
  const gain = next.firstPercent - lastPercent;
  if (gain >= 0) return gain <= JITTER_POINTS ? { by: "new-date", ...place } : null;
  const beganLater = spanOf(next)[0] >= lastAskedAt(window) - RESET_TOLERANCE_MS;
  return beganLater || isSameDate(resetsAt, next.resetsAt) ? { by: "reset", ...place } : null;
}

const oldestFirst = (a: ObservedWindow, b: ObservedWindow): number =>
  a.firstAt - b.firstAt || (a.minutes ?? 0) - (b.minutes ?? 0);

/** The windows of one limit and one length. */
function windowsOf(points: readonly Point[], minutes: number | null): ObservedWindow[] {
  const { groups, strays } = groupByResetDate(points, lengthOf(minutes));
  const windows = groups.flatMap((group) => splitAtResets(group, strays, minutes)).sort(oldestFirst);
  const starts = windows.map(({ firstAt }) => ({ at: firstAt }));
  for (const [index, window] of windows.entries()) {
    const next = windows[Math.max(index + 1, firstFrom(starts, lastAskedAt(window)))];
    // Where the readings go on in a window that was seen before, the user has gone back to another account.
    const following = points[firstFrom(points, window.lastAt + 1)];
    if (next && next.firstAt <= (following?.at ?? next.firstAt)) window.endedEarly = earlyEnd(window, next);
  }
  return windows;
}

/** The windows that some readings show. Both are oldest first. */
export function observedWindows(readings: readonly PlacedReading[]): ObservedWindow[] {
  const series = new Map<string, Map<number | null, Point[]>>();
  for (const reading of readings) {
    const { at, limits } = reading;
    const ofLimit = entryOf(series, limits.limitId, () => new Map<number | null, Point[]>());
    for (const { minutes, usedPercent: percent, resetsAt } of limits.windows)
      entryOf(ofLimit, minutes, () => []).push({ at, percent, resetsAt, reading });
  }
  return [...series.values()]
    .flatMap((ofLimit) => [...ofLimit].flatMap(([minutes, points]) => windowsOf(points, minutes)))
    .sort(oldestFirst);
}

/** The windows that each reading is of. */
export function windowsByReading(windows: readonly ObservedWindow[]): Map<PlacedReading | null, ObservedWindow[]> {
  const byReading = new Map<PlacedReading | null, ObservedWindow[]>();
  for (const window of windows)
    for (const points of [window.points, window.strays])
      for (const { reading } of points) entryOf(byReading, reading, () => []).push(window);
  return byReading;
}
