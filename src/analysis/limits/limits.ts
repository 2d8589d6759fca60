import { GENERAL_LIMIT } from "../../model/limits.ts";
import type { Period } from "../../model/period.ts";
import type { Source } from "../../model/source.ts";
import { type Totals, totalsOf } from "../../model/totals.ts";
import { entryOf, groupBy } from "../../support/collections.ts";
import type { FamilyDigest, ThreadDigest } from "../sessions/digest.ts";
import { activityIn, between, byTime, type MeteredRequest, type PlacedReading, type StoppedTurn } from "./activity.ts";
import { type LimitStep, type Rise, requestsBehind, risesOf, shareVerdicts, steepestClimbs } from "./rises.ts";
import { creditsSpent, ranOutAt, stopsByWindow } from "./running-out.ts";
import { type ObservedWindow, observedWindows, spanOf, windowsByReading } from "./windows.ts";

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

export interface SteepClimb extends LimitStep {
  totals: Totals;
  /** The turns whose requests it can include, the largest first. */
  turns: TurnShare[];
  withoutReading: Totals;
}

/** A window, and what these files recorded in it. */
export interface WindowUse extends ObservedWindow {
  totals: Totals;
  /** When the first of those requests began, or else the time of the first reading. */
  firstRequestAt: number;
  /** Requests in its time whose files name no window, as with an API key. They may or may not have counted. */
  withoutReading: Totals;
  /** Requests in its time that name another limit, which shows no sign of having been charged for them. */
  underOtherLimit: Totals;
  /** The largest first. */
  sessions: SessionShare[];
  rises: Rise[];
  steepest: SteepClimb[];
  ranOutAt: number | null;
  stoppedTurns: StoppedTurn[];
  creditsSpent: number | null;
}

export interface LimitUse {
  /** Oldest first. */
  windows: WindowUse[];
  /** Turns that a limit stopped, where the readings do not show which. */
  otherStoppedTurns: StoppedTurn[];
}

type WindowsOf = ReadonlyMap<PlacedReading | null, ObservedWindow[]>;

const selected = <T extends { matches: boolean }>(all: readonly T[] = []): T[] => all.filter(({ matches }) => matches);

const largestFirst = <Share extends SessionShare>(shares: Share[]): Share[] =>
  shares.sort((a, b) => b.totals.usage.total - a.totals.usage.total);

function sessionShares(requests: readonly MeteredRequest[]): SessionShare[] {
  const bySession = groupBy(requests, ({ session }) => session);
  return largestFirst([...bySession].map(([session, group]) => ({ session, totals: totalsOf(group) })));
}

const turnKey = ({ thread, turn }: MeteredRequest): string => `${turn} ${thread.id}`;

function turnShares(requests: readonly MeteredRequest[]): TurnShare[] {
  const shares = [...groupBy(requests, turnKey).values()].map((group) => {
    const [{ session, thread, turn, source }] = group;
    return { session, thread, turn, source, totals: totalsOf(group) };
  });
  return largestFirst(shares);
}

/** A request counts in the windows that its own reading names, which keeps two accounts in one home apart. */
function requestsByWindow(requests: readonly MeteredRequest[], windowsOf: WindowsOf) {
  const byWindow = new Map<ObservedWindow, MeteredRequest[]>();
  for (const request of requests) {
    for (const window of windowsOf.get(request.reading) ?? []) {
      const [from, to] = spanOf(window);
      if (request.broughtReading || (from <= request.at && request.at <= to))
        entryOf(byWindow, window, () => []).push(request);
    }
  }
  return byWindow;
}

/**
 * A response can carry the readings of several limits, and Codex keeps only the last. So a request that names a model's
 * own limit may have been charged to the general one: if that limit stood still, or if its turn also names the general one.
 */
function mayBeMisnamed(requests: readonly MeteredRequest[], windowsOf: WindowsOf): MeteredRequest[] {
  const namesOther = ({ reading }: MeteredRequest) =>
    windowsOf.has(reading) && reading?.limits.limitId !== GENERAL_LIMIT;
  const others = requests.filter(namesOther);
  if (others.length === 0) return [];
  const generalTurns = new Set(requests.filter((one) => one.broughtReading && !namesOther(one)).map(turnKey));
  const stoodStill = ({ firstPercent, lastPercent, points }: ObservedWindow) =>
    lastPercent === 0 || (lastPercent === firstPercent && points.length > 1);
  return others.filter((one) => generalTurns.has(turnKey(one)) || windowsOf.get(one.reading)?.every(stoodStill));
}

/** Each window that the files show in a period, and what ran in it. */
export function limitsOf(families: readonly FamilyDigest[], period: Period): LimitUse {
  const activity = activityIn(families, period);
  const windows = observedWindows(activity.readings);
  const windowsOf = windowsByReading(windows);
  const byWindow = requestsByWindow(activity.requests, windowsOf);
  const stops = stopsByWindow(activity, windowsOf);
  const unnamed = activity.requests.filter(({ reading }) => !reading?.limits.windows.length);
  const misnamed = mayBeMisnamed(activity.requests, windowsOf);
  const isNarrowed = families.some(({ matches }) => !matches);

  function findRequests(window: ObservedWindow) {
    const named = byWindow.get(window) ?? [];
    const withoutReading = between(unnamed, ...spanOf(window));
    const underOtherLimit = window.limitId === GENERAL_LIMIT ? between(misnamed, ...spanOf(window)) : [];
    return { named, withoutReading, underOtherLimit, suspects: [...named, ...underOtherLimit].sort(byTime) };
  }

  const found = new Map<ObservedWindow, ReturnType<typeof findRequests>>();
  const requestsOf = (window: ObservedWindow) => entryOf(found, window, () => findRequests(window));

  const risesByWindow = new Map<ObservedWindow, Rise[]>();
  for (const window of windows) {
    const { suspects, withoutReading } = requestsOf(window);
    risesByWindow.set(window, risesOf(window, [...suspects, ...withoutReading].sort(byTime)));
  }
  shareVerdicts(risesByWindow);

  function useOf(window: ObservedWindow): WindowUse {
    const { named, withoutReading, underOtherLimit, suspects } = requestsOf(window);
    const rises = risesByWindow.get(window) ?? [];
    const steepest = steepestClimbs(rises, window).map((climb) => {
      const behind = selected(requestsBehind(climb, suspects));
      const unnamedBehind = selected(requestsBehind(climb, withoutReading));
      return { ...climb, totals: totalsOf(behind), turns: turnShares(behind), withoutReading: totalsOf(unnamedBehind) };
    });
    const own = selected(named);
    const outAt = ranOutAt(window, stops.get(window) ?? []);
    return {
      ...window,
      totals: totalsOf(own),
      firstRequestAt: Math.min(window.firstAt, named[0]?.startedAt ?? window.firstAt),
      withoutReading: totalsOf(selected(withoutReading)),
      underOtherLimit: totalsOf(selected(underOtherLimit)),
      sessions: sessionShares(own),
      rises,
      steepest,
      ranOutAt: outAt,
      stoppedTurns: selected(stops.get(window)),
      creditsSpent: creditsSpent(window, outAt),
    };
  }

  const isOfSelection = (window: ObservedWindow) =>
    !isNarrowed || selected(byWindow.get(window)).length + selected(stops.get(window)).length > 0;
  return { windows: windows.filter(isOfSelection).map(useOf), otherStoppedTurns: selected(stops.get(undefined)) };
}
