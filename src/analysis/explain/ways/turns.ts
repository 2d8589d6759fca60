import type { Source } from "../../../model/source.ts";
import { totalsOf } from "../../../model/totals.ts";
import { NO_USAGE, plus, type Usage } from "../../../model/usage.ts";
import { account, type Entry } from "../account.ts";
import type { WayName } from "../codes.ts";
import type { ThreadExplanation } from "../explain.ts";
import { counterEntries, totalOf, uncachedTotal } from "../figures/counter.ts";
import { partFigures, recordedFigure } from "../figures/kinds.ts";
import { orderIn } from "../figures/order.ts";
import { type Candidate, candidate } from "./way.ts";

const leaveOutAllBut = (kept: Usage, recorded: number, source: Source): Entry => ({
  code: "other-requests",
  tokens: kept.total - recorded,
  source,
});

/** The number may be one turn's. */
function singleTurns({ thread, counted, totals }: ThreadExplanation): Candidate[] {
  const recorded = totals.usage.total;
  return thread.turns.flatMap(({ index, requests, source }) => {
    const { usage } = totalsOf(requests);
    const start = { scope: { kind: "turn", thread: counted, turn: index }, recorded } as const;
    const figures = [recordedFigure(usage), ...partFigures(usage, source).slice(0, 1)];
    return figures.map((figure) => candidate(start, figure, () => [leaveOutAllBut(usage, recorded, source)]));
  });
}

/** The user may have read the number off Codex's screen some turns ago. */
function earlierTotals({ thread, counted, totals }: ThreadExplanation): Candidate[] {
  if (!thread.counter) return [];
  const recorded = totals.usage.total;
  const order = orderIn(thread);
  const steps = thread.counter.steps.toSorted((a, b) => order(a.source) - order(b.source));
  let own = NO_USAGE;
  let drift = NO_USAGE;
  let passed = 0;
  return thread.turns.slice(0, -1).flatMap((turn, position): Candidate[] => {
    const end = order((thread.turns[position + 1] ?? turn).source);
    own = plus(own, totalsOf(turn.requests).usage);
    for (let step = steps[passed]; step && order(step.source) < end; step = steps[++passed])
      drift = plus(drift, step.inTotal);

    const [ownThen, runningTotal, stepsThen] = [own, plus(own, drift), passed];
    const asOf = (name: WayName, tokensOf: (usage: Usage) => number): Candidate => ({
      scope: { kind: "after-turn", thread: counted, turn: turn.index },
      recorded,
      name,
      value: tokensOf(runningTotal),
      figure: () =>
        account(name, tokensOf(runningTotal), recorded, [
          leaveOutAllBut(ownThen, recorded, turn.source),
          { code: "cached-input", tokens: tokensOf(ownThen) - ownThen.total, source: turn.source },
          ...counterEntries({ steps: steps.slice(0, stepsThen) }, tokensOf),
        ]),
    });
    return [asOf("final-total", totalOf), asOf("tokens-used", uncachedTotal)];
  });
}

export const turnCandidates = (thread: ThreadExplanation): Candidate[] => [
  ...singleTurns(thread),
  ...earlierTotals(thread),
];
