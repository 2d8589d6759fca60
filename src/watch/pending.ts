import type { TimelineNeeds } from "../model/needs.ts";
import type { Source } from "../model/source.ts";
import type { Thread } from "../model/thread.ts";
import type { Turn } from "../model/turn.ts";

interface Look {
  /** The places of the turns that were pending. */
  places: number[];
  lastPlace: number;
  lastSource: Source | undefined;
}

/** Finds the turns of growing threads that have yet to be dealt with, and does not ask again about those that have. */
export class PendingTurns {
  /** A thread keeps its `source` for as long as one ledger reads it, and so does a turn. */
  private readonly looks = new WeakMap<Source, Look>();

  of({ source, turns }: Thread<TimelineNeeds>, isDone: (turn: Turn) => boolean): Turn[] {
    const { places = [], lastPlace = 0, lastSource } = this.looks.get(source) ?? {};
    // The last turn is asked about again: where nothing records a turn's end, it can go on after what looked like one.
    const from = turns[lastPlace]?.source === lastSource ? lastPlace : 0;
    const earlier = places.flatMap((place) => (place < from && turns[place]) || []);
    const pending = [...earlier, ...turns.slice(from)].filter((turn) => !isDone(turn));
    this.looks.set(source, {
      places: pending.map(({ index }) => index - 1),
      lastPlace: Math.max(0, turns.length - 1),
      lastSource: turns.at(-1)?.source,
    });
    return pending;
  }
}
