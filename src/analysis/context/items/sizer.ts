import type { InstallEntry, ItemEntry, ItemSize, RequestEntry } from "../../../model/history.ts";
import type { Turn } from "../../../model/turn.ts";
import { sum } from "../../../model/usage.ts";
import { type HeldItem, heldItem, inherit, unseenItem } from "./held.ts";
import { isReasoning, size, sizeNow, sizeWritten, weightOf } from "./sizing.ts";
import type { Window } from "./window.ts";

const isSummary = (held: HeldItem): boolean => held.size.category === "summary";
const isPrompt = ({ size }: HeldItem): boolean => size.category === "user" || size.category === "agent-message";

const SEARCH_RESULTS: ItemSize = {
  category: "tool-output",
  weight: 0,
  ceiling: 0,
  bytes: 0,
  name: "web search results",
  server: null,
  label: null,
};

/** Items that tend to leave the context together, with the tokens that they had when they entered it. */
class Group {
  private heldItems: HeldItem[] = [];
  tokens = 0;

  add(held: HeldItem): void {
    this.heldItems.push(held);
    this.tokens += held.tokens;
  }

  removeFrom(window: Window): void {
    for (const held of this.heldItems) window.remove(held);
    this.heldItems = [];
    this.tokens = 0;
  }

  /** Forgets the newest items if they have left the context. */
  prune(): void {
    while (this.heldItems.at(-1)?.paidUpTo === null) this.tokens -= this.heldItems.pop()?.item.tokens ?? 0;
  }
}

/** A compaction keeps the user's newest messages. Their images are as large as they were measured to be before it. */
function withMeasuredImages(items: readonly ItemSize[], measured: number[]): ItemSize[] {
  const weighed = (size: ItemSize) =>
    size.category === "image" ? { ...size, weight: measured.pop() ?? size.weight } : size;
  return items.toReversed().map(weighed).reverse();
}

/** Gives each new item its size, so that the items in the context always add up to the input that was recorded. */
export class Sizer {
  /** The instructions and environment that the context began with. */
  opening: HeldItem[] = [];
  /** Items that no recorded request has carried yet. */
  private pending: HeldItem[] = [];
  private readonly reasoning = new Group();
  private readonly searchResults = new Group();
  /** Items that were sized as a remainder, and so are the first to give way. */
  private readonly remainders: HeldItem[] = [];
  private previous: RequestEntry | null = null;
  private afterInstall = false;

  /**
   * @param window The context that the items enter.
   * @param refersToParent Whether the first request holds a parent's history, which is in another file.
   * @param leastInput The smallest input of any request, which the instructions cannot exceed.
   */
  constructor(
    private readonly window: Window,
    private readonly refersToParent: boolean,
    private readonly leastInput: number,
  ) {}

  add(entry: ItemEntry): void {
    this.pending.push(heldItem(entry, entry, entry.source));
  }

  install({ items, source, turn }: InstallEntry): void {
    const { window } = this;
    const sizes = withMeasuredImages(items, window.imageTokens());
    this.takeBack(() => true);
    if (window.instructions) window.resize(window.instructions, window.instructions.item.tokens);
    this.pending = sizes.map((size) => heldItem(size, { source, turn, call: null, writtenBy: null }, source));
    this.afterInstall = true;
  }

  /** Takes out the items that a rollback or a rewind undid. They are always the newest. */
  takeBack(isGone: (held: HeldItem) => boolean): void {
    this.window.removeNewest(isGone);
    this.pending = this.pending.filter((held) => !isGone(held));
    this.reasoning.prune();
    this.searchResults.prune();
  }

  markInherited(): void {
    this.window.markInherited();
    for (const held of this.pending) inherit(held);
  }

  /** Brings the context to the input of a request. */
  fit(entry: RequestEntry, input: number, turn: Turn | null): void {
    const { window, pending } = this;
    const given = pending.filter((held) => !held.writtenBy?.usage);
    const written = pending.filter((held) => held.writtenBy?.usage);
    sizeWritten(written);
    const dropsReasoning = this.dropIfGone(input, written, given);
    const entering = dropsReasoning ? pending.filter((held) => !(isReasoning(held) && held.writtenBy?.usage)) : pending;

    const growth = input - window.tokens - sum(entering, sizeNow);
    const fits = growth > 0 || (growth === 0 && given.length === 0);
    const remainder = fits ? this.shareGrowth(growth, given, entry) : 0;
    if (!fits) this.makeRoom(input, given, entering);
    for (const held of entering) this.enter(held);
    if (remainder > 0) this.enterRemainder(remainder, entry, turn);
    if (window.tokens > input) window.trim(window.tokens - input);

    if (this.afterInstall || !this.previous) {
      const isOpening = ({ item }: HeldItem) => item.category === "instructions" || item.category === "environment";
      this.opening = [...(window.instructions ? [window.instructions] : []), ...entering.filter(isOpening)];
    }
    this.pending = [];
    this.afterInstall = false;
    this.previous = entry;
  }

  private enter(held: HeldItem, options?: { isInstructions: boolean }): void {
    const { tokens } = held;
    held.tokens = 0;
    this.window.enter(held, tokens, options);
    if (isReasoning(held)) this.reasoning.add(held);
  }

  /**
   * When the user speaks again, some models drop earlier reasoning and web search results, and some keep them. The
   * choice that comes closest to the input is taken. Gives whether reasoning was dropped.
   */
  private dropIfGone(input: number, written: readonly HeldItem[], given: readonly HeldItem[]): boolean {
    const room = input - this.window.tokens - sum(written, sizeNow);
    if (room >= 0 && !given.some(isPrompt)) return false;
    const reasoning = this.reasoning.tokens + sum(written.filter(isReasoning), sizeNow);
    let error = room - sum(given, weightOf);
    const drops = (group: Group, tokens: number) => {
      if (Math.abs(error + tokens) >= Math.abs(error)) return false;
      error += tokens;
      group.removeFrom(this.window);
      return true;
    };
    drops(this.searchResults, this.searchResults.tokens);
    return drops(this.reasoning, reasoning);
  }

  /** Shares the growth of the input among the items that the model was given. Gives what they cannot account for. */
  private shareGrowth(growth: number, given: readonly HeldItem[], { search }: RequestEntry): number {
    const summaries = this.afterInstall && this.previous ? given.filter(isSummary) : [];
    const known = summaries.length > 0 ? given.filter((held) => !isSummary(held)) : given;
    const guessed = Math.round(sum(known, weightOf));
    const holdsMore = !this.previous || summaries.length > 0 || search !== null;
    if (
      growth <=
      (holdsMore
        ? guessed
        : Math.max(
            guessed,
            sum(given, (held) => held.size.ceiling),
          ))
    ) {
      size(growth, given, weightOf);
      return 0;
    }
    size(guessed, known, weightOf);
    // An encrypted summary, like the instructions, has no size but what is left over.
    size(growth - guessed, summaries, weightOf);
    return summaries.length > 0 ? 0 : growth - guessed;
  }

  private enterRemainder(tokens: number, entry: RequestEntry, turn: Turn | null): void {
    const at = entry.request.source;
    let left = tokens;
    if (!this.previous) {
      const held = unseenItem(this.refersToParent ? "inherited" : "instructions", turn, at);
      held.tokens = entry.search ? Math.max(0, Math.min(left, this.leastInput - this.window.tokens)) : left;
      left -= held.tokens;
      this.enter(held, { isInstructions: !this.refersToParent });
      if (left === 0) return;
    }
    // A hosted search runs inside a request, so its results are part of that request's input, or else of the next.
    const search = entry.search ?? this.previous?.search;
    const held = search
      ? heldItem(SEARCH_RESULTS, { ...search, callLine: search.source.line, turn, writtenBy: null }, at)
      : unseenItem("unattributed", turn, at);
    held.tokens = left;
    this.enter(held);
    this.remainders.push(held);
    if (search) this.searchResults.add(held);
  }

  /** The input is less than its items, and the file does not say what left. New items keep at least half their size. */
  private makeRoom(input: number, given: readonly HeldItem[], entering: readonly HeldItem[]): void {
    const { window, remainders } = this;
    for (const held of given) held.tokens = Math.round(held.size.weight);
    const fresh = sum(entering, sizeNow);
    const excess = () => window.tokens + fresh - input;
    for (let held = remainders.at(-1); held && excess() > 0; held = remainders.at(-1)) {
      if (held.tokens > excess()) window.resize(held, held.tokens - excess());
      else window.remove(remainders.pop() ?? held);
    }
    if (excess() <= fresh / 2) size(fresh - excess(), entering, sizeNow);
  }
}
