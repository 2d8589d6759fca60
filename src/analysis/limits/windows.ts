import type { LimitReading } from "../../model/limits.ts";
import type { Source, Time } from "../../model/source.ts";
import { entryOf } from "../../support/collections.ts";
import { MINUTE_MS } from "../../support/durations.ts";

/** Within one window `resets_at` wanders, usually by a second. The most that was seen is 14. */
const RESET_TOLERANCE_MS = 2 * MINUTE_MS;

/** Sessions that run at once report slightly different percentages. A fall of this many points is no reset. */
const JITTER_POINTS = 2;

/** One percentage of one window. */
export interface Point {
  at: number;
  /**
   * The provider gives the percentages as a response begins, and Codex may write them only when that response's tool
   * has finished. This is the earliest time at which they can have been true.
   */
  askedAt: number;
  percent: number;
  resetsAt: Time;
  reading: LimitReading;
}

/** One five-hour or weekly stretch of one limit, from one reset to the next, as far as the files show it. */
export interface ObservedWindow {
  limitId: string;
  limitName: string | null;
  minutes: number | null;
  /** As the latest reading gives it. */
  resetsAt: Time;
  points: [Point, ...Point[]];
  firstAt: number;
  lastAt: number;
  firstPercent: number;
  /** The highest reading. Usage never falls within a window, so a lower reading after it is an old one, written late. */
  lastPercent: number;
  /** The first reading of `lastPercent`. */
  peak: Point;
  /** Set if another window took over before this one's reset date: at a lower percentage, or with only a new date. */
  endedEarly: { by: "reset" | "new-date"; at: number; source: Source } | null;
}

const lengthMs = ({ minutes }: ObservedWindow): number => (minutes ?? Number.POSITIVE_INFINITY) * MINUTE_MS;

/** From the window's start to its reset. Without a reset date, only its readings tell. */
export function spanOf(window: ObservedWindow): [from: number, to: number] {
  const { resetsAt, minutes, firstAt, lastAt, endedEarly } = window;
  const start = resetsAt === null || minutes === null ? firstAt : resetsAt - lengthMs(window);
  return [Math.min(start, firstAt), endedEarly?.at ?? Math.max(resetsAt ?? lastAt, lastAt)];
}

/** A window that is still unused has not begun: its reset date stays one whole length ahead of the clock. */
function hasNotBegun(window: ObservedWindow, point: Point): boolean {
  const { lastPercent, lastAt, resetsAt } = window;
  if (lastPercent > 0 || resetsAt === null || point.at > resetsAt) return false;
  return resetsAt - (window.points.at(-1)?.askedAt ?? lastAt) >= lengthMs(window) - RESET_TOLERANCE_MS;
}

function hasSameReset(window: ObservedWindow, point: Point): boolean {
  if (window.resetsAt === null || point.resetsAt === null)
    return window.resetsAt === point.resetsAt && point.at - window.firstAt <= lengthMs(window);
  return Math.abs(window.resetsAt - point.resetsAt) <= RESET_TOLERANCE_MS;
}

/** A reset that keeps the date shows only as a fall: in a reading that is newer than the peak, and that lasts. */
function isReset({ peak }: ObservedWindow, point: Point, next: Point | undefined): boolean {
  const hasFallen = ({ percent }: Point) => peak.percent - percent > JITTER_POINTS;
  return hasFallen(point) && point.askedAt >= peak.at && (!next || hasFallen(next));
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
  window.resetsAt = point.resetsAt;
  if (point.percent <= window.lastPercent) return;
  window.lastPercent = point.percent;
  window.peak = point;
}

/** Two windows whose readings alternate belong to two accounts, and neither ends the other. */
function earlyEnd(window: ObservedWindow, next: ObservedWindow | undefined): ObservedWindow["endedEarly"] {
  if (!next || window.resetsAt === null || next.firstAt >= window.resetsAt - RESET_TOLERANCE_MS) return null;
  if ((window.points.at(-1)?.askedAt ?? 0) > next.firstAt) return null;
  const by = next.firstPercent < window.lastPercent ? "reset" : "new-date";
  return { by, at: next.firstAt, source: next.points[0].reading.source };
}

/** Splits the readings of one limit and one window length, oldest first, at each reset. */
function splitAtResets(points: readonly Point[], minutes: number | null): ObservedWindow[] {
  const windows: ObservedWindow[] = [];
  for (const [index, point] of points.entries()) {
    const latest = windows.at(-1);
    const window = latest && hasNotBegun(latest, point) ? latest : windows.findLast((one) => hasSameReset(one, point));
    if (window && !isReset(window, point, points[index + 1])) extend(window, point);
    else windows.push(open(point, minutes));
  }
  for (const [index, window] of windows.entries()) window.endedEarly = earlyEnd(window, windows[index + 1]);
  return windows;
}

/** The windows that some readings show, oldest first. A reading without a time shows nothing. */
export function observedWindows(
  readings: readonly LimitReading[],
  askedAtOf: (reading: LimitReading) => Time = () => null,
): ObservedWindow[] {
  const series = new Map<string, Map<number | null, Point[]>>();
  for (const reading of readings) {
    const { at, limits } = reading;
    if (at === null) continue;
    const askedAt = Math.min(at, askedAtOf(reading) ?? at);
    const ofLimit = entryOf(series, limits.limitId, () => new Map<number | null, Point[]>());
    for (const { minutes, usedPercent: percent, resetsAt } of limits.windows)
      entryOf(ofLimit, minutes, () => []).push({ at, askedAt, percent, resetsAt, reading });
  }
  const oldestFirst = (points: Point[]) => points.sort((a, b) => a.at - b.at);
  return [...series.values()]
    .flatMap((ofLimit) => [...ofLimit].flatMap(([minutes, points]) => splitAtResets(oldestFirst(points), minutes)))
    .sort((a, b) => a.firstAt - b.firstAt || (a.minutes ?? 0) - (b.minutes ?? 0));
}
