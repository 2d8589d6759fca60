import type { Compaction } from "../../model/request.ts";
import type { Thread } from "../../model/thread.ts";
import type { Turn } from "../../model/turn.ts";

export interface PlacedCompaction {
  turn: Turn;
  compaction: Compaction;
  /** The recorded input of the first sample after the install: the true size of what Codex only estimated. */
  nextInput: number | null;
}

export function compactionsOf(thread: Thread): PlacedCompaction[] {
  const placed: PlacedCompaction[] = [];
  let waiting: PlacedCompaction | null = null;
  for (const turn of thread.turns) {
    for (const request of turn.requests) {
      const compaction = turn.compactions.find((one) => one.request === request);
      if (compaction) {
        placed.push({ turn, compaction, nextInput: null });
        if (compaction.install) waiting = placed.at(-1) ?? null;
      } else if (waiting && request.usage) {
        waiting.nextInput = request.usage.input;
        waiting = null;
      }
    }
  }
  return placed;
}
