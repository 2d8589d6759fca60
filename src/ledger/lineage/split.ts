import type { CounterReading, CounterStep, CountLine } from "../../model/counter.ts";
import type { Source } from "../../model/source.ts";
import { requestsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";

/** Tells whether a line was copied from the parent's rollout. */
export type IsCopied = (source: Source) => boolean;

/** Parts the turns into copied and own ones. In a file without `task_started`, the copy can end in mid-turn. */
export function splitTurns(turns: readonly Turn[], isCopied: IsCopied): { copied: Turn[]; own: Turn[] } {
  const copied: Turn[] = [];
  const own: Turn[] = [];
  for (const turn of turns) {
    if (!isCopied(turn.source)) {
      own.push(turn);
      continue;
    }
    const requests = turn.requests.filter(({ source }) => !isCopied(source));
    const [first] = requests;
    if (!first?.usage) {
      copied.push(turn);
      continue;
    }
    const compactions = turn.compactions.filter(({ request }) => requests.includes(request));
    copied.push({ ...turn, requests: turn.requests.filter(({ source }) => isCopied(source)) });
    const endedAt = turn.endedAt && Math.max(turn.endedAt, first.endedAt ?? 0);
    own.push({ ...turn, source: first.source, startedAt: first.startedAt, endedAt, requests, compactions });
  }
  return { copied, own };
}

/**
 * Whatever the running total did in the copy is the parent's, and so is a later repeat of a copied `token_count`.
 * `repeats` gives, for the step of each repeat, the line that it repeats.
 */
export function inheritCounter(
  reading: CounterReading,
  copied: readonly Turn[],
  repeats: ReadonlyMap<CounterStep, Source | null>,
  isCopied: IsCopied,
): CounterReading {
  const requests = requestsOf(copied).flatMap(({ usage, source }): CounterStep[] =>
    usage ? [{ cause: "inherited", source, inTotal: usage, inLast: usage.total }] : [],
  );
  const steps = reading.steps.map(
    (step): CounterStep => (isCopied(repeats.get(step) ?? step.source) ? { ...step, cause: "inherited" } : step),
  );
  return { ...reading, steps: [...requests, ...steps] };
}

/** A copied `token_count` adds none of the thread's own requests. */
export const inheritCounts = (counts: readonly CountLine[], isCopied: IsCopied): CountLine[] =>
  counts.map((line) => (isCopied(line.source) ? { ...line, requests: [] } : line));
