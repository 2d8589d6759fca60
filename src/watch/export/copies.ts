import type { PlacedTurn } from "../../model/family.ts";
import type { TimelineNeeds } from "../../model/needs.ts";
import type { Source } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import type { Turn } from "../../model/turn.ts";
import { PendingTurns } from "../pending.ts";

const isCopyOf = (turn: Turn, copy: Turn): boolean =>
  copy.source === turn.source && copy.endedAt === turn.endedAt && copy.settled === turn.settled;

/**
 * Copies of followed turns, which a capture may be applied to, and which hold still while the ledger reads on. A turn
 * is copied anew each time until its copy is done with, and from then on it keeps that copy.
 */
export class TurnCopies {
  private readonly pending = new PendingTurns();
  private readonly copies = new WeakMap<Source, Turn[]>();

  constructor(private readonly isDone: (placed: PlacedTurn<TimelineNeeds>) => boolean) {}

  /** `fresh` are the copies that were made just now. */
  of(original: Thread<TimelineNeeds>): { thread: Thread<TimelineNeeds>; fresh: PlacedTurn<TimelineNeeds>[] } {
    const turns = this.copies.get(original.source) ?? [];
    this.copies.set(original.source, turns);
    const thread = { ...original, turns };
    const pending = this.pending.of(original, (turn) => {
      const copy = turns[turn.index - 1];
      return copy !== undefined && isCopyOf(turn, copy) && this.isDone({ thread, turn: copy });
    });
    const fresh = pending.map((turn) => ({ thread, turn: { ...turn, origin: null } }));
    for (const { turn } of fresh) turns[turn.index - 1] = turn;
    turns.length = original.turns.length;
    return { thread, fresh };
  }
}
