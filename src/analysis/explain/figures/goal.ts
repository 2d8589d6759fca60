import type { Request } from "../../../model/request.ts";
import type { Source } from "../../../model/source.ts";
import type { Thread } from "../../../model/thread.ts";
import { requestsOf } from "../../../model/totals.ts";
import { sum } from "../../../model/usage.ts";
import { account, type Entry, type Figure } from "../account.ts";
import { uncachedTotal } from "./counter.ts";
import { linesOf } from "./lines.ts";
import { orderIn } from "./order.ts";

/** The updates of the thread's latest goal, up to the one that cleared it. A new goal starts again from zero. */
function latestGoal({ goals }: Thread): Thread["goals"] {
  const createdAt = goals.findLast(({ goal }) => goal)?.goal?.createdAt;
  const first = goals.findIndex(({ goal }) => goal && goal.createdAt === createdAt);
  return first === -1 ? [] : goals.slice(first);
}

/**
 * The counter of the thread's latest goal: uncached input plus output, for each `token_count` that is written while
 * the goal is active. Codex writes the counter only now and then, so the requests after its last value are added to it.
 */
export function goalFigure(thread: Thread, recorded: number): Figure | null {
  const updates = latestGoal(thread);
  const written = updates.findLast(({ goal }) => goal?.tokensUsed != null) ?? updates[0];
  if (!written) return null;
  const order = orderIn(thread);
  const isActive = (source: Source) =>
    updates.findLast((update) => order(update.source) < order(source))?.goal?.counting;
  const lineOf = new Map<Request, Source>(
    linesOf(thread).flatMap(({ requests, source }) => requests.map((request) => [request, source])),
  );
  const inPlanMode = new Set(requestsOf(thread.turns.filter(({ planMode }) => planMode)));

  const entries: Entry[] = [];
  const sinceWritten: number[] = [];
  for (const request of requestsOf(thread.turns)) {
    const { usage, source } = request;
    if (!usage) continue;
    const line = lineOf.get(request);
    if (!isActive(line ?? source)) entries.push({ code: "outside-goal", tokens: -usage.total, source });
    else if (!line) entries.push({ code: "outside-counter", tokens: -usage.total, source });
    else if (inPlanMode.has(request)) entries.push({ code: "plan-mode", tokens: -usage.total, source });
    else {
      entries.push({ code: "cached-input", tokens: -usage.cachedInput, source });
      if (order(line) > order(written.source)) sinceWritten.push(uncachedTotal(usage));
    }
  }
  return account("goal-tokens", (written.goal?.tokensUsed ?? 0) + sum(sinceWritten, Number), recorded, entries);
}
