import type { Slot } from "./slot.ts";
import type { Window } from "./window.ts";

/** Slots that tend to leave the context together, with the tokens that they had when they entered it. */
export class Group {
  private slots: Slot[] = [];
  tokens = 0;

  add(slot: Slot): void {
    this.slots.push(slot);
    this.tokens += slot.tokens;
  }

  removeFrom(window: Window): void {
    for (const slot of this.slots) window.remove(slot);
    this.slots = [];
    this.tokens = 0;
  }

  /** Forgets the newest slots if they have left the context. */
  prune(): void {
    while (this.slots.at(-1)?.paidUpTo === null) this.tokens -= this.slots.pop()?.item.tokens ?? 0;
  }
}
