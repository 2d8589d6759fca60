import { groupBy } from "../../support/collections.ts";
import type { Explanation } from "./explain.ts";
import { threadCandidates } from "./ways/threads.ts";
import { turnCandidates } from "./ways/turns.ts";
import { type Candidate, drawUp, type Way } from "./ways/way.ts";

/** A number as the user typed it: "4.5M" stands for everything that rounds to 4.5 million. */
export interface Expected {
  text: string;
  value: number;
  tolerance: number;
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

export interface Expectation {
  expected: Expected;
  matches: Way[];
  /** Empty if something matches. */
  nearest: Way[];
}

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
    if (matches.length > 0) return { expected, matches: matches.map(drawUp), nearest: [] };
  }
  const nearest = [...groupBy(likely.flat(), ({ value }) => value).values()]
    .map(([first]) => first)
    .filter(({ value }) => value > 0)
    .sort((a, b) => distance(a) - distance(b));
  return { expected, matches: [], nearest: nearest.slice(0, NEAREST_SHOWN).map(drawUp) };
}

export const expectation = ({ threads }: Explanation, expected: Expected): Expectation =>
  search(expected, [threadCandidates(threads)], [() => threads.flatMap(turnCandidates)]);
