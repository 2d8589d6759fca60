import type { Finding } from "../../model/findings.ts";
import { ALL_TIME, inPeriod, isBounded, type Period } from "../../model/period.ts";
import type { Session } from "../../model/session.ts";
import { type Totals, totalsOf } from "../../model/totals.ts";
import { addDays, type Calendar } from "../sessions/calendar.ts";
import type { WayName } from "./codes.ts";
import { ranIn, requestsOfPeriod } from "./counted.ts";
import { type Expectation, type Expected, search, shortfallOf } from "./expect.ts";
import {
  type Explanation,
  explainThreads,
  explanationOf,
  type ThreadFigures,
  type UnrecordedRequest,
} from "./explain.ts";
import { Ccusage, ccusageColumns } from "./figures/ccusage.ts";
import { lineFigure, scriptSums, sumOfLast } from "./figures/lines.ts";
import { type PackedThread, packThread, unpackThread } from "./packed.ts";
import { dollarCandidates } from "./ways/dollars.ts";
import { byRequestTime, byWholeThread, type PeriodInput } from "./ways/period.ts";
import type { Candidate, Dating, PeriodScope } from "./ways/way.ts";
import { allZones, likelyZones, type ZonedPeriod } from "./ways/zones.ts";

/** The figures that a user may hold for a day, a month or a project. `threads` are those that ran in it, each whole. */
export interface PeriodExplanation extends Explanation<ThreadFigures> {
  period: Period;
  calendar: Calendar;
  totals: Totals;
  /** How many threads made a request in the period. */
  count: number;
  /** Each is drawn up only if it is shown. */
  ways: Candidate[];
  unrecorded: UnrecordedRequest[];
  expectation: Expectation | null;
}

/** All that any period needs of a family, as plain data. It holds no prompt, time zone or price. */
export interface PackedFamily {
  threads: PackedThread[];
  findings: Finding[];
}

export const packFamily = (session: Session<"counts" | "goals">): PackedFamily => ({
  threads: explainThreads(session).map(packThread),
  findings: session.findings,
});

/** The threads of some families, oldest family first, and how ccusage counts them in one home. */
export interface PeriodThreads {
  explained: ThreadFigures[];
  ccusage: Ccusage;
  findings: Finding[];
}

export function unpackFamilies(families: readonly PackedFamily[], others: readonly Finding[]): PeriodThreads {
  const createdAt = ({ threads }: PackedFamily) => threads[0]?.thread.createdAt ?? 0;
  const sorted = families.toSorted((a, b) => createdAt(a) - createdAt(b));
  const explained = sorted.flatMap(({ threads }) => threads).map(unpackThread);
  const ccusage = new Ccusage(explained.map(({ counted }) => counted));
  // What ccusage makes of a fork depends on its parent, which is in another family.
  for (const one of explained.filter(({ counted }) => counted.relation === "fork")) {
    const withParent = () => lineFigure(ccusage.sum([one.counted]), ALL_TIME, one.totals.usage.total);
    one.figures = one.figures.map((figure) => (figure.name === "ccusage" ? withParent() : figure));
  }
  return { explained, ccusage, findings: [...others, ...sorted.flatMap(({ findings }) => findings)] };
}

const DATINGS: Dating[] = ["thread-start", "session-start", "thread-end"];

/** The ways that are listed when no number is asked for. */
const USUAL: WayName[] = ["ccusage", "sum-of-last", "uncached-total", "cached-on-top"];

function usualWays(input: PeriodInput, zones: readonly ZonedPeriod[]): Candidate[] {
  const only = (names: WayName[], candidates: Candidate[]) => candidates.filter(({ name }) => names.includes(name));
  const differs = ({ value }: Candidate) => value !== input.recorded;
  return [
    ...only(USUAL, byRequestTime(input)),
    ...byWholeThread(input, "thread-start", undefined, ["final-total"]).filter(differs),
    ...zones.flatMap((zone) => only(["recorded"], byRequestTime(input, zone)).filter(differs)),
  ];
}

/** From the likeliest ways to the least likely. Among forty zones a rounded number would fit one by chance. */
function periodExpectation(input: PeriodInput, zones: readonly ZonedPeriod[], expected: Expected): Expectation {
  const {
    scope,
    period,
    lineSums: [ccusage],
  } = input;
  const { price, tolerance } = expected;
  if (price && ccusage) {
    const inZone = ({ name, period }: ZonedPeriod) =>
      dollarCandidates({ ...scope, timeZone: name }, ccusage, period, price);
    return search(expected, [dollarCandidates(scope, ccusage, period, price)], [() => zones.flatMap(inZone)]);
  }
  // A period that the user did not name is a guess already, so a rounded number is tried against its likeliest ways only.
  if (scope.around && tolerance > 0) return search(expected, [byRequestTime(input)], []);
  const wholeThreads = (zone?: ZonedPeriod) => DATINGS.flatMap((dating) => byWholeThread(input, dating, zone));
  const everyZone = tolerance === 0 && !scope.around ? allZones(period, input.calendar) : [];
  return search(
    expected,
    [byRequestTime(input), [...zones.flatMap((zone) => byRequestTime(input, zone)), ...wholeThreads()]],
    [() => zones.flatMap(wholeThreads), ...everyZone.map((zone) => () => byRequestTime(input, zone))],
  );
}

/** The threads must be those of the `widened` period, so that other time zones can be tried. */
export function explainPeriod(
  { explained, ccusage, findings }: PeriodThreads,
  { period, calendar }: Pick<PeriodInput, "period" | "calendar">,
  expected: Expected | null,
  around: PeriodScope["around"] = null,
): PeriodExplanation {
  const threads = explained.map(({ counted }) => counted);
  const inside = explained.filter(({ counted }) => ranIn(period, counted));
  const totals = totalsOf(requestsOfPeriod(period, threads));
  const count = threads.filter(({ requests }) => requests.some(({ at }) => inPeriod(period, at))).length;
  const daily = ccusage.sum(threads);
  const lineSums = [daily, sumOfLast(threads), ...(expected ? [...scriptSums(threads), ...ccusageColumns(daily)] : [])];
  const scope: PeriodScope = { kind: "period", count, dating: null, timeZone: null, around };
  const input = { period, calendar, explained, threads, lineSums, recorded: totals.usage.total, scope };
  const zones = isBounded(period) ? likelyZones(period, calendar) : [];
  const unrecorded = inside.flatMap((one) => one.unrecorded.filter(({ at }) => inPeriod(period, at)));
  const expectation = expected && periodExpectation(input, zones, expected);
  if (expectation) expectation.shortfall = shortfallOf(expectation, [{ totals, unrecorded }]);
  return {
    ...explanationOf(inside, findings),
    period,
    calendar,
    totals,
    count,
    ways: around ? [] : usualWays(input, zones),
    unrecorded,
    expectation,
  };
}

/** The days and months that are tried for a session. One that ran for longer is tried against its last ones. */
const MOST_AROUND = { day: 3, month: 2 };

/** Tries a number that is larger than a session against the session's days, its months and its whole home. */
export function searchAround(
  home: PeriodThreads,
  session: readonly ThreadFigures[],
  calendar: Calendar,
  expected: Expected,
): Pick<Expectation, "matches" | "around"> {
  const times = session.flatMap(({ counted }) => counted.requests.flatMap(({ at }) => at ?? [])).sort((a, b) => b - a);
  const periodsBy = (kind: "day" | "month") =>
    [...new Set(times.map(calendar[kind]))].slice(0, MOST_AROUND[kind]).map((name) => {
      const first = kind === "day" ? name : `${name}-01`;
      const next = kind === "day" ? addDays(name, 1) : `${addDays(first, 32).slice(0, 7)}-01`;
      return { kind, name, period: { from: calendar.timeOf(first), to: calendar.timeOf(next) } };
    });
  const around: Expectation["around"] = [];
  for (const one of [
    ...periodsBy("day"),
    ...periodsBy("month"),
    { kind: "home", name: "", period: ALL_TIME } as const,
  ]) {
    const { totals, expectation } = explainPeriod(home, { period: one.period, calendar }, expected, one);
    if (expectation?.matches.length) return { matches: expectation.matches, around };
    around.push({ ...one, recorded: totals.usage.total });
  }
  return { matches: [], around };
}
