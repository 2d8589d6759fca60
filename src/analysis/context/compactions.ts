import type { Compaction, Request } from "../../model/request.ts";
import type { Thread } from "../../model/thread.ts";
import type { Turn } from "../../model/turn.ts";

export interface PlacedCompaction {
  turn: Turn;
  compaction: Compaction;
  /** The first recorded request that sampled from the installed history. */
  next: Request | null;
  /** Its input, which is the true size of what Codex only estimated. */
  nextInput: number | null;
}

export function compactionsOf(thread: Thread): PlacedCompaction[] {
  const placed: PlacedCompaction[] = [];
  let waiting: PlacedCompaction | null = null;
  for (const turn of thread.turns) {
    const byRequest = turn.compactions.length > 0 ? new Map(turn.compactions.map((one) => [one.request, one])) : null;
    for (const request of turn.requests) {
      const compaction = byRequest?.get(request);
      if (compaction) {
        placed.push({ turn, compaction, next: null, nextInput: null });
        if (compaction.install) waiting = placed.at(-1) ?? null;
      } else if (waiting && request.usage) {
        waiting.next = request;
        waiting.nextInput = request.usage.input;
        waiting = null;
      }
    }
  }
  return placed;
}
