// What happened when a window was used up: the turns that it stopped, and the credits that were spent after that.
import { entryOf, groupBy, maxBy } from "../../support/collections.ts";
import { MINUTE_MS } from "../../support/durations.ts";
import { type Activity, firstFrom, type PlacedReading, type StoppedTurn } from "./activity.ts";
import type { ObservedWindow } from "./windows.ts";

/** The last reading before a stop leaves out at least one request. The lowest that was seen is 95%. */
const NEARLY_FULL = 90;

/** A window that was last seen below this is not named as a stop's cause, even if all others are ruled out. */
const HALF_FULL = 50;

/** Requests that ran beside the stopped one can bring their readings a little later. */
const LATE_READING_MS = MINUTE_MS;

function percentAt({ points, firstPercent }: ObservedWindow, time: number): number {
  const seen = points.slice(0, firstFrom(points, time + 1));
  return maxBy(seen, ({ percent }) => percent)?.percent ?? firstPercent;
}

/** False if it had been reset by then, or if a later reading shows that it still had room. */
function mayHaveStopped(window: ObservedWindow, { at }: StoppedTurn): boolean {
  const { resetsAt, endedEarly, points } = window;
  if (at > (endedEarly?.at ?? resetsAt ?? at)) return false;
  const later = points.slice(firstFrom(points, at + LATE_READING_MS)).find(({ reading }) => reading.askedAt > at);
  return !later || percentAt(window, later.at) >= NEARLY_FULL;
}

/** Codex does not record which window refused a request. Of two that are equally full, the longer goes on refusing. */
function causeAmong(seen: readonly ObservedWindow[], stop: StoppedTurn): ObservedWindow | undefined {
  const possible = seen.filter((window) => mayHaveStopped(window, stop));
  const longestFirst = possible.sort((a, b) => (b.minutes ?? 0) - (a.minutes ?? 0));
  const fullest = maxBy(longestFirst, (window) => percentAt(window, stop.at));
  const least = possible.length === 1 && seen.length > 1 ? HALF_FULL : NEARLY_FULL;
  return fullest && percentAt(fullest, stop.at) >= least ? fullest : undefined;
}

/** The stopped turns by the window that stopped them, or under `undefined` where the readings do not show which did. */
export function stopsByWindow(
  { stops, readings }: Activity,
  windowsOf: ReadonlyMap<PlacedReading | null, ObservedWindow[]>,
): Map<ObservedWindow | undefined, StoppedTurn[]> {
  const byWindow = new Map<ObservedWindow | undefined, StoppedTurn[]>();
  const ofLimits = stops.length > 0 ? [...groupBy(readings, ({ limits }) => limits.limitId).values()] : [];
  for (const stop of stops) {
    const latest = ofLimits.flatMap(
      (ofLimit) => windowsOf.get(ofLimit[firstFrom(ofLimit, stop.at + 1) - 1] ?? null) ?? [],
    );
    const cause = causeAmong(windowsOf.get(stop.reading) ?? [], stop) ?? causeAmong(latest, stop);
    entryOf(byWindow, cause, () => []).push(stop);
  }
  return byWindow;
}

/** When the window was first seen full, or first stopped a turn. Null if it did neither. */
export function ranOutAt({ lastPercent, peak }: ObservedWindow, [stop]: readonly StoppedTurn[]): number | null {
  return lastPercent >= 100 ? Math.min(peak.at, stop?.at ?? peak.at) : (stop?.at ?? null);
}

/**
 * By how much the balance of credits fell after a window ran out. Null if no reading gives a balance. The balance moves
 * seldom, and parallel sessions report old ones, so a higher balance counts as a purchase only if it is new and lasts.
 */
export function creditsSpent({ points }: ObservedWindow, since: number | null): number | null {
  const balances = points.flatMap(({ at, reading: { limits, askedAt } }) =>
    limits.credits === null ? [] : { at, askedAt, credits: limits.credits },
  );
  let [lowest] = balances;
  if (!lowest) return null;
  let spent = 0;
  for (const [index, balance] of balances.entries()) {
    const fall = lowest.credits - balance.credits;
    if (fall > 0 && since !== null && balance.at >= since) spent += fall;
    const isPurchase = fall < 0 && balance.askedAt >= lowest.at && balances[index + 1]?.credits !== lowest.credits;
    if (fall > 0 || isPurchase) lowest = balance;
  }
  // A balance has ten decimal places, and a difference of two gains more.
  return Number(spent.toFixed(6));
}
