import { addTotals, NO_TOTALS } from "../../model/totals.ts";
import { sum } from "../../model/usage.ts";
import { groupBy, largest, maxBy } from "../../support/collections.ts";
import type { Pricer } from "../cost/cost.ts";
import type { Explanation, ThreadFigures, UnrecordedRequest } from "./explain.ts";
import { MICRO_USD } from "./ways/dollars.ts";
import { threadCandidates } from "./ways/threads.ts";
import { turnCandidates } from "./ways/turns.ts";
import { type Around, type Candidate, drawUp, type Way } from "./ways/way.ts";

/** A number as the user typed it: "4.5M" stands for everything that rounds to 4.5 million. */
export interface Expected {
  text: string;
  value: number;
  tolerance: number;
  /** Set if the number is dollars. It and every way's amounts are then in millionths of one. */
  price?: Pricer;
}

const SUFFIXES: Record<string, number> = { "": 1, k: 1e3, m: 1e6, b: 1e9, g: 1e9 };
const GROUPED = /^\d{1,3}([,._' \u00a0\u202f])\d{3}(?:\1\d{3})*$/;

export function parseExpected(text: string): Expected | null {
  const trimmed = text.trim();
  if (GROUPED.test(trimmed)) return { text: trimmed, value: Number(trimmed.replace(/\D/g, "")), tolerance: 0 };
  const [, whole, decimals = "", suffix = ""] = /^(\d+)(?:[.,](\d+))?\s*([kmbg]?)$/i.exec(trimmed) ?? [];
  const unit = SUFFIXES[suffix.toLowerCase()] ?? 1;
  // "4,522K" groups thousands in one country and has three decimals in another.
  if (!whole || (unit === 1 && decimals) || /,\d{3}\D/.test(trimmed)) return null;
  return {
    text: trimmed,
    value: Math.round(Number(`${whole}.${decimals}0`) * unit),
    tolerance: unit === 1 ? 0 : unit / 10 ** decimals.length / 2,
  };
}

/** "$22.27", "$1,204.10" or "22.27 USD". */
export function parseDollars(text: string): Expected | null {
  const [, whole, decimals = ""] =
    /^(?=\$|.*(?:\$|usd)$)\$? ?(\d{1,3}(?:,\d{3})+|\d+)(?:\.(\d+))? ?(?:\$|usd)?$/i.exec(text.trim()) ?? [];
  if (!whole) return null;
  const value = Math.round(MICRO_USD * Number(`${whole.replaceAll(",", "")}.${decimals}0`));
  // Each request's price is rounded here, so digits below a hundredth of a cent say nothing.
  return { text: text.trim(), value, tolerance: MICRO_USD / 10 ** Math.min(decimals.length, 3) / 2 };
}

/** By how much a number is above the recorded usage, beside the requests that left no usage. */
export interface Shortfall {
  recorded: number;
  gap: number;
  unrecorded: UnrecordedRequest[];
  estimatedInput: number;
  /** Whether those requests are about as large as the gap, and so its likely cause. */
  isCovered: boolean;
}

export interface Expectation {
  expected: Expected;
  matches: Way[];
  /** Empty if something matches. */
  nearest: Way[];
  /** Null if something matches, if the number is not the larger, or if no unrecorded request can matter. */
  shortfall: Shortfall | null;
  /** The periods around a session that were tried in vain, with their recorded tokens. */
  around: (Around & { recorded: number })[];
}

/** An estimate leaves out output and what was new in the request, and a dropped request may not be billed in full. */
const COVERING_SHARES = { worthNaming: 0.1, least: 0.5, most: 1.15 };

/** Of several things that the number may be for, takes the one whose unrecorded requests come nearest to its gap. */
export function shortfallOf(
  { expected, matches }: Expectation,
  scopes: readonly Pick<ThreadFigures, "totals" | "unrecorded">[],
): Shortfall | null {
  if (matches.length > 0 || expected.price) return null;
  const shortfalls = scopes.flatMap(({ totals: { usage }, unrecorded }) => {
    const [gap, estimatedInput] = [expected.value - usage.total, sum(unrecorded, (one) => one.estimatedInput ?? 0)];
    const isCovered =
      estimatedInput >= COVERING_SHARES.least * gap &&
      estimatedInput <= COVERING_SHARES.most * (gap + expected.tolerance);
    const mayMatter =
      estimatedInput >= COVERING_SHARES.worthNaming * gap || unrecorded.some((one) => !one.estimatedInput);
    return gap > 0 && mayMatter ? { recorded: usage.total, gap, unrecorded, estimatedInput, isCovered } : [];
  });
  return maxBy(shortfalls, ({ gap, estimatedInput }) => -Math.abs(gap - estimatedInput)) ?? null;
}

/** Among dozens of ways one is always within a few per cent, so only a nearer one says anything. */
const NEAR_SHARE = 0.01;

/** There are two ways in dollars, and price lists differ by more. */
const NEAR_SHARE_OF_DOLLARS = 0.2;

export const isNearTo = ({ value, tolerance, price }: Expected, { figure }: Way): boolean =>
  Math.abs(figure.value - value) <= tolerance + (price ? NEAR_SHARE_OF_DOLLARS : NEAR_SHARE) * value;

const NEAREST_SHOWN = 3;

/**
 * Tries whole ways of counting, and never looks for parts that happen to add up. The more ways are tried, the likelier
 * it is that one fits a rounded number by chance, so they come in rounds, and the first round with a match is the answer.
 * If there is none, the nearest are taken from the `likely` rounds.
 */
export function search(expected: Expected, likely: Candidate[][], unlikely: (() => Candidate[])[]): Expectation {
  const distance = ({ value }: Candidate) => Math.abs(value - expected.value);
  const fits = (candidate: Candidate) => candidate.value > 0 && distance(candidate) <= expected.tolerance;
  for (const round of [...likely.map((candidates) => () => candidates), ...unlikely]) {
    const matches = round().filter(fits);
    if (matches.length > 0) return { expected, matches: matches.map(drawUp), nearest: [], shortfall: null, around: [] };
  }
  const nearest = [...groupBy(likely.flat(), ({ value }) => value).values()]
    .map(([first]) => first)
    .filter(({ value }) => value > 0)
    .sort((a, b) => distance(a) - distance(b));
  return { expected, matches: [], nearest: nearest.slice(0, NEAREST_SHOWN).map(drawUp), shortfall: null, around: [] };
}

export function expectation({ threads }: Explanation, expected: Expected): Expectation {
  const { price = null } = expected;
  const found = search(
    expected,
    [threadCandidates(threads, price)],
    price ? [] : [() => threads.flatMap(turnCandidates)],
  );
  const totals = threads.map((thread) => thread.totals).reduce(addTotals, NO_TOTALS);
  const all = { totals, unrecorded: threads.flatMap(({ unrecorded }) => unrecorded) };
  return { ...found, shortfall: shortfallOf(found, [all, ...threads.slice(0, 1)]) };
}

/** Whether the number found no cause in the session, and is larger than it, so that it may be a day's or a month's. */
export function isLargerThan(
  { threads }: Explanation,
  { expected, matches, nearest, shortfall }: Expectation,
): boolean {
  if (matches.length > 0 || shortfall?.isCovered) return false;
  const own = expected.price
    ? largest(nearest, ({ recorded }) => recorded)
    : sum(threads, ({ totals }) => totals.usage.total);
  return expected.value > own;
}
