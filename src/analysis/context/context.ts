import { CATEGORIES, type CacheMiss, type Category } from "../../model/history.ts";
import { ALL_TIME, inPeriod, type Period, requestInPeriod } from "../../model/period.ts";
import type { Request } from "../../model/request.ts";
import type { Thread } from "../../model/thread.ts";
import { requestsOf, type Totals, totalsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import { sum } from "../../model/usage.ts";
import { attribute, type Charging, type ContextSample } from "./attribution.ts";
import { cacheUse, type UncachedAccount } from "./cache/uncached.ts";
import { type PlacedCompaction, type Replacement, replacementsOf } from "./compactions.ts";
import type { ContextItem } from "./items/held.ts";
import { type PollingRun, pollingRuns } from "./polling.ts";
import { type Share, Shares } from "./shares.ts";

/** Which requests are looked at. Items are charged for these alone, whenever they entered the context. */
export interface ContextScope {
  turn?: Turn;
  period?: Period;
}

export interface CategoryTokens {
  category: Category;
  tokens: number;
}

export interface KeptCompaction extends PlacedCompaction<Replacement> {
  /** What the context held after it, the largest first. It adds up to `nextInput`. */
  kept: CategoryTokens[];
}

/** What one turn's requests carried. */
export interface CarriedTurn {
  turn: Turn;
  /** By category, in the order of `CATEGORIES`. */
  tokens: number[];
}

export interface ContextAnalysis {
  thread: Thread<"history" | "items">;
  /** The requests in the scope. */
  requests: Request[];
  totals: Totals;
  /** Those that a request in the scope carried, in the order in which they entered the context. */
  items: ContextItem[];
  samples: ContextSample[];
  turns: CarriedTurn[];
  categories: (Share & { category: Category })[];
  compactions: KeptCompaction[];
  polling: PollingRun[];
  cacheMisses: CacheMiss[];
  uncached: UncachedAccount;
}

/** The categories that have any tokens, in the order of `CATEGORIES`. */
export const namedTokens = (tokens: readonly number[]): CategoryTokens[] =>
  CATEGORIES.map((category, index) => ({ category, tokens: tokens[index] ?? 0 })).filter((part) => part.tokens > 0);

function addToTurn(turns: Map<Turn, CarriedTurn>, { turn, tokens }: ContextSample): void {
  const carried = turns.get(turn)?.tokens;
  if (!carried) turns.set(turn, { turn, tokens: tokens.slice() });
  else
    for (let index = 0; index < tokens.length; index++) carried[index] = (carried[index] ?? 0) + (tokens[index] ?? 0);
}

function pollingIn(thread: Thread<"history" | "items">, inScope: (request: Request) => boolean): PollingRun[] {
  return pollingRuns(thread).flatMap((run) => {
    const requests = run.requests.filter(inScope);
    return requests.length > 0
      ? [{ ...run, requests, inputTokens: sum(requests, ({ usage }) => usage?.input ?? 0) }]
      : [];
  });
}

/** A long thread's items and samples take much memory, so a caller that needs only their sums can do without them. */
export interface Keeping {
  keepsItems?: boolean;
  keepsSamples?: boolean;
  /** Called for each item once its figures are final. */
  onItem?(item: ContextItem): void;
  onResize?: Charging["resized"];
}

export function analyseContext(
  thread: Thread<"history" | "items">,
  { turn, period = ALL_TIME }: ContextScope = {},
  { keepsItems = true, keepsSamples = true, onItem, onResize }: Keeping = {},
): ContextAnalysis {
  const inTurn = turn && new Set(turn.requests);
  const inScope = (request: Request) => (!inTurn || inTurn.has(request)) && requestInPeriod(period, request, thread);
  const requests = requestsOf(thread.turns).filter(inScope);
  const compactions = replacementsOf(thread).filter(({ turn: itsTurn, compaction: { request, install } }) =>
    request ? inScope(request) : itsTurn === (turn ?? itsTurn) && inPeriod(period, install?.endedAt ?? null),
  );

  const samples: ContextSample[] = [];
  const turns = new Map<Turn, CarriedTurn>();
  const entered: ContextItem[] = [];
  const categories = new Shares<{ category: Category }>();
  const compositions = attribute(thread, {
    isCharged: inScope,
    watched: new Set(compactions.map(({ next }) => next)),
    sampled(sample) {
      addToTurn(turns, sample);
      if (keepsSamples) samples.push(sample);
    },
    entered: keepsItems ? (item) => entered.push(item) : undefined,
    resized: onResize,
    left(item) {
      if (item.requests === 0) return;
      categories.add(item.category, () => ({ category: item.category }), item);
      onItem?.(item);
    },
  });
  const keptBy = ({ next }: PlacedCompaction<Replacement>) =>
    namedTokens((next && compositions.get(next)) ?? []).sort((a, b) => b.tokens - a.tokens);
  const totals = totalsOf(requests);
  const { misses, uncached } = cacheUse(thread, inScope);
  return {
    thread,
    requests,
    totals,
    items: entered.filter((item) => item.requests > 0),
    samples,
    turns: [...turns.values()],
    categories: categories.ranked(),
    compactions: compactions.map((placed) => ({ ...placed, kept: keptBy(placed) })),
    polling: pollingIn(thread, inScope),
    cacheMisses: misses,
    uncached,
  };
}
