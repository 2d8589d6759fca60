import type { LimitReading } from "../../model/limits.ts";
import type { Period } from "../../model/period.ts";
import type { Source } from "../../model/source.ts";
import { type Totals, totalsOf } from "../../model/totals.ts";
import { entryOf, groupBy } from "../../support/collections.ts";
import type { FamilyDigest, ThreadDigest } from "../sessions/digest.ts";
import { type Activity, activityIn, type Run } from "./activity.ts";
import { between } from "./between.ts";
import { type Climb, type Rise, risesOf, steepestClimbs, timeOfRun } from "./rises.ts";
import { type ObservedWindow, observedWindows, spanOf } from "./windows.ts";

/** What one session used, with its subagents. */
export interface SessionShare {
  session: ThreadDigest;
  totals: Totals;
}

/** What one turn of one thread used. `source` is its first request among those counted. */
export interface TurnShare extends SessionShare {
  thread: ThreadDigest;
  turn: number;
  source: Source;
}

export interface SteepClimb extends Climb {
  totals: Totals;
  /** The turns whose requests ended during it, the largest first. */
  turns: TurnShare[];
}

/** A window, and what these files recorded in it. */
export interface WindowUse extends ObservedWindow {
  totals: Totals;
  /** Requests in its time whose files name no window, as with an API key. They may or may not have counted. */
  withoutReading: Totals;
  /** The largest first. */
  sessions: SessionShare[];
  rises: Rise[];
  steepest: SteepClimb[];
}

const largestFirst = <Share extends SessionShare>(shares: Share[]): Share[] =>
  shares.sort((a, b) => b.totals.usage.total - a.totals.usage.total);

function sessionShares(runs: readonly Run[]): SessionShare[] {
  const bySession = groupBy(runs, (run) => run.session);
  return largestFirst([...bySession].map(([session, group]) => ({ session, totals: totalsOf(group) })));
}

function turnShares(runs: readonly Run[]): TurnShare[] {
  const shares = [...groupBy(runs, ({ thread, turn }) => `${turn} ${thread.id}`).values()].map((group) => {
    const [{ session, thread, turn, source }] = group;
    return { session, thread, turn, source, totals: totalsOf(group) };
  });
  return largestFirst(shares);
}

/** A request counts in the windows that its own reading names, which keeps two accounts in one home apart. */
function runsByWindow(windows: readonly ObservedWindow[], { runs, carriers }: Activity): Map<ObservedWindow, Run[]> {
  const named = new Map<LimitReading | null, ObservedWindow[]>();
  for (const window of windows) for (const { reading } of window.points) entryOf(named, reading, () => []).push(window);
  const byWindow = new Map<ObservedWindow, Run[]>();
  for (const run of runs) {
    const isOwn = run.reading !== null && carriers.get(run.reading) === run;
    for (const window of named.get(run.reading) ?? []) {
      const [from, to] = spanOf(window);
      if (isOwn || (from <= run.at && run.at <= to)) entryOf(byWindow, window, () => []).push(run);
    }
  }
  return byWindow;
}

/** Each window that the files show in a period, oldest first. */
export function limitsOf(families: readonly FamilyDigest[], period: Period): WindowUse[] {
  const activity = activityIn(families, period);
  const windows = observedWindows(activity.readings, (reading) => activity.carriers.get(reading)?.startedAt ?? null);
  const byWindow = runsByWindow(windows, activity);
  const unplaced = activity.runs.filter(({ reading, matches }) => matches && !reading?.limits.windows.length);
  const isNarrowed = families.some(({ matches }) => !matches);

  return windows.flatMap((window): WindowUse[] => {
    const runs = (byWindow.get(window) ?? []).filter(({ matches }) => matches);
    if (isNarrowed && runs.length === 0) return [];
    const rises = risesOf(window, activity);
    const steepest = steepestClimbs(rises, window).map((climb) => {
      const during = runsDuring(runs, window, climb);
      return { ...climb, totals: totalsOf(during), turns: turnShares(during) };
    });
    const withoutReading = totalsOf(between(unplaced, timeOfRun, ...spanOf(window)));
    return [{ ...window, totals: totalsOf(runs), withoutReading, sessions: sessionShares(runs), rises, steepest }];
  });
}

/** A request shows only in the reading after its own, so the one that brought the earlier reading is part of a climb. */
function runsDuring(runs: readonly Run[], { points }: ObservedWindow, { since, at }: Climb): Run[] {
  const [first] = between(points, (point) => point.at, since, since);
  return between(runs, timeOfRun, first && first.askedAt < since ? first.askedAt + 1 : since, at);
}
