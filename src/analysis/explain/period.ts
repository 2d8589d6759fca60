import { isBounded, type Period, requestInPeriod, threadInPeriod } from "../../model/period.ts";
import type { Session } from "../../model/session.ts";
import { requestsOf, type Totals, totalsOf } from "../../model/totals.ts";
import type { Calendar } from "../sessions/calendar.ts";
import type { WayName } from "./codes.ts";
import { type Expectation, type Expected, search } from "./expect.ts";
import { type Explanation, explainThreads, explanationOf, type UnrecordedRequest, unrecordedIn } from "./explain.ts";
import { Ccusage } from "./figures/ccusage.ts";
import { scriptSums, sumOfLast } from "./figures/lines.ts";
import { byRequestTime, byWholeThread, type PeriodInput, requestsIn } from "./ways/period.ts";
import { type Candidate, type Dating, drawUp, type Way } from "./ways/way.ts";
import { allZones, likelyZones, type ZonedPeriod } from "./ways/zones.ts";

/** The figures that a user may hold for a day, a month or a project. `threads` are those that ran in it, each whole. */
export interface PeriodExplanation extends Explanation {
  period: Period;
  calendar: Calendar;
  totals: Totals;
  /** How many threads made a request in the period. */
  count: number;
  ways: Way[];
  unrecorded: UnrecordedRequest[];
  expectation: Expectation | null;
}

const DATINGS: Dating[] = ["thread-start", "session-start", "thread-end"];

/** The ways that are shown when no number is asked for. */
const USUAL: WayName[] = ["ccusage", "sum-of-last", "uncached-total", "cached-on-top"];

function usualWays(input: PeriodInput, zones: readonly ZonedPeriod[]): Way[] {
  const only = (names: WayName[], candidates: Candidate[]) => candidates.filter(({ name }) => names.includes(name));
  const differs = ({ value }: Candidate) => value !== input.recorded;
  return [
    ...only(USUAL, byRequestTime(input)),
    ...only(["recorded", "final-total"], byWholeThread(input, "thread-start")).filter(differs),
    ...zones.flatMap((zone) => only(["recorded"], byRequestTime(input, zone)).filter(differs)),
  ].map(drawUp);
}

/** From the likeliest ways to the least likely. Among forty zones a rounded number would fit one by chance. */
function periodExpectation(input: PeriodInput, zones: readonly ZonedPeriod[], expected: Expected): Expectation {
  const wholeThreads = (zone?: ZonedPeriod) => DATINGS.flatMap((dating) => byWholeThread(input, dating, zone));
  const everyZone = expected.tolerance === 0 ? allZones(input.period, input.calendar) : [];
  return search(
    expected,
    [byRequestTime(input), [...zones.flatMap((zone) => byRequestTime(input, zone)), ...wholeThreads()]],
    [() => zones.flatMap(wholeThreads), ...everyZone.map((zone) => () => byRequestTime(input, zone))],
  );
}

/** The session must hold the threads of the `widened` period, so that other time zones can be tried. */
export function explainPeriod(
  session: Session<"counts" | "goals">,
  { period, calendar }: Pick<PeriodInput, "period" | "calendar">,
  expected: Expected | null,
): PeriodExplanation {
  const threads = explainThreads(session);
  const inside = threads.filter(({ thread }) => threadInPeriod(period, thread));
  const totals = totalsOf(requestsIn(period, inside));
  const count = inside.filter(({ thread }) =>
    requestsOf(thread.turns).some((request) => requestInPeriod(period, request, thread)),
  ).length;
  const all = session.threads;
  const lineSums = [new Ccusage(all).sum(all), sumOfLast(all), ...(expected ? scriptSums(all) : [])];
  const input = { period, calendar, threads, lineSums, recorded: totals.usage.total, count };
  const zones = isBounded(period) ? likelyZones(period, calendar) : [];
  return {
    ...explanationOf(inside, session.findings),
    period,
    calendar,
    totals,
    count,
    ways: usualWays(input, zones),
    unrecorded: inside.flatMap(({ thread }) => unrecordedIn(thread, period)),
    expectation: expected && periodExpectation(input, zones, expected),
  };
}
