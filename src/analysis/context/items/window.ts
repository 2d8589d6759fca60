import { CATEGORIES, type Category, type ItemSize } from "../../../model/history.ts";
import { apportion } from "./apportion.ts";
import { type ContextItem, inherit, type Slot } from "./slot.ts";

const CATEGORY_INDEX = Object.fromEntries(CATEGORIES.map((name, index) => [name, index])) as Record<Category, number>;

export function tokensByCategory(parts: Iterable<{ item: ContextItem; tokens: number }>): number[] {
  const tokens = CATEGORIES.map(() => 0);
  for (const part of parts) addTo(tokens, part.item.category, part.tokens);
  return tokens;
}

function addTo(byCategory: number[], category: Category, tokens: number): void {
  byCategory[CATEGORY_INDEX[category]] = (byCategory[CATEGORY_INDEX[category]] ?? 0) + tokens;
}

export function share(total: number, slots: readonly Slot[], weigh: (slot: Slot) => number): [Slot, number][] {
  const shares = apportion(total, slots.map(weigh));
  return slots.map((slot, index) => [slot, shares[index] ?? 0]);
}

export interface ItemListener {
  /** Its figures are still to come. */
  entered?(item: ContextItem, size: ItemSize): void;
  /** It has this size from the sample with this index on. */
  resized?(item: ContextItem, tokens: number, sample: number): void;
  /** Its figures are final. */
  left(item: ContextItem): void;
}

/**
 * The items that are in the context. A request only moves a counter: an item is charged when its size changes or it
 * leaves, for all requests since the last time. So the work is linear, however long items stay.
 */
export class Window {
  tokens = 0;
  /** What the first request held beyond its items. It is part of every request, whatever happens to the history. */
  instructions: Slot | null = null;
  /** The other slots in the order of their entry. Those that have left are taken out when they are next met. */
  private slots: Slot[] = [];
  private readonly byCategory = tokensByCategory([]);
  private charged = 0;
  private samples = 0;

  constructor(private readonly listener: ItemListener) {}

  enter(slot: Slot, tokens: number, { isInstructions = false } = {}): void {
    slot.paidUpTo = this.charged;
    slot.item.tokens = tokens;
    slot.item.firstSample = this.samples;
    if (isInstructions) this.instructions = slot;
    else this.slots.push(slot);
    this.resize(slot, tokens);
    this.listener.entered?.(slot.item, slot.size);
  }

  resize(slot: Slot, tokens: number): void {
    const { item, paidUpTo } = slot;
    if (paidUpTo === null) return;
    item.requests += this.charged - paidUpTo;
    item.carriedTokens += slot.tokens * (this.charged - paidUpTo);
    this.tokens += tokens - slot.tokens;
    addTo(this.byCategory, item.category, tokens - slot.tokens);
    slot.paidUpTo = this.charged;
    slot.tokens = tokens;
    this.listener.resized?.(item, tokens, this.samples);
  }

  remove(slot: Slot): void {
    if (slot.paidUpTo === null) return;
    this.resize(slot, 0);
    slot.paidUpTo = null;
    slot.item.lastSample = this.samples - 1;
    this.listener.left(slot.item);
  }

  /** Takes out the newest items, up to the first that stays. */
  removeNewest(isGone: (slot: Slot) => boolean): void {
    for (let slot = this.slots.at(-1); slot && (slot.paidUpTo === null || isGone(slot)); slot = this.slots.at(-1)) {
      this.remove(slot);
      this.slots.pop();
    }
  }

  /**
   * Takes tokens out of the newest items, without knowing which of them lost any. It goes back until they hold eight
   * times as much, and takes from each in proportion. The instructions give way last.
   */
  trim(excess: number): void {
    const newest: Slot[] = [];
    let held = 0;
    while (held < 8 * excess && this.slots.length > 0) {
      const slot = this.slots.pop() as Slot;
      held += slot.tokens;
      if (slot.paidUpTo !== null) newest.push(slot);
    }
    for (const [slot, tokens] of share(Math.max(0, held - excess), newest.reverse(), (one) => one.tokens)) {
      if (tokens === 0) this.remove(slot);
      else this.slots.push(slot);
      this.resize(slot, tokens);
    }
    if (held < excess && this.instructions) this.resize(this.instructions, this.instructions.tokens + held - excess);
  }

  /** All that the context holds now came from the parent thread. */
  markInherited(): void {
    for (const slot of this.slots) {
      const { tokens } = slot;
      this.resize(slot, 0);
      inherit(slot);
      this.resize(slot, tokens);
    }
  }

  /** Charges every item for one request. A request that did not carry them only takes a place among the samples. */
  addSample({ carried }: { carried: boolean }): number {
    if (carried) this.charged++;
    return this.samples++;
  }

  /** The sizes of the images that the user attached, the oldest first. */
  imageTokens(): number[] {
    return this.slots.flatMap(({ size, item, tokens }) =>
      size.category === "image" && !item.call && tokens > 0 ? tokens : [],
    );
  }

  /** The tokens of each category, in the order of `CATEGORIES`. */
  composition(): number[] {
    return this.byCategory.slice();
  }

  close(): void {
    this.removeNewest(() => true);
    if (this.instructions) this.remove(this.instructions);
  }
}
