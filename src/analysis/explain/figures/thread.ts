import type { UsageUpdate } from "../../../model/capture.ts";
import { ALL_TIME } from "../../../model/period.ts";
import type { Thread } from "../../../model/thread.ts";
import { requestsOf, threadTotals, totalsOf } from "../../../model/totals.ts";
import { sum } from "../../../model/usage.ts";
import { account, type Entry, type Figure } from "../account.ts";
import type { CountedThread } from "../counted.ts";
import type { Ccusage } from "./ccusage.ts";
import { counterFigures } from "./counter.ts";
import { goalFigures } from "./goal.ts";
import { onTopFigures } from "./kinds.ts";
import { lineFigure } from "./lines.ts";
import { appServerSum } from "./updates.ts";

export const otherThreads = (threads: readonly CountedThread[]): Entry[] =>
  threads.map(({ requests, source }) => ({ code: "other-threads", tokens: totalsOf(requests).usage.total, source }));

function treeTotal(children: readonly CountedThread[], recorded: number): Figure {
  const entries = otherThreads(children);
  return account("tree-total", recorded + sum(entries, ({ tokens }) => tokens), recorded, entries);
}

export interface Surroundings {
  children: readonly Thread<"counts" | "goals">[];
  /** What the captures show that a client was sent. */
  updates: readonly UsageUpdate[];
  ccusage: Ccusage;
  countedOf(thread: Thread<"counts">): CountedThread;
}

/** Every figure that a user may hold for a thread. */
export function figuresOf(
  thread: Thread<"counts" | "goals">,
  { children, updates, ccusage, countedOf }: Surroundings,
): Figure[] {
  const { counter } = thread;
  const { usage } = threadTotals(thread);
  const last = requestsOf(thread.turns).findLast((request) => request.usage);
  const figures = [
    counter && counterFigures(thread, counter, usage),
    last && onTopFigures(usage, counter?.source ?? last.source),
    thread.counts.length > 0 && lineFigure(ccusage.sum([countedOf(thread)]), ALL_TIME, usage.total),
    goalFigures(thread, children, usage.total),
    children.length > 0 && treeTotal(children.map(countedOf), usage.total),
    updates.length > 0 && appServerSum(thread, updates, usage.total),
  ];
  return figures.flatMap((figure) => figure || []);
}
