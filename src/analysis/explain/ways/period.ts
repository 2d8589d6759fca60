import { familiesOf } from "../../../model/family.ts";
import { inPeriod, type Period, requestInPeriod } from "../../../model/period.ts";
import type { Request } from "../../../model/request.ts";
import type { Time } from "../../../model/source.ts";
import type { Thread } from "../../../model/thread.ts";
import { requestsOf, totalsOf, treeTotals } from "../../../model/totals.ts";
import type { Calendar } from "../../sessions/calendar.ts";
import type { Entry } from "../account.ts";
import type { StepCode, WayName } from "../codes.ts";
import type { ThreadExplanation } from "../explain.ts";
import { onTopFigures, partFigures, recordedFigure, withoutCompactions } from "../figures/kinds.ts";
import type { LineSum } from "../figures/lines.ts";
import { addedUp } from "./threads.ts";
import { type Candidate, candidate, type Dating, lineCandidate } from "./way.ts";
import type { ZonedPeriod } from "./zones.ts";

/** A period, with the threads that ran in it or near it. */
export interface PeriodInput {
  period: Period;
  calendar: Calendar;
  threads: readonly ThreadExplanation[];
  lineSums: readonly LineSum[];
  /** The period's own usage, from which every account starts. */
  recorded: number;
  /** How many of the threads made a request in it. */
  count: number;
}

export const requestsIn = (period: Period, threads: readonly Pick<ThreadExplanation, "thread">[]): Request[] =>
  threads.flatMap(({ thread }) => requestsOf(thread.turns).filter((one) => requestInPeriod(period, one, thread)));

/** The steps from the period's own requests to the set that another tool counts for it. */
function exchange(input: PeriodInput, theirs: readonly Request[], added: StepCode, dropped: StepCode): Entry[] {
  const entry = (code: StepCode, sign: number) => (request: Request) => ({
    code,
    tokens: sign * (request.usage?.total ?? 0),
    source: request.source,
  });
  const onlyOurs = new Set(requestsIn(input.period, input.threads));
  const onlyTheirs = theirs.filter((request) => !onlyOurs.delete(request));
  return [...onlyTheirs.map(entry(added, 1)), ...[...onlyOurs].map(entry(dropped, -1))];
}

/** The ways that put each request or `token_count` at its own time, with the days of the period's zone or another's. */
export function byRequestTime(input: PeriodInput, zone?: ZonedPeriod): Candidate[] {
  const period = zone?.period ?? input.period;
  const scope = { kind: "period", count: input.count, dating: null, timeZone: zone?.name ?? null } as const;
  const start = { scope, recorded: input.recorded };
  const requests = requestsIn(period, input.threads);
  const { usage } = totalsOf(requests);
  const source = requests[0]?.source;
  const lead = () => exchange(input, requestsIn(period, input.threads), "time-zone", "time-zone");
  const ofKinds = source
    ? [...onTopFigures(usage, source), ...withoutCompactions(requests), ...partFigures(usage, source)]
    : [];
  return [
    candidate(start, recordedFigure(usage), lead),
    ...input.lineSums.map((way) => lineCandidate(start, way, period, usage.total, lead)),
    ...ofKinds.map((figure) => candidate(start, figure, lead)),
  ];
}

/** What a tool that reads one number from each file may take. */
const WHOLE_THREAD_FIGURES: WayName[] = ["final-total", "tokens-used", "sum-of-last", "ccusage"];

const lastActiveAt = ({ turns, createdAt }: Thread): Time => turns.at(-1)?.endedAt ?? createdAt;

function datesOf(threads: readonly Thread[], dating: Dating): Map<Thread, Time> {
  if (dating === "session-start")
    return new Map(familiesOf(threads).flatMap((family) => family.map((thread) => [thread, family[0].createdAt])));
  return new Map(threads.map((thread) => [thread, dating === "thread-end" ? lastActiveAt(thread) : thread.createdAt]));
}

/** The ways that put all of a thread's usage on one day, as a script does that adds up the files in a day's folder. */
export function byWholeThread(input: PeriodInput, dating: Dating, zone?: ZonedPeriod): Candidate[] {
  const dates = datesOf(
    input.threads.map(({ thread }) => thread),
    dating,
  );
  const group = input.threads.filter(({ thread }) => inPeriod(zone?.period ?? input.period, dates.get(thread) ?? null));
  const threads = group.map(({ thread }) => thread);
  const scope = { kind: "period", count: group.length, dating, timeZone: zone?.name ?? null } as const;
  const lead = () =>
    exchange(input, requestsOf(threads.flatMap(({ turns }) => turns)), "whole-session", "session-elsewhere");
  const figures = [
    recordedFigure(treeTotals(threads).usage),
    ...WHOLE_THREAD_FIGURES.map((name) => addedUp(name, group)),
  ];
  return figures.map((figure) => candidate({ scope, recorded: input.recorded }, figure, lead));
}
