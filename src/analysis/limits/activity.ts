// Lays the requests, readings and stopped turns of all sessions on one line of time, since a limit is the whole account's.
import type { LimitReading } from "../../model/limits.ts";
import { inPeriod, type Period } from "../../model/period.ts";
import type { Request } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import type { Usage } from "../../model/usage.ts";
import { firstIndex, groupBy } from "../../support/collections.ts";
import type { FamilyDigest, ThreadDigest, TurnStop } from "../sessions/digest.ts";
import { readingsIn, requestsIn } from "../sessions/packed.ts";

interface Timed {
  at: number;
}

export const byTime = (a: Timed, b: Timed): number => a.at - b.at;

/** The place of the first value that is not before a time, in a list that is in the order of time. */
export const firstFrom = (sorted: readonly Timed[], time: number): number =>
  firstIndex(sorted.length, (index) => (sorted[index] as Timed).at >= time);

/** The values of such a list from one time to another, both included. Times are whole milliseconds. */
export const between = <T extends Timed>(sorted: readonly T[], from: number, to: number): T[] =>
  sorted.slice(firstFrom(sorted, from), firstFrom(sorted, to + 1));

/** A reading, with what is known of the request whose response brought it. */
export interface PlacedReading extends LimitReading, Timed {
  at: number;
  /**
   * The provider gives the percentages as a response begins, and Codex may write them only when that response's tool
   * has finished. This is the earliest time at which they can have been true.
   */
  askedAt: number;
  threadId: string;
  /** Null for a reading that came with no request. */
  turn: number | null;
}

type Bringer = Pick<Request, "startedAt" | "endedAt" | "limitId"> & { turn: number };

/** A thread's readings, oldest first, and the one that each request brought. A reading without a time shows nothing. */
export function placeReadings(threadId: string, all: readonly LimitReading[], requests: readonly Bringer[]) {
  const readings: PlacedReading[] = [];
  for (const { limits, at, source } of all)
    if (at !== null) readings.push({ limits, at, source, askedAt: at, threadId, turn: null });
  const byLimit = groupBy(readings.sort(byTime), ({ limits }) => limits.limitId);
  const brought = requests.map(({ limitId, startedAt, endedAt, turn }) => {
    const ofLimit = limitId === null ? undefined : byLimit.get(limitId);
    const own = ofLimit && endedAt !== null ? ofLimit[firstFrom(ofLimit, endedAt)] : undefined;
    if (own?.turn === null) {
      own.turn = turn;
      own.askedAt = Math.min(own.at, startedAt ?? own.at);
    }
    return own;
  });
  return { readings, brought };
}

/** Something that happened in one turn of a session. */
interface InTurn extends Timed {
  session: ThreadDigest;
  thread: ThreadDigest;
  turn: number;
  source: Source;
  /** False if `--project` or `--grep` leaves it out. It ran all the same, so the account was not idle. */
  matches: boolean;
}

/** A request, at the time when it ended. */
export interface MeteredRequest extends InTurn {
  startedAt: number;
  usage: Usage | null;
  /** Its input, or if it left no usage, that of the thread's request before it. Null if there is neither. */
  contextTokens: number | null;
  /** The reading of its own `token_count`, else its thread's nearest. Null if the thread has none. */
  reading: PlacedReading | null;
  broughtReading: boolean;
}

/** A turn that a usage limit ended. */
export interface StoppedTurn extends InTurn, TurnStop {
  /** The turn's last reading that has a percentage. */
  reading: PlacedReading | null;
}

/** Each list is oldest first. */
export interface Activity {
  /** Requests to a local model count against no limit, and are left out. */
  requests: MeteredRequest[];
  readings: PlacedReading[];
  stops: StoppedTurn[];
}

function nearest(readings: readonly PlacedReading[], time: number): PlacedReading | null {
  const next = firstFrom(readings, time);
  const [before = null, after = null] = [readings[next - 1], readings[next]];
  return before && after && after.at - time < time - before.at ? after : (before ?? after);
}

function addThread(activity: Activity, thread: ThreadDigest, { threads, matches }: FamilyDigest, period: Period): void {
  const [session] = threads;
  const requests = requestsIn(thread);
  const { readings, brought } = placeReadings(thread.id, readingsIn(thread), requests);
  const withPercent = readings.filter(({ limits }) => limits.windows.length > 0);
  for (const reading of withPercent) if (inPeriod(period, reading.at)) activity.readings.push(reading);

  let contextTokens: number | null = null;
  requests.forEach(({ startedAt, endedAt: at, usage, settings, source, turn }, index) => {
    contextTokens = usage?.input ?? contextTokens;
    if (at === null || settings.local || !inPeriod(period, at)) return;
    const own = brought[index];
    activity.requests.push({
      session,
      thread,
      matches,
      turn,
      at,
      startedAt: startedAt ?? at,
      usage,
      contextTokens,
      source,
      reading: own ?? nearest(withPercent, at),
      broughtReading: own !== undefined,
    });
  });

  for (const stop of thread.stops) {
    const last = withPercent[firstFrom(withPercent, stop.at + 1) - 1];
    const reading = last && last.at >= stop.startedAt ? last : null;
    if (inPeriod(period, stop.at)) activity.stops.push({ ...stop, session, thread, matches, reading });
  }
}

export function activityIn(families: readonly FamilyDigest[], period: Period): Activity {
  const activity: Activity = { requests: [], readings: [], stops: [] };
  for (const family of families) for (const thread of family.threads) addThread(activity, thread, family, period);
  for (const list of [activity.requests, activity.readings, activity.stops]) list.sort(byTime);
  return activity;
}
