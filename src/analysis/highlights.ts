// What stands out in a family of threads.
import { type Family, placedTurns } from "../model/family.ts";
import type { MissCause } from "../model/history.ts";
import type { Request } from "../model/request.ts";
import type { Source } from "../model/source.ts";
import type { Thread } from "../model/thread.ts";
import { pausedMs, personWaitMs, type ToolCall } from "../model/tool-call.ts";
import { durationMs, type Totals, totalsOf, treeTotals } from "../model/totals.ts";
import type { Turn, TurnTrigger } from "../model/turn.ts";
import { sum, uncachedInput } from "../model/usage.ts";
import { groupBy, maxBy } from "../support/collections.ts";
import { cacheMisses, isAvoidable } from "./context/cache/misses.ts";
import { carriedContexts } from "./context/carried.ts";
import { pollingRuns } from "./context/polling.ts";
import { hasFastTier } from "./cost/cost.ts";
import { awakeMs, turnTime } from "./time.ts";

export type HighlightKind =
  | "cache-misses"
  | "polling"
  | "subagents"
  | "compactions"
  | "goal"
  | "automations"
  | "stop-hook"
  | "fast-tier"
  | "carried-context"
  | "retries"
  | "cut-short"
  | "waits"
  | "sleep";

/** What a highlight is a share of: the family's uncached input, all its tokens, or the first thread's turns' time. */
export type Measure = "uncached-input" | "tokens" | "time";

export interface Highlight {
  kind: HighlightKind;
  measure: Measure;
  /** In tokens, or in milliseconds for `time`. */
  amount: number;
  whole: number;
  /** How many misses, polling requests, threads, compactions, turns, requests or calls. */
  count: number;
  /** The first thread's turns that hold the most of it, largest first. A child's work counts for its parent's turn. */
  turns: Turn[];
  /** Whether other turns hold some of it too. */
  inMoreTurns: boolean;
  /** For cache misses: their causes, the costliest first. */
  causes: MissCause[];
  /** The line of the largest single case. */
  source: Source;
}

/** One miss, run of polls, or the like. */
interface Case {
  turn: Turn;
  amount: number;
  count: number;
  source: Source;
  cause?: MissCause;
}

const MOST_HIGHLIGHTS = 3;
const MOST_TURNS = 3;

/** Less than a tenth is not what made a session costly or slow. */
const LEAST_SHARE = 0.1;

/** Some misses, some work by subagents and some history are normal, so these take more to stand out. */
const LEAST_SHARE_OF: Partial<Record<HighlightKind, number>> = {
  "cache-misses": 0.2,
  subagents: 0.25,
  "carried-context": 0.4,
};

/** In a short session a large share is still a small amount: about one request's input, or a minute. */
const LEAST_AMOUNT: Record<Measure, number> = { "uncached-input": 20_000, tokens: 50_000, time: 60_000 };

/** Every turn but the first carries some history. From this size on it is a large context. */
const LARGE_CONTEXT_TOKENS = 80_000;

const topmost = (turn: Turn): Turn => (turn.origin ? topmost(turn.origin.turn) : turn);

function largestFirst<Key>(cases: readonly Case[], keyOf: (one: Case) => Key): Key[] {
  return [...groupBy(cases, keyOf)]
    .map(([key, its]) => ({ key, amount: sum(its, (one) => one.amount) }))
    .filter(({ amount }) => amount > 0)
    .sort((a, b) => b.amount - a.amount)
    .map(({ key }) => key);
}

function highlightOf(kind: HighlightKind, measure: Measure, whole: number, cases: Case[], own: Set<Turn>): Highlight[] {
  const amount = Math.min(
    whole,
    sum(cases, (one) => one.amount),
  );
  const largest = maxBy(cases, (one) => one.amount);
  if (!largest || amount < LEAST_AMOUNT[measure] || amount < whole * (LEAST_SHARE_OF[kind] ?? LEAST_SHARE)) return [];
  const byTurn = largestFirst(cases, ({ turn }) => topmost(turn));
  const turns = byTurn.filter((turn) => own.has(turn)).slice(0, MOST_TURNS);
  const causes = largestFirst(cases, ({ cause }) => cause).filter((cause) => cause !== undefined);
  const count = sum(cases, (one) => one.count);
  return [
    {
      kind,
      measure,
      amount,
      whole,
      count,
      turns,
      inMoreTurns: byTurn.length > turns.length,
      causes,
      source: largest.source,
    },
  ];
}

const childCases = (thread: Thread): Case[] =>
  thread.turns.map((turn, position) => ({
    turn,
    amount: totalsOf(turn.requests).usage.total,
    count: position === 0 ? 1 : 0,
    source: turn.source,
  }));

/** The tokens of some requests, by turn. `count` says how many things a turn's requests stand for. */
function tokenCases(
  family: Family,
  isIn: (request: Request, turn: Turn) => boolean,
  count?: (turn: Turn) => number,
): Case[] {
  return placedTurns(family).flatMap(({ turn }) => {
    const requests = turn.requests.filter((request) => isIn(request, turn));
    const [first] = requests;
    return first
      ? { turn, amount: totalsOf(requests).usage.total, count: count?.(turn) ?? requests.length, source: first.source }
      : [];
  });
}

/** A subagent's work belongs to whatever started the turn that it worked for. */
function triggerCases(family: Family, ...triggers: TurnTrigger[]): Case[] {
  const isStarted = ({ trigger }: Turn) => trigger !== null && triggers.includes(trigger);
  return tokenCases(
    family,
    (_, turn) => isStarted(turn) || isStarted(topmost(turn)),
    (turn) => Number(isStarted(turn)),
  );
}

function timeCases(turns: readonly Turn[], counts: (request: Request, next?: Request) => boolean): Case[] {
  const cases: Case[] = [];
  for (const turn of turns) {
    turn.requests.forEach((request, position, all) => {
      if (counts(request, all[position + 1]))
        cases.push({ turn, amount: awakeMs(turn, request), count: 1, source: request.source });
    });
  }
  return cases;
}

/** A response without usage may also be a whole one. It was dropped if the next request began the moment that it ended. */
const wasSentAgain = ({ missing, endedAt }: Request, next?: Request): boolean =>
  missing === "no-usage" && Boolean(next?.usage) && next?.startedAt === endedAt;

const heldUpMs = (call: ToolCall): number => personWaitMs(call) + pausedMs(call);

function waitCases(thread: Thread<"calls">, turn: Turn): Case[] {
  const calls = turn.requests.flatMap((request) => thread.calls.of(request).filter(heldUpMs));
  if (calls.length === 0) return [];
  const source = maxBy(calls, heldUpMs)?.source ?? turn.source;
  return [{ turn, amount: turnTime(thread, turn)?.waitingMs ?? 0, count: calls.length, source }];
}

/** At most three, the largest share first, and none if nothing stands out. Waits are found only if the first thread is given as `timed`, with its calls. */
export function highlights(
  family: Family<"history">,
  timed: Thread<"calls"> | null,
  { usage }: Totals = treeTotals(family),
): Highlight[] {
  const [{ turns }, ...children] = family;
  const own = new Set(turns);
  const wholes: Record<Measure, number> = {
    "uncached-input": uncachedInput(usage),
    tokens: usage.total,
    time: sum(turns, (turn) => durationMs(turn) ?? 0),
  };
  const of = (kind: HighlightKind, measure: Measure, cases: Case[]) =>
    highlightOf(kind, measure, wholes[measure], cases, own);

  const misses = family.flatMap(cacheMisses);
  const missCases = (chosen: typeof misses, count: number): Case[] =>
    chosen.map(({ turn, missedTokens, request, cause }) => ({
      turn,
      amount: missedTokens,
      count,
      source: request.source,
      cause,
    }));
  // A compaction costs its own request, and a request after it that the cache cannot serve. It is counted once.
  const compactions = family.flatMap((thread) => timeCases(thread.turns, ({ phase }) => phase === "compact"));
  const rebuilds = missCases(
    misses.filter(({ cause }) => cause === "compaction"),
    0,
  );
  const runs = family.flatMap(pollingRuns);
  const polls = new Set(runs.flatMap(({ requests }) => requests));
  const longestRun = maxBy(runs, ({ inputTokens }) => inputTokens);
  const pollCases = longestRun
    ? tokenCases(family, (request) => polls.has(request)).map((one) => ({ ...one, source: longestRun.source }))
    : [];
  const carried = carriedContexts(family[0])
    .filter(({ tokens }) => tokens >= LARGE_CONTEXT_TOKENS)
    .map(({ turn, carriedTokens }) => ({ turn, amount: carriedTokens, count: 1, source: turn.source }));
  const sleeps = turns.flatMap((turn) =>
    turn.sleptMs > 0 ? { turn, amount: turn.sleptMs, count: 1, source: turn.source } : [],
  );
  const found = [
    ...of("cache-misses", "uncached-input", missCases(misses.filter(isAvoidable), 1)),
    ...of("polling", "tokens", pollCases),
    ...of("goal", "tokens", triggerCases(family, "goal")),
    ...of("automations", "tokens", triggerCases(family, "automation", "heartbeat")),
    ...of(
      "stop-hook",
      "tokens",
      tokenCases(
        family,
        ({ causedByHook }) => causedByHook,
        ({ hookPrompts }) => hookPrompts.length,
      ),
    ),
    ...of(
      "fast-tier",
      "tokens",
      tokenCases(family, ({ settings }) => hasFastTier(settings)),
    ),
    ...of("carried-context", "tokens", carried),
    ...of("subagents", "tokens", children.flatMap(childCases)),
    ...of("compactions", "uncached-input", [...rebuilds, ...compactions.map((one) => ({ ...one, amount: 0 }))]),
    ...of(
      "compactions",
      "time",
      compactions.filter(({ turn }) => own.has(turn)),
    ),
    ...of("retries", "time", timeCases(turns, wasSentAgain)),
    ...of(
      "cut-short",
      "time",
      timeCases(turns, ({ missing }) => missing === "cut-short"),
    ),
    ...of("sleep", "time", sleeps),
    ...of("waits", "time", timed?.turns.flatMap((turn) => waitCases(timed, turn)) ?? []),
  ].sort((a, b) => b.amount / b.whole - a.amount / a.whole);
  return [...groupBy(found, ({ kind }) => kind).values()].map(([first]) => first).slice(0, MOST_HIGHLIGHTS);
}
