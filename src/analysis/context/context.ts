import { CATEGORIES, type Category } from "../../model/history.ts";
import type { Thread } from "../../model/thread.ts";
import { requestsOf, type Totals, totalsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import { sum } from "../../model/usage.ts";
import { groupBy } from "../../support/collections.ts";
import { attribute, type ContextItem, type ContextSample } from "./attribution.ts";
import { type CacheMiss, cacheMisses } from "./cache/misses.ts";
import { compactionsOf, type PlacedCompaction } from "./compactions.ts";
import { type PollingRun, pollingRuns } from "./polling.ts";

export interface Share {
  items: number;
  tokens: number;
  carriedTokens: number;
}

export interface ContextAnalysis {
  thread: Thread;
  /** The turns that were analysed: all, or one. */
  turns: Turn[];
  totals: Totals;
  items: ContextItem[];
  samples: ContextSample[];
  categories: (Share & { category: Category })[];
  /** Tool outputs, by tool and by the program that it ran. */
  tools: (Share & { tool: string; command: string | null })[];
  compactions: (PlacedCompaction & { kept: { category: Category; tokens: number }[] })[];
  polling: PollingRun[];
  cacheMisses: CacheMiss[];
}

function sharesBy<Key>(
  items: readonly ContextItem[],
  keyOf: (item: ContextItem) => Key,
): (Share & { first: ContextItem })[] {
  const shares = [...groupBy(items, keyOf).values()].map((group) => ({
    first: group[0],
    items: group.length,
    tokens: sum(group, (item) => item.tokens),
    carriedTokens: sum(group, (item) => item.carriedTokens),
  }));
  return shares.sort((a, b) => b.carriedTokens - a.carriedTokens);
}

/** With `only`, items are charged for that turn's requests alone, whenever they entered the context. */
export function analyseContext(thread: Thread, only: Turn | null = null): ContextAnalysis {
  const turns = only ? [only] : thread.turns;
  const { items, samples } = attribute(thread, new Set(turns));
  const inScope = <T extends { turn: Turn }>(all: T[]) => all.filter(({ turn }) => !only || turn === only);
  const bySource = groupBy(items, (item) => item.source);
  const outputs = items.filter((item) => item.category === "tool-output");
  return {
    thread,
    turns,
    totals: totalsOf(requestsOf(turns)),
    items,
    samples,
    categories: sharesBy(items, (item) => item.category).map(({ first, ...share }) => ({
      category: first.category,
      ...share,
    })),
    tools: sharesBy(outputs, ({ call }) => `${call?.name} ${call?.command}`).map(({ first: { call }, ...share }) => ({
      tool: call?.name ?? "unknown",
      command: call?.command ?? null,
      ...share,
    })),
    compactions: inScope(compactionsOf(thread)).map((placed) => {
      const installed = (placed.compaction.install && bySource.get(placed.compaction.install.source)) ?? [];
      return {
        ...placed,
        kept: sharesBy(installed, (item) => item.category).map(({ first, tokens }) => ({
          category: first.category,
          tokens,
        })),
      };
    }),
    polling: inScope(pollingRuns(thread)),
    cacheMisses: inScope(cacheMisses(thread)),
  };
}

/** What each turn's requests carried, by category. */
export function carriedByTurn(
  samples: readonly ContextSample[],
): { turn: Turn; carried: Partial<Record<Category, number>> }[] {
  return [...groupBy(samples, (sample) => sample.turn)].map(([turn, inTurn]) => {
    const carried = CATEGORIES.map(
      (category, index) => [category, sum(inTurn, ({ tokens }) => tokens[index] ?? 0)] as const,
    );
    return { turn, carried: Object.fromEntries(carried.filter(([, tokens]) => tokens > 0)) };
  });
}
