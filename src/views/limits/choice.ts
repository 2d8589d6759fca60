import type { WindowUse } from "../../analysis/limits/limits.ts";
import type { ThreadDigest } from "../../analysis/sessions/digest.ts";
import { groupBy, largest, maxBy } from "../../support/collections.ts";
import { DAY_MS } from "../../support/durations.ts";
import { limitName } from "./words.ts";

/** What the terminal shows of a home that may hold a thousand windows. Each list is oldest first. */
export interface Choice {
  all: readonly WindowUse[];
  /** Those in the table. */
  listed: WindowUse[];
  /** Those with a chart and what ran. */
  inFull: WindowUse[];
  /** The most sessions, turns or rises in one list of such a window. */
  rows: number;
}

/** If no more windows than this rose, each of them is shown in full. */
const FEW = 4;
const ROWS = 3;

/** The latest windows of each limit that is still in use. */
function latestWindows(windows: readonly WindowUse[], count: number): WindowUse[] {
  const weekBefore = largest(windows, ({ lastAt }) => lastAt) - 7 * DAY_MS;
  return [...groupBy(windows, limitName).values()]
    .filter((ofLimit) => ofLimit.some(({ lastAt }) => lastAt >= weekBefore))
    .flatMap((ofLimit) => ofLimit.slice(-count));
}

/** The `newest` windows are listed, and so are this week and the last, however many five-hour windows came after. */
export function choose(all: readonly WindowUse[], newest: number, verbose: boolean): Choice {
  const [current, recent] = [latestWindows(all, 1), latestWindows(all, Math.min(2, newest))];
  const listed = all.filter((window, index) => index >= all.length - newest || recent.includes(window));
  if (verbose) return { all, listed, inFull: listed, rows: Number.POSITIVE_INFINITY };
  const rose = listed.filter(({ rises }) => rises.length > 0);
  const fullest = maxBy(rose.toReversed(), ({ lastPercent }) => lastPercent);
  const telling = rose.filter((window) => rose.length <= FEW || window === fullest || current.includes(window));
  return { all, listed, inFull: telling.length > 0 ? telling : current, rows: ROWS };
}

export function sessionsShown({ inFull, rows }: Choice): ThreadDigest[] {
  const lists = inFull.flatMap(({ sessions, steepest }) => [sessions, ...steepest.map(({ turns }) => turns)]);
  return [...new Set(lists.flatMap((shares) => shares.slice(0, rows).map(({ session }) => session)))];
}
