import type { ContextSize } from "./context-window.ts";
import type { Request } from "./request.ts";
import type { Source, Time } from "./source.ts";
import type { Usage } from "./usage.ts";

/** Why a line makes Codex's own figures differ from the thread's recorded usage, in the words that `explain` prints. */
export const COUNTER_CAUSES = {
  "repeated-count": "token_count lines that Codex wrote again",
  "context-estimate": "Codex's guesses at the context's size",
  inherited: "the parent's usage, inherited",
  "counter-restart": "dropped when a resume restarted the counter",
  "counter-rewind": "dropped when the counter went back",
  "second-writer": "the counter switched to another process's",
  "stale-count": "the last token_count repeats an older total",
  "stale-last": "a token_count kept the previous last usage",
  "overflow-fill": "made up after a context overflow",
  "outside-counter": "requests only in a token_usage_record",
  "only-in-total": "requests that have no token_count of their own",
  "odd-usage": "the provider's numbers, which do not add up",
  "imported-estimate": "Codex's guess at the size of an imported session",
  "review-copy": "the reviewer's token_count lines, copied here",
} as const;

export type CounterCause = keyof typeof COUNTER_CAUSES;

/** One decision of the ledger. */
export interface CounterStep {
  /** Null where the ledger found a break and no cause for it. */
  cause: CounterCause | null;
  source: Source;
  /** What the line adds to the running total beyond the thread's own usage. */
  inTotal: Usage;
  /** What it adds to the sum of every `last_token_usage` beyond that usage. */
  inLast: number;
}

/** One `token_count`, with its numbers as they were written. Its steps have the same `source` object. */
export interface CountLine {
  source: Source;
  at: Time;
  total: Usage;
  last: Usage;
  /** The thread's own requests that the line adds to the running total. */
  requests: readonly Request[];
}

/** Codex's running counter, and every way in which it departs from the recorded usage. */
export interface CounterReading {
  finalTotal: Usage;
  finalLast: Usage;
  window: number | null;
  /** The last `token_count`, and how full it says that the context is. */
  source: Source;
  context: ContextSize;
  sumOfLast: number;
  /** A plain repeat changes nothing in the running total, and has a step only if the `counts` were read. */
  steps: CounterStep[];
}

/** A thread's goal (`/goal`) as it stood when Codex last wrote it. Its objective is conversation, and is left out. */
export interface Goal {
  /** In Codex's words, such as `active`, `paused` or `complete`. */
  status: string;
  /** Whether requests add to the goal's counter in this status. */
  counting: boolean;
  tokensUsed: number | null;
  tokenBudget: number | null;
  createdAt: Time;
}

export interface GoalReading {
  /** Null when the goal was cleared. */
  goal: Goal | null;
  at: Time;
  source: Source;
}
