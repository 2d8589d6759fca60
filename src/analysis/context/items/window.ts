import { CATEGORIES, type Category, type ItemSize } from "../../../model/history.ts";
import { type ContextItem, type HeldItem, inherit } from "./held.ts";
import { apportion } from "./sizing.ts";

const CATEGORY_INDEX = Object.fromEntries(CATEGORIES.map((name, index) => [name, index])) as Record<Category, number>;

export function tokensByCategory(parts: Iterable<{ item: ContextItem; tokens: number }>): number[] {
  const tokens = CATEGORIES.map(() => 0);
  for (const part of parts) addTo(tokens, part.item.category, part.tokens);
  return tokens;
}

function addTo(byCategory: number[], category: Category, tokens: number): void {
  byCategory[CATEGORY_INDEX[category]] = (byCategory[CATEGORY_INDEX[category]] ?? 0) + tokens;
}

export function share(
  total: number,
  heldItems: readonly HeldItem[],
  weigh: (held: HeldItem) => number,
): [HeldItem, number][] {
  const shares = apportion(total, heldItems.map(weigh));
  return heldItems.map((held, index) => [held, shares[index] ?? 0]);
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
  instructions: HeldItem | null = null;
  /** The other items in the order of their entry. Those that have left are taken out when they are next met. */
  private heldItems: HeldItem[] = [];
  private readonly byCategory = tokensByCategory([]);
  private charged = 0;
  private samples = 0;

  constructor(private readonly listener: ItemListener) {}

  enter(held: HeldItem, tokens: number, { isInstructions = false } = {}): void {
    held.paidUpTo = this.charged;
    held.item.tokens = tokens;
    held.item.firstSample = this.samples;
    if (isInstructions) this.instructions = held;
    else this.heldItems.push(held);
    this.resize(held, tokens);
    this.listener.entered?.(held.item, held.size);
  }

  resize(held: HeldItem, tokens: number): void {
    const { item, paidUpTo } = held;
    if (paidUpTo === null) return;
    item.requests += this.charged - paidUpTo;
    item.carriedTokens += held.tokens * (this.charged - paidUpTo);
    this.tokens += tokens - held.tokens;
    addTo(this.byCategory, item.category, tokens - held.tokens);
    held.paidUpTo = this.charged;
    held.tokens = tokens;
    this.listener.resized?.(item, tokens, this.samples);
  }

  remove(held: HeldItem): void {
    if (held.paidUpTo === null) return;
    this.resize(held, 0);
    held.paidUpTo = null;
    held.item.lastSample = this.samples - 1;
    this.listener.left(held.item);
  }

  /** Takes out the newest items, up to the first that stays. */
  removeNewest(isGone: (held: HeldItem) => boolean): void {
    for (
      let held = this.heldItems.at(-1);
      held && (held.paidUpTo === null || isGone(held));
      held = this.heldItems.at(-1)
    ) {
      this.remove(held);
      this.heldItems.pop();
    }
  }

  /**
   * Takes tokens out of the newest items, without knowing which of them lost any. It goes back until they hold eight
   * times as much, and takes from each in proportion. The instructions give way last.
   */
  trim(excess: number): void {
    const newest: HeldItem[] = [];
    let heldTokens = 0;
    while (heldTokens < 8 * excess && this.heldItems.length > 0) {
      const held = this.heldItems.pop() as HeldItem;
      heldTokens += held.tokens;
      if (held.paidUpTo !== null) newest.push(held);
    }
    for (const [held, tokens] of share(Math.max(0, heldTokens - excess), newest.reverse(), (one) => one.tokens)) {
      if (tokens === 0) this.remove(held);
      else this.heldItems.push(held);
      this.resize(held, tokens);
    }
    if (heldTokens < excess && this.instructions)
      this.resize(this.instructions, this.instructions.tokens + heldTokens - excess);
  }

  /** All that the context holds now came from the parent thread. */
  markInherited(): void {
    for (const held of this.heldItems) {
      const { tokens } = held;
      this.resize(held, 0);
      inherit(held);
      this.resize(held, tokens);
    }
  }

  /** Charges every item for one request. A request that did not carry them only takes a place among the samples. */
  addSample({ carried }: { carried: boolean }): number {
    if (carried) this.charged++;
    return this.samples++;
  }

  /** The sizes of the images that the user attached, the oldest first. */
  imageTokens(): number[] {
    return this.heldItems.flatMap(({ size, item, tokens }) =>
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
