import { familiesOf } from "../../../model/family.ts";
import { ALL_TIME, inPeriod, type Period } from "../../../model/period.ts";
import type { Time } from "../../../model/source.ts";
import { totalsOf } from "../../../model/totals.ts";
import type { Calendar } from "../../sessions/calendar.ts";
import type { Entry } from "../account.ts";
import type { StepCode, WayName } from "../codes.ts";
import { type CountedRequest, type CountedThread, requestsOfPeriod } from "../counted.ts";
import type { ThreadFigures } from "../explain.ts";
import { onTopFigures, partFigures, recordedFigure, withoutCompactions } from "../figures/kinds.ts";
import type { LineSum } from "../figures/lines.ts";
import { addedUp } from "./threads.ts";
import { type Candidate, candidate, type Dating, lineCandidate, type PeriodScope } from "./way.ts";
import type { ZonedPeriod } from "./zones.ts";

/** A period, with the threads that ran in it or near it. */
export interface PeriodInput {
  period: Period;
  calendar: Calendar;
  explained: readonly ThreadFigures[];
  threads: readonly CountedThread[];
  lineSums: readonly LineSum[];
  /** The period's own usage, from which every account starts. */
  recorded: number;
  scope: PeriodScope;
}

/** The steps from the period's own requests to those that another tool counts for it. */
function exchange(
  { period, threads }: PeriodInput,
  isTheirs: (request: CountedRequest, thread: CountedThread) => boolean,
  added: StepCode,
  dropped: StepCode,
): Entry[] {
  const [more, fewer]: [Entry[], Entry[]] = [[], []];
  for (const thread of threads) {
    for (const request of thread.requests) {
      const { usage, source, at } = request;
      if (!usage || isTheirs(request, thread) === inPeriod(period, at)) continue;
      if (inPeriod(period, at)) fewer.push({ code: dropped, tokens: -usage.total, source });
      else more.push({ code: added, tokens: usage.total, source });
    }
  }
  return [...more, ...fewer];
}

/** The ways that put each request or `token_count` at its own time, with the days of the period's zone or another's. */
export function byRequestTime(input: PeriodInput, zone?: ZonedPeriod): Candidate[] {
  const period = zone?.period ?? input.period;
  const start = { scope: { ...input.scope, timeZone: zone?.name ?? null }, recorded: input.recorded };
  const requests = requestsOfPeriod(period, input.threads);
  const { usage } = totalsOf(requests);
  const source = requests[0]?.source;
  const lead = () => (zone ? exchange(input, ({ at }) => inPeriod(period, at), "time-zone", "time-zone") : []);
  const ofKinds = source
    ? [...onTopFigures(usage, source), ...withoutCompactions(requests), ...partFigures(usage, source)]
    : [];
  const [totals, columns] = [false, true].map((isColumn) =>
    input.lineSums
      .filter(({ measure }) => Boolean(measure) === isColumn)
      .map((way) => lineCandidate(start, way, period, usage.total, lead)),
  );
  return [
    candidate(start, recordedFigure(usage), lead),
    ...(totals ?? []),
    ...ofKinds.map((figure) => candidate(start, figure, lead)),
    ...(columns ?? []),
  ];
}

/** What a tool that reads one number from each file may take. */
const WHOLE_THREAD_FIGURES: WayName[] = ["final-total", "tokens-used", "sum-of-last", "ccusage"];

function datesOf(threads: readonly CountedThread[], dating: Dating): Map<CountedThread, Time> {
  if (dating === "session-start")
    return new Map(familiesOf(threads).flatMap((family) => family.map((thread) => [thread, family[0].createdAt])));
  return new Map(threads.map((thread) => [thread, dating === "thread-end" ? thread.lastActiveAt : thread.createdAt]));
}

/** The ways that put all of a thread's usage on one day, as a script does that adds up the files in a day's folder. */
export function byWholeThread(
  input: PeriodInput,
  dating: Dating,
  zone?: ZonedPeriod,
  names = WHOLE_THREAD_FIGURES,
): Candidate[] {
  const dates = datesOf(input.threads, dating);
  const isTheirs = (thread: CountedThread) => inPeriod(zone?.period ?? input.period, dates.get(thread) ?? null);
  const group = input.explained.filter(({ counted }) => isTheirs(counted));
  const scope = { ...input.scope, count: group.length, dating, timeZone: zone?.name ?? null };
  const lead = () => exchange(input, (_, thread) => isTheirs(thread), "whole-session", "session-elsewhere");
  const { usage } = totalsOf(requestsOfPeriod(ALL_TIME, input.threads.filter(isTheirs)));
  const figures = [recordedFigure(usage), ...names.map((name) => addedUp(name, group))];
  return figures.map((figure) => candidate({ scope, recorded: input.recorded }, figure, lead));
}
