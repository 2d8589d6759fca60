import type { Thread } from "../../model/thread.ts";
import type { Turn } from "../../model/turn.ts";
import type { Usage } from "../../model/usage.ts";

/** What a new prompt of the user's took along from the turns before it. A new thread would have begun without that. */
export interface CarriedContext {
  turn: Turn;
  /** The size of the earlier turns, without what the thread's first request held. */
  tokens: number;
  /** What the turn's requests together paid for them, up to its first compaction. */
  carriedTokens: number;
}

export function carriedContexts({ turns }: Thread): CarriedContext[] {
  const found: CarriedContext[] = [];
  let opening: number | undefined;
  /** The latest request, unless the history was replaced since. */
  let latest: Usage | null = null;
  for (const turn of turns) {
    const installedAt = turn.newWindows[0]?.install.source.line ?? Number.POSITIVE_INFINITY;
    let [tokens, carriedTokens] = [latest && turn.trigger === "user" ? latest.total - (opening ?? 0) : 0, 0];
    let stillCarried = true;
    for (const { usage, phase, source } of turn.requests) {
      if (source.line > installedAt) stillCarried = false;
      if (usage && stillCarried) {
        // A rollback, or reasoning that the model drops, makes the history shorter.
        tokens = Math.min(tokens, usage.input - (opening ?? 0));
        carriedTokens += Math.max(0, tokens);
      }
      opening ??= usage?.input;
      if (phase === "compact") stillCarried = false;
      latest = phase === "compact" ? null : (usage ?? latest);
    }
    if (carriedTokens > 0) found.push({ turn, tokens, carriedTokens });
  }
  return found;
}
