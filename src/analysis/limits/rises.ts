import type { Source } from "../../model/source.ts";
import type { Activity, Run } from "./activity.ts";
import { between } from "./between.ts";
import { MINUTE_MS, type ObservedWindow, type Point } from "./windows.ts";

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
  const mayCount = ({ reading }: Run) => !reading?.limits.windows.length || reading.limits.limitId === limitId;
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

/** The climbs that gained the most points while something ran here, the steepest first. They do not overlap. */
export function steepestClimbs(rises: readonly Rise[], minutes: number | null): Climb[] {
  const longest = (minutes ?? USUAL_WINDOW_MINUTES) * MINUTE_MS * CLIMB_SHARE;
  const candidates = rises.flatMap((first, start): Climb[] => {
    const rest = rises.slice(start);
    const end = rest.findIndex((rise) => rise.afterIdle || (rise !== first && rise.at - first.since > longest));
    const last = (end === -1 ? rest : rest.slice(0, end)).at(-1);
    return last ? [{ from: first.from, since: first.since, to: last.to, at: last.at, source: last.source }] : [];
  });
  candidates.sort((a, b) => b.to - b.from - (a.to - a.from) || a.at - a.since - (b.at - b.since));
  const kept: Climb[] = [];
  for (const climb of candidates) {
    const overlaps = kept.some(({ from, to }) => climb.from < to && from < climb.to);
    if (!overlaps && kept.length < CLIMBS_KEPT) kept.push(climb);
  }
  return kept;
}
