import type { WindowUse } from "../../analysis/limits/limits.ts";
import type { ThreadDigest } from "../../analysis/sessions/digest.ts";
import { GENERAL_LIMIT } from "../../model/limits.ts";
import { groupBy, largest, maxBy } from "../../support/collections.ts";
import { DAY_MS } from "../../support/durations.ts";
import { limitName } from "./words.ts";

/** What the terminal shows of a home that may hold a thousand windows. */
export interface WindowChoice {
  all: readonly WindowUse[];
  /** Those in the table, oldest first. */
  listed: WindowUse[];
  /** Those with a chart and what ran. The first is the one that the user is taken to ask about. */
  inFull: WindowUse[];
  /** The most sessions, turns or rises in one list of such a window. */
  rows: number;
}

const ROWS = 3;

export const lastToRunOut = (windows: readonly WindowUse[]): WindowUse | undefined =>
  maxBy(
    windows.filter(({ ranOutAt }) => ranOutAt !== null),
    ({ ranOutAt, stoppedTurns }) => stoppedTurns.at(-1)?.at ?? ranOutAt ?? 0,
  );

/** The window that was read last, of each limit that is still in use. */
function currentWindows(windows: readonly WindowUse[], latestAt: number): WindowUse[] {
  return [...groupBy(windows, limitName).values()]
    .flatMap((ofLimit) => maxBy(ofLimit, ({ lastAt }) => lastAt) ?? [])
    .filter(({ lastAt, resetsAt }) => lastAt >= latestAt - 7 * DAY_MS && (resetsAt ?? latestAt) >= latestAt - DAY_MS);
}

/** One that is still used up or that ran out in the last day of the readings, or else the fullest of those in use. */
function askedAbout(windows: readonly WindowUse[], current: readonly WindowUse[], latestAt: number) {
  const isOpen = ({ resetsAt, lastAt }: WindowUse) => lastAt === latestAt || (resetsAt ?? 0) >= latestAt;
  const open = current.filter(isOpen);
  const recent = windows.filter((window) => open.includes(window) || window.lastAt >= latestAt - DAY_MS);
  const generalFirst = open.toSorted(
    (a, b) => Number(b.limitId === GENERAL_LIMIT) - Number(a.limitId === GENERAL_LIMIT),
  );
  return lastToRunOut(recent) ?? maxBy(generalFirst, ({ lastPercent }) => lastPercent);
}

/** The `newest` windows are listed, and so are the current ones, however many five-hour windows came after this week's. */
export function chooseWindows(all: readonly WindowUse[], newest: number, verbose: boolean): WindowChoice {
  const latestAt = largest(all, ({ lastAt }) => lastAt);
  const current = currentWindows(all, latestAt);
  const lead = askedAbout(all, current, latestAt);
  const listed = all.filter((one, index) => index >= all.length - newest || one === lead || current.includes(one));
  const others = verbose ? listed.filter((one) => one !== lead).reverse() : [];
  return { all, listed, inFull: lead ? [lead, ...others] : others, rows: verbose ? Number.POSITIVE_INFINITY : ROWS };
}

export function sessionsShown({ inFull, rows }: WindowChoice): ThreadDigest[] {
  const lists = inFull.flatMap((window): readonly (readonly { session: ThreadDigest }[])[] => [
    window.sessions,
    window.stoppedTurns,
    ...window.steepest.map(({ turns }) => turns),
  ]);
  return [...new Set(lists.flatMap((shares) => shares.slice(0, rows).map(({ session }) => session)))];
}
