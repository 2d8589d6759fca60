import type { PlacedTurn } from "../model/family.ts";
import { RecentThreads } from "./recent-threads.ts";
import type { SpanContext } from "./span.ts";

/** What later turns need to know of a turn that has been planned. */
export interface PlannedTurn {
  root: SpanContext;
  provisional: boolean;
  /** An install, of this turn or an earlier one, that no sample has used yet. */
  unusedInstall: SpanContext | null;
}

/**
 * A turn's ids depend on those of the turn before it. Whoever plans a growing thread again and again keeps them here,
 * so that a new turn does not cost a pass over all the old ones. Use one memory for one set of options.
 */
export class PlanMemory {
  private readonly threads = new RecentThreads<{ id: string | null; endedAt: number | null; planned: PlannedTurn }[]>();

  recall({ thread, turn }: PlacedTurn): PlannedTurn | undefined {
    const known = this.threads.get(thread.id)?.[turn.index];
    // The file may have been rewritten since.
    return known?.id === turn.id && known.endedAt === turn.endedAt ? known.planned : undefined;
  }

  keep({ thread, turn }: PlacedTurn, planned: PlannedTurn): void {
    const turns = this.threads.get(thread.id) ?? [];
    turns[turn.index] = { id: turn.id, endedAt: turn.endedAt, planned };
    this.threads.set(thread.id, turns);
  }
}
