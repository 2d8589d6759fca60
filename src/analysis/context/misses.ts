import type { Request } from "../../model/request.ts";
import type { Thread } from "../../model/thread.ts";
import type { Turn } from "../../model/turn.ts";
import { type Usage, uncachedInput } from "../../model/usage.ts";

export type MissCause = "compaction" | "fork" | "model-change" | "effort-change" | "pause" | "unknown";

export interface CacheMiss {
  request: Request;
  turn: Turn;
  uncachedTokens: number;
  cause: MissCause;
  /** Since the end of the request before. */
  pauseMs: number | null;
}

/** OpenAI keeps a prefix for five to ten minutes of inactivity. */
const PAUSE_MS = 5 * 60_000;

/** Nothing under 1,024 tokens is cached at all, and a miss not much above that costs next to nothing. */
const SMALLEST_CONTEXT = 4096;

/** Whether the history was replaced, which no cache can follow, or the cache was lost although it need not have been. */
export const isRebuild = ({ cause }: CacheMiss): boolean => cause === "compaction" || cause === "fork";

function causeOf(request: Request, previous: Request, pauseMs: number | null): MissCause {
  if (request.settings.model !== previous.settings.model) return "model-change";
  if (request.settings.effort !== previous.settings.effort) return "effort-change";
  return (pauseMs ?? 0) > PAUSE_MS ? "pause" : "unknown";
}

const lostHalfOf = (reusable: number, { cachedInput }: Usage): boolean =>
  reusable >= SMALLEST_CONTEXT && cachedInput < reusable / 2;

/**
 * A miss is a request whose context did not shrink, and of which less than half of the previous input was cached.
 * A compaction, the request after it and a fork's first request count if less than half of their own input was.
 */
export function cacheMisses(thread: Thread): CacheMiss[] {
  const misses: CacheMiss[] = [];
  let previous: Request | null = null;
  let rebuild: MissCause | null = thread.inheritance ? "fork" : null;
  for (const turn of thread.turns) {
    for (const request of turn.requests) {
      if (request.phase === "compact") rebuild = "compaction";
      const { usage } = request;
      if (!usage) continue;
      const before = previous?.usage?.input ?? 0;
      const pauseMs =
        previous?.endedAt == null || request.startedAt === null ? null : request.startedAt - previous.endedAt;
      const likely = previous && causeOf(request, previous, pauseMs);
      const comparable = usage.input >= before || likely === "model-change";
      const lost = rebuild
        ? lostHalfOf(usage.input, usage)
        : comparable && lostHalfOf(Math.min(before, usage.input), usage);
      const cause = rebuild ?? likely;
      if (lost && cause) misses.push({ request, turn, uncachedTokens: uncachedInput(usage), cause, pauseMs });
      previous = request;
      if (request.phase === "sample") rebuild = null;
    }
  }
  return misses;
}
