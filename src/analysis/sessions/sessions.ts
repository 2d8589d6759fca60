import { isChild } from "../../model/family.ts";
import { addTotals, NO_TOTALS, type Totals } from "../../model/totals.ts";
import { uncachedInput } from "../../model/usage.ts";
import { groupBy, largest } from "../../support/collections.ts";
import { addCosts, type Cost, NO_COST } from "../cost/cost.ts";
import type { Slice, ThreadSummary } from "./summary.ts";

export type Grouping = "session" | "day" | "model" | "project";
export type Order = "total" | "uncached" | "output" | "requests" | "cost" | "recent" | "key";

export interface SessionQuery {
  by: Grouping;
  /** Days as YYYY-MM-DD, both included. */
  since?: string;
  until?: string;
  sort: Order;
  dayOf(time: number): string;
}

export interface Amounts {
  totals: Totals;
  cost: Cost;
}

export interface SessionRow extends Amounts {
  /** The thread id, day, model or project. */
  key: string;
  /** The session, when rows are sessions. */
  root: ThreadSummary | null;
  sessions: number;
  threads: number;
  lastActiveAt: number;
  counterDiffers: boolean;
}

export function addAmounts(all: readonly { totals: Totals; cost: Cost | null }[]): Amounts {
  return {
    totals: all.reduce((totals, one) => addTotals(totals, one.totals), NO_TOTALS),
    cost: all.reduce((cost, one) => (one.cost ? addCosts(cost, one.cost) : cost), NO_COST),
  };
}

/** A child whose parent is not there stands as a session of its own, so that nothing is left out. */
function rootFinder(threads: readonly ThreadSummary[]): (thread: ThreadSummary) => ThreadSummary {
  const byId = new Map<string | null, ThreadSummary>(threads.map((thread) => [thread.id, thread]));
  const byReview = new Map<string | null, ThreadSummary>(
    threads.flatMap((thread) => thread.delegateTurnIds.map((id) => [id, thread])),
  );
  return (thread) => {
    const line = new Set([thread]);
    for (const one of line) {
      const parent = isChild(one) && (one.parentId ? byId.get(one.parentId) : byReview.get(one.firstTurnId));
      if (!parent) return one;
      line.add(parent);
    }
    return thread;
  };
}

interface Part extends Slice {
  thread: ThreadSummary;
  root: ThreadSummary;
}

const KEYS: Record<Grouping, (part: Part) => string | null> = {
  session: ({ root }) => root.id,
  day: ({ day }) => day,
  model: ({ model }) => model,
  project: ({ root }) => root.cwd,
};

const RANKS: Record<Order, (row: SessionRow) => number> = {
  total: ({ totals }) => totals.usage.total,
  uncached: ({ totals }) => uncachedInput(totals.usage),
  output: ({ totals }) => totals.usage.output,
  requests: ({ totals }) => totals.recordedRequests + totals.unrecordedRequests,
  cost: ({ cost }) => cost.usd,
  recent: (row) => row.lastActiveAt,
  key: () => 0,
};

/** Usage falls on the day of its request, so a session can lie partly inside the period. */
export function sessionRows(
  threads: readonly ThreadSummary[],
  { by, since, until, sort, dayOf }: SessionQuery,
): SessionRow[] {
  const rootOf = rootFinder(threads);
  const inPeriod = ({ day }: Slice) =>
    (!since || (day !== null && day >= since)) && (!until || (day !== null && day <= until));
  const parts = threads.flatMap((thread) => {
    const idle: Slice = {
      day: thread.createdAt === null ? null : dayOf(thread.createdAt),
      model: null,
      totals: NO_TOTALS,
      cost: null,
    };
    const slices = thread.slices.length === 0 && by === "session" ? [idle] : thread.slices;
    const root = rootOf(thread);
    return slices.filter(inPeriod).map((slice): Part => ({ ...slice, thread, root }));
  });
  const rows = [...groupBy(parts, (part) => KEYS[by](part) ?? "unknown")].map(
    ([key, group]): SessionRow => ({
      key,
      root: by === "session" ? group[0].root : null,
      ...addAmounts(group),
      sessions: new Set(group.map(({ root }) => root)).size,
      threads: new Set(group.map(({ thread }) => thread)).size,
      lastActiveAt: largest(group, ({ thread }) => thread.lastActiveAt),
      counterDiffers: group.some(({ thread }) => thread.counterDiffers),
    }),
  );
  const rank = RANKS[sort];
  return rows.sort((a, b) => rank(b) - rank(a) || (a.key < b.key ? -1 : 1));
}
