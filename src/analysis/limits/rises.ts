import type { Source } from "../../model/source.ts";
import { MINUTE_MS } from "../../support/durations.ts";
import type { Activity, Run } from "./activity.ts";
import { between } from "./between.ts";
import type { ObservedWindow, Point } from "./windows.ts";

/** A step up from one reading to the next. */
export interface Rise {
  from: number;
  to: number;
  /** The time of the reading before. */
  since: number;
  at: number;
  /** True if no request in these files accounts for it. */
  afterIdle: boolean;
  source: Source;
}

/** The provider can take a moment to count a request, so a shorter pause proves nothing. */
const IDLE_MS = 5 * MINUTE_MS;

/** The last request before a pause shows only in the reading after it, and can tip a whole percentage over by one. */
const ROUNDING_POINTS = 1;

export const timeOfRun = ({ at }: Run): number => at;

/** The request that brought the later reading does not count: a reading is taken as its response begins. */
function wasIdle({ runs, carriers }: Activity, before: Point, after: Point): boolean {
  if (after.askedAt - before.at < IDLE_MS) return false;
  const { limitId } = after.reading.limits;
  // Some versions write every limit as a request begins, and then name only the last of them with its usage.
  const openedFile = carriers.has(before.reading) ? null : before.reading.source.file;
  const mayCount = ({ reading, source }: Run) =>
    !reading?.limits.windows.length || reading.limits.limitId === limitId || source.file === openedFile;
  const carrier = carriers.get(after.reading);
  return !between(runs, timeOfRun, before.at + 1, after.at).some((run) => run !== carrier && mayCount(run));
}

export function risesOf({ points }: ObservedWindow, activity: Activity): Rise[] {
  const rises: Rise[] = [];
  let [before] = points;
  let from = before.percent;
  for (const point of points) {
    const { percent: to, at, reading } = point;
    if (to > from) {
      const afterIdle = to - from > ROUNDING_POINTS && wasIdle(activity, before, point);
      rises.push({ from, to, since: before.at, at, afterIdle, source: reading.source });
      from = to;
    }
    before = point;
  }
  return rises;
}

/** Some rises in a row. */
export type Climb = Pick<Rise, "from" | "to" | "since" | "at" | "source">;

/** A climb lasts at most this share of its window: a quarter of an hour in five hours, or about 8 hours in a week. */
const CLIMB_SHARE = 1 / 20;
const USUAL_WINDOW_MINUTES = 300;
const CLIMBS_KEPT = 3;

/** A climb has levelled off when the next rise takes this many times as long as its own did, and this long at least. */
const SLOWER = 4;
const LEVEL_MS = 10 * MINUTE_MS;

/**
 * A step of one point shows only that the percentage tipped over. What tipped it was used since the step before, so a
 * climb begins there.
 */
function climbFrom(rises: readonly Rise[], start: number, { firstAt, minutes }: ObservedWindow): Climb | null {
  const first = rises[start];
  if (!first || first.afterIdle) return null;
  const since = first.to - first.from > ROUNDING_POINTS ? first.since : (rises[start - 1]?.at ?? firstAt);
  const longestMs = (minutes ?? USUAL_WINDOW_MINUTES) * MINUTE_MS * CLIMB_SHARE;
  let last = first;
  for (let steps = 1, next = rises[start + 1]; next && !next.afterIdle; next = rises[start + ++steps]) {
    const hasLevelled = next.at - last.at > Math.max(LEVEL_MS, (SLOWER * (last.at - since)) / steps);
    if (hasLevelled || next.at - since > longestMs) break;
    last = next;
  }
  return { from: first.from, since, to: last.to, at: last.at, source: last.source };
}

/** The climbs that gained the most points while something ran here, the largest first. They do not overlap. */
export function steepestClimbs(rises: readonly Rise[], window: ObservedWindow): Climb[] {
  const candidates = rises.flatMap((_, start) => climbFrom(rises, start, window) ?? []);
  candidates.sort((a, b) => b.to - b.from - (a.to - a.from) || a.at - a.since - (b.at - b.since));
  const kept: Climb[] = [];
  for (const climb of candidates) {
    const overlaps = kept.some(({ from, to }) => climb.from < to && from < climb.to);
    const isWorthIt = kept.length === 0 || climb.to - climb.from > ROUNDING_POINTS;
    if (!overlaps && isWorthIt && kept.length < CLIMBS_KEPT) kept.push(climb);
  }
  return kept;
}
