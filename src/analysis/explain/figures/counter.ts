import type { CounterReading } from "../../../model/counter.ts";
import type { Thread } from "../../../model/thread.ts";
import { requestsOf } from "../../../model/totals.ts";
import { hasParts, sameUsage, tokensUsed, type Usage, uncachedInput } from "../../../model/usage.ts";
import { account, type Entry, type Figure } from "../account.ts";

/** The figures that are read off Codex's running total. */

export const totalOf = (usage: Usage): number => usage.total;

/** `tokensUsed` without its floor at zero, so that it can be taken of a difference. */
export const uncachedTotal = (usage: Usage): number => uncachedInput(usage) + usage.output;

const inputAndOutput = (usage: Usage): number => usage.input + usage.output;

/** Each step of the running total, as one way of reading that total sees it. */
export const counterEntries = ({ steps }: Pick<CounterReading, "steps">, tokensOf: (usage: Usage) => number): Entry[] =>
  steps.map(({ cause, source, inTotal }) => ({ code: cause, tokens: tokensOf(inTotal), source }));

function contextEntries(thread: Thread<"counts">, counter: CounterReading, recorded: number): Entry[] {
  const { finalLast, source, steps } = counter;
  const { counts } = thread;
  // A request's usage is not as it was written if the provider's numbers had to be corrected.
  const isRequest =
    requestsOf(thread.turns).some(({ usage }) => usage && sameUsage(usage, finalLast)) ||
    (hasParts(finalLast) && counts.some(({ last, requests }) => requests.length > 0 && sameUsage(last, finalLast)));
  if (isRequest) return [{ code: "other-requests", tokens: finalLast.total - recorded, source }];
  const cause = steps.findLast((step) => step.source === source && step.inLast !== 0)?.cause ?? null;
  return [
    { code: "other-requests", tokens: -recorded, source },
    { code: cause, tokens: finalLast.total, source },
  ];
}

export function counterFigures(
  thread: Thread<"counts">,
  counter: CounterReading,
  { total, cachedInput }: Usage,
): Figure[] {
  const { finalTotal, source } = counter;
  const cached: Entry = { code: "cached-input", tokens: -cachedInput, source };
  // Where a provider reports more cached tokens than input, Codex takes the uncached input as zero.
  const floor: Entry = { code: "odd-usage", tokens: Math.max(0, -uncachedInput(finalTotal)), source };
  const inLast = counter.steps.map(({ cause, source, inLast }) => ({ code: cause, tokens: inLast, source }));
  return [
    account("final-total", finalTotal.total, total, counterEntries(counter, totalOf)),
    account("sum-of-last", counter.sumOfLast, total, inLast),
    account("tokens-used", tokensUsed(finalTotal), total, [cached, ...counterEntries(counter, uncachedTotal), floor]),
    account("exec-usage", inputAndOutput(finalTotal), total, counterEntries(counter, inputAndOutput)),
    account("context-size", counter.finalLast.total, total, contextEntries(thread, counter, total)),
  ];
}
