import type { GoalReading } from "../../../model/counter.ts";
import type { Request } from "../../../model/request.ts";
import type { Source } from "../../../model/source.ts";
import type { Thread } from "../../../model/thread.ts";
import { requestsOf, totalsOf } from "../../../model/totals.ts";
import { sum } from "../../../model/usage.ts";
import { account, type Entry, type Figure, isExplained } from "../account.ts";
import type { WayName } from "../codes.ts";
import { uncachedTotal } from "./counter.ts";
import { orderIn } from "./order.ts";

/** The updates of the thread's latest goal, up to the one that cleared it. A new goal starts again from zero. */
function latestGoal({ goals }: Thread<"counts" | "goals">): GoalReading[] {
  const createdAt = goals.findLast(({ goal }) => goal)?.goal?.createdAt;
  const first = goals.findIndex(({ goal }) => goal && goal.createdAt === createdAt);
  return first === -1 ? [] : goals.slice(first);
}

type Update = GoalReading;

/** What some requests add to a goal's account, and to its counter since Codex last wrote that. */
interface Share {
  entries: Entry[];
  sinceWritten: number;
}

/** A request counts when its `token_count` is written, which is after the result of its tool. */
function ownShare(thread: Thread<"counts" | "goals">, updates: readonly Update[], written: Update): Share {
  const order = orderIn(thread);
  const isActive = (source: Source) =>
    updates.findLast((update) => order(update.source) < order(source))?.goal?.counting;
  const lineOf = new Map<Request, Source>(
    thread.counts.flatMap(({ requests, source }) => requests.map((request) => [request, source])),
  );
  const inPlanMode = new Set(requestsOf(thread.turns.filter(({ planMode }) => planMode)));
  const share: Share = { entries: [], sinceWritten: 0 };
  for (const request of requestsOf(thread.turns)) {
    const { usage, source } = request;
    if (!usage) continue;
    const line = lineOf.get(request);
    if (!isActive(line ?? source)) share.entries.push({ code: "outside-goal", tokens: -usage.total, source });
    else if (!line) share.entries.push({ code: "outside-counter", tokens: -usage.total, source });
    else if (inPlanMode.has(request)) share.entries.push({ code: "plan-mode", tokens: -usage.total, source });
    else {
      share.entries.push({ code: "cached-input", tokens: -usage.cachedInput, source });
      if (order(line) > order(written.source)) share.sinceWritten += uncachedTotal(usage);
    }
  }
  return share;
}

/** A subagent's lines are in another file, so only their times say whether the goal was active. */
function subagentsShare(
  children: readonly Thread<"counts" | "goals">[],
  updates: readonly Update[],
  written: Update,
): Share {
  const share: Share = { entries: [], sinceWritten: 0 };
  for (const { at, requests, source } of children
    .filter(({ relation }) => relation === "subagent")
    .flatMap(({ counts }) => counts)) {
    if (at === null || !updates.findLast((update) => (update.at ?? at) < at)?.goal?.counting) continue;
    const tokens = uncachedTotal(totalsOf(requests).usage);
    share.entries.push({ code: "goal-subagents", tokens, source });
    if (at > (written.at ?? at)) share.sinceWritten += tokens;
  }
  return share;
}

/**
 * The counter of the thread's latest goal: uncached input plus output while the goal is active. Codex writes the counter
 * only now and then, so the requests after its last value are added to it.
 *
 * Codex 0.177 counts subagents too, and it is not known since when. So both figures are given, unless the value in the
 * file fits only one.
 */
export function goalFigures(
  thread: Thread<"counts" | "goals">,
  children: readonly Thread<"counts" | "goals">[],
  recorded: number,
): Figure[] {
  const updates = latestGoal(thread);
  const written = updates.findLast(({ goal }) => goal?.tokensUsed != null) ?? updates[0];
  if (!written) return [];
  const figureOf = (name: WayName, shares: Share[]) => {
    const value = (written.goal?.tokensUsed ?? 0) + sum(shares, ({ sinceWritten }) => sinceWritten);
    return account(
      name,
      value,
      recorded,
      shares.flatMap(({ entries }) => entries),
    );
  };
  const [own, subagents] = [ownShare(thread, updates, written), subagentsShare(children, updates, written)];
  const whole = figureOf("goal-tokens", [own, subagents]);
  if (subagents.entries.length === 0) return [whole];
  const fitting = [whole, figureOf("goal-own", [own])].filter(isExplained);
  return fitting.length > 0 ? fitting : [whole];
}
