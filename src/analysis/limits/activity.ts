import type { LimitReading } from "../../model/limits.ts";
import { inPeriod, type Period } from "../../model/period.ts";
import type { Source } from "../../model/source.ts";
import type { Usage } from "../../model/usage.ts";
import { entryOf, groupBy } from "../../support/collections.ts";
import type { FamilyDigest, ThreadDigest } from "../sessions/digest.ts";
import { readingsIn, requestsIn } from "../sessions/packed.ts";
import { firstFrom } from "./between.ts";

/** A request, with what ties it to a limit. */
export interface Run {
  session: ThreadDigest;
  thread: ThreadDigest;
  /** False if `--project` or `--grep` leaves it out. It ran all the same, so the account was not idle. */
  matches: boolean;
  turn: number;
  at: number;
  startedAt: number;
  usage: Usage | null;
  source: Source;
  /** The reading of its own `token_count`, else its thread's nearest. Null if the thread has none. */
  reading: LimitReading | null;
}

export interface Activity {
  /** Oldest first. Requests to a local model count against no limit, and are left out. */
  runs: Run[];
  readings: LimitReading[];
  /** The request whose response brought each reading. */
  carriers: Map<LimitReading, Run>;
}

const timeOf = ({ at }: LimitReading): number => at ?? 0;

function nearest(readings: readonly LimitReading[], time: number): LimitReading | null {
  const next = firstFrom(readings, timeOf, time);
  const [before = null, after = null] = [readings[next - 1], readings[next]];
  return before && after && timeOf(after) - time < time - timeOf(before) ? after : (before ?? after);
}

function addThread(activity: Activity, thread: ThreadDigest, family: FamilyDigest, period: Period): void {
  const readings = readingsIn(thread).toSorted((a, b) => timeOf(a) - timeOf(b));
  const byLimit = groupBy(readings, ({ limits }) => limits.limitId);
  for (const reading of readings) if (inPeriod(period, reading.at)) activity.readings.push(reading);

  for (const { startedAt, endedAt: at, usage, settings, source, limitId, turn } of requestsIn(thread)) {
    if (at === null || settings.local || !inPeriod(period, at)) continue;
    const ofLimit = limitId === null ? [] : (byLimit.get(limitId) ?? []);
    const own = ofLimit[firstFrom(ofLimit, timeOf, at)];
    const run: Run = {
      session: family.threads[0],
      thread,
      matches: family.matches,
      turn,
      at,
      startedAt: startedAt ?? at,
      usage,
      source,
      reading: own ?? nearest(ofLimit.length > 0 ? ofLimit : readings, at),
    };
    activity.runs.push(run);
    if (own) entryOf(activity.carriers, own, () => run);
  }
}

/** The readings and requests of a period, from all sessions together, since a limit is the whole account's. */
export function activityIn(families: readonly FamilyDigest[], period: Period): Activity {
  const activity: Activity = { runs: [], readings: [], carriers: new Map() };
  for (const family of families) for (const thread of family.threads) addThread(activity, thread, family, period);
  activity.runs.sort((a, b) => a.at - b.at);
  return activity;
}
