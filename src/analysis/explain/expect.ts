import { familyOf } from "../../model/family.ts";
import type { Source } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import { totalsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import { NO_USAGE, plus, sum, tokensUsed, type Usage, uncachedInput } from "../../model/usage.ts";
import type { Explanation, ThreadExplanation } from "./explain.ts";
import { account, blended, counterEntries, type Entry, type Figure, type FigureName, otherThreads } from "./figures.ts";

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

export type WayName = FigureName | "recorded" | "input" | "uncached-input" | "cached" | "output" | "uncached-total";

/** One way of counting. Its account is drawn up only if it is shown. */
interface Candidate {
  thread: Thread;
  /** What is counted: the thread, it and others, one turn, or the thread up to the end of a turn. */
  over: { threads: number } | { turn: number } | { afterTurn: number };
  recorded: number;
  value: number;
  figure(): Figure<WayName>;
}

export type Way = Omit<Candidate, "figure" | "value"> & { figure: Figure<WayName> };

export interface Expectation {
  expected: Expected;
  matches: Way[];
  /** Empty if something matches. */
  nearest: Way[];
}

const PARTS: [WayName, (usage: Usage) => number][] = [
  ["recorded", (usage) => usage.total],
  ["uncached-total", tokensUsed],
  ["input", (usage) => usage.input],
  ["uncached-input", uncachedInput],
  ["cached", (usage) => usage.cachedInput],
  ["output", (usage) => usage.output],
];

function partsOf(
  usage: Usage,
  source: Source,
  base: Omit<Candidate, "value" | "figure">,
  entries: () => Entry[],
): Candidate[] {
  return PARTS.map(([name, tokensOf]) => {
    const value = tokensOf(usage);
    const rest: Entry = {
      code: name === "uncached-total" ? "cached-input" : "other-tokens",
      tokens: value - usage.total,
      source,
    };
    return { ...base, value, figure: () => account(name, value, base.recorded, [...entries(), rest]) };
  });
}

function threadCandidates({ thread, totals: { usage }, figures }: ThreadExplanation): Candidate[] {
  const base = { thread, over: { threads: 1 }, recorded: usage.total };
  const parts = partsOf(usage, thread.counter?.source ?? thread.source, base, () => []);
  return [
    ...parts.slice(0, 1),
    ...figures.map((figure) => ({ ...base, value: figure.value, figure: () => figure })),
    ...parts.slice(1),
  ];
}

/** A dashboard usually adds up one figure over every file. */
function summedCandidates(group: readonly ThreadExplanation[]): Candidate[] {
  const [first, ...others] = group;
  if (!first || others.length === 0) return [];
  const base = { thread: first.thread, over: { threads: group.length }, recorded: first.totals.usage.total };
  const added = () => otherThreads(others.map(({ thread }) => thread));
  const names = new Set(
    first.figures.map(({ name }) => name).filter((name) => name !== "tree-total" && name !== "context-size"),
  );
  const summed = [...names].map((name): Candidate => {
    const figures = group.flatMap((one) => one.figures.filter((figure) => figure.name === name));
    const value = sum(figures, (figure) => figure.value);
    const counted = others
      .filter((one) => one.figures.some((figure) => figure.name === name))
      .map(({ thread }) => thread);
    const steps = figures.flatMap((figure) =>
      figure.steps.map(({ code, tokens, sources }) => ({ code, tokens, source: sources[0] ?? first.thread.source })),
    );
    return { ...base, value, figure: () => account(name, value, base.recorded, [...otherThreads(counted), ...steps]) };
  });
  const usage = group.map(({ totals }) => totals.usage).reduce(plus, NO_USAGE);
  return [...partsOf(usage, first.thread.source, base, added), ...summed];
}

/** The user may have read the number off the screen some turns ago, or it may be one turn's. */
function turnCandidates({ thread, totals }: ThreadExplanation): Candidate[] {
  const recorded = totals.usage.total;
  const place = ({ file, line }: Source) => thread.files.indexOf(file) * 2 ** 32 + line;
  const steps = (thread.counter?.steps ?? []).toSorted((a, b) => place(a.source) - place(b.source));
  let own = NO_USAGE;
  let drift = NO_USAGE;
  let passed = 0;
  return thread.turns.flatMap((turn: Turn, position): Candidate[] => {
    const { usage } = totalsOf(turn.requests);
    const next = thread.turns[position + 1]?.source;
    own = plus(own, usage);
    for (let step = steps[passed]; step && (!next || place(step.source) < place(next)); step = steps[++passed])
      drift = plus(drift, step.inTotal);
    const [sofar, running, stepCount] = [own, plus(own, drift), passed];
    const rest = (kept: Usage): Entry => ({
      code: "other-requests",
      tokens: kept.total - recorded,
      source: turn.source,
    });
    const asOf = (name: WayName, tokensOf: (one: Usage) => number, extra: Entry[]): Candidate => ({
      thread,
      over: { afterTurn: turn.index },
      recorded,
      value: tokensOf(running),
      figure: () =>
        account(name, tokensOf(running), recorded, [
          rest(sofar),
          ...extra,
          ...counterEntries({ steps: steps.slice(0, stepCount) }, tokensOf),
        ]),
    });
    const cached: Entry = { code: "cached-input", tokens: -sofar.cachedInput, source: turn.source };
    const earlier =
      thread.counter && next
        ? [asOf("final-total", (one) => one.total, []), asOf("tokens-used", blended, [cached])]
        : [];
    return [
      ...partsOf(usage, turn.source, { thread, over: { turn: turn.index }, recorded }, () => [rest(usage)]).slice(0, 2),
      ...earlier,
    ];
  });
}

const NEAREST_SHOWN = 3;

export function expectation({ threads }: Explanation, expected: Expected): Expectation {
  const distance = ({ value }: Candidate) => Math.abs(value - expected.value);
  const fits = (candidate: Candidate) => candidate.value > 0 && distance(candidate) <= expected.tolerance;
  const drawUp = ({ value: _, figure, ...way }: Candidate): Way => ({ ...way, figure: figure() });

  const [first] = threads;
  const family = new Set(
    first
      ? familyOf(
          first.thread,
          threads.map(({ thread }) => thread),
        )
      : [],
  );
  const inFamily = threads.filter(({ thread }) => family.has(thread));
  const whole = [
    ...threads.flatMap(threadCandidates),
    ...summedCandidates(inFamily),
    ...(inFamily.length < threads.length ? summedCandidates(threads) : []),
  ];
  // With a rounded number, one of many turns fits by chance, so turns are tried last.
  const matches = whole.some(fits) ? whole.filter(fits) : threads.flatMap(turnCandidates).filter(fits);
  const byDistance = whole.filter(({ value }) => value > 0).sort((a, b) => distance(a) - distance(b));
  const nearest = byDistance
    .filter(({ value }, index) => value !== byDistance[index - 1]?.value)
    .slice(0, NEAREST_SHOWN);
  return { expected, matches: matches.map(drawUp), nearest: matches.length > 0 ? [] : nearest.map(drawUp) };
}
