import type { InstallEntry, ItemEntry, ItemSize, RequestEntry } from "../../../model/history.ts";
import type { Turn } from "../../../model/turn.ts";
import { sum } from "../../../model/usage.ts";
import { Group } from "./group.ts";
import { isReasoning, size, sizeWritten, tokensOf, weightOf } from "./sizing.ts";
import { inherit, type Slot, slotFor, unseenSlot } from "./slot.ts";
import type { Window } from "./window.ts";

const isSummary = (slot: Slot): boolean => slot.size.category === "summary";
const isPrompt = ({ size }: Slot): boolean => size.category === "user" || size.category === "agent-message";

const SEARCH_RESULTS: ItemSize = {
  category: "tool-output",
  weight: 0,
  ceiling: 0,
  bytes: 0,
  name: "web search results",
  server: null,
  label: null,
};

/** A compaction keeps the user's newest messages. Their images are as large as they were measured to be before it. */
function withMeasuredImages(items: readonly ItemSize[], measured: number[]): ItemSize[] {
  const weighed = (size: ItemSize) =>
    size.category === "image" ? { ...size, weight: measured.pop() ?? size.weight } : size;
  return items.toReversed().map(weighed).reverse();
}

/** Gives each new item its size, so that the items in the context always add up to the input that was recorded. */
export class Sizer {
  /** The instructions and environment that the context began with. */
  opening: Slot[] = [];
  /** Items that no recorded request has carried yet. */
  private pending: Slot[] = [];
  private readonly reasoning = new Group();
  private readonly searchResults = new Group();
  /** Slots that were sized as a remainder, and so are the first to give way. */
  private readonly remainders: Slot[] = [];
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
    this.pending.push(slotFor(entry, entry, entry.source));
  }

  install({ items, source, turn }: InstallEntry): void {
    const { window } = this;
    const sizes = withMeasuredImages(items, window.imageTokens());
    this.takeBack(() => true);
    if (window.instructions) window.resize(window.instructions, window.instructions.item.tokens);
    this.pending = sizes.map((size) => slotFor(size, { source, turn, call: null, writtenBy: null }, source));
    this.afterInstall = true;
  }

  /** Takes out the items that a rollback or a rewind undid. They are always the newest. */
  takeBack(isGone: (slot: Slot) => boolean): void {
    this.window.removeNewest(isGone);
    this.pending = this.pending.filter((slot) => !isGone(slot));
    this.reasoning.prune();
    this.searchResults.prune();
  }

  markInherited(): void {
    this.window.markInherited();
    for (const slot of this.pending) inherit(slot);
  }

  /** Brings the context to the input of a request. */
  fit(entry: RequestEntry, input: number, turn: Turn | null): void {
    const { window, pending } = this;
    const given = pending.filter((slot) => !slot.writtenBy?.usage);
    const written = pending.filter((slot) => slot.writtenBy?.usage);
    sizeWritten(written);
    const dropsReasoning = this.dropIfGone(input, written, given);
    const entering = dropsReasoning ? pending.filter((slot) => !(isReasoning(slot) && slot.writtenBy?.usage)) : pending;

    const growth = input - window.tokens - sum(entering, tokensOf);
    const fits = growth > 0 || (growth === 0 && given.length === 0);
    const remainder = fits ? this.shareGrowth(growth, given, entry) : 0;
    if (!fits) this.makeRoom(input, given, entering);
    for (const slot of entering) this.enter(slot);
    if (remainder > 0) this.enterRemainder(remainder, entry, turn);
    if (window.tokens > input) window.trim(window.tokens - input);

    if (this.afterInstall || !this.previous) {
      const isOpening = ({ item }: Slot) => item.category === "instructions" || item.category === "environment";
      this.opening = [...(window.instructions ? [window.instructions] : []), ...entering.filter(isOpening)];
    }
    this.pending = [];
    this.afterInstall = false;
    this.previous = entry;
  }

  private enter(slot: Slot, options?: { isInstructions: boolean }): void {
    const { tokens } = slot;
    slot.tokens = 0;
    this.window.enter(slot, tokens, options);
    if (isReasoning(slot)) this.reasoning.add(slot);
  }

  /**
   * When the user speaks again, some models drop earlier reasoning and web search results, and some keep them. The
   * choice that comes closest to the input is taken. Gives whether reasoning was dropped.
   */
  private dropIfGone(input: number, written: readonly Slot[], given: readonly Slot[]): boolean {
    const room = input - this.window.tokens - sum(written, tokensOf);
    if (room >= 0 && !given.some(isPrompt)) return false;
    const reasoning = this.reasoning.tokens + sum(written.filter(isReasoning), tokensOf);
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
  private shareGrowth(growth: number, given: readonly Slot[], { search }: RequestEntry): number {
    const summaries = this.afterInstall && this.previous ? given.filter(isSummary) : [];
    const known = summaries.length > 0 ? given.filter((slot) => !isSummary(slot)) : given;
    const guessed = Math.round(sum(known, weightOf));
    const holdsMore = !this.previous || summaries.length > 0 || search !== null;
    if (
      growth <=
      (holdsMore
        ? guessed
        : Math.max(
            guessed,
            sum(given, (slot) => slot.size.ceiling),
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
      const slot = unseenSlot(this.refersToParent ? "inherited" : "instructions", turn, at);
      slot.tokens = entry.search ? Math.max(0, Math.min(left, this.leastInput - this.window.tokens)) : left;
      left -= slot.tokens;
      this.enter(slot, { isInstructions: !this.refersToParent });
      if (left === 0) return;
    }
    // A hosted search runs inside a request, so its results are part of that request's input, or else of the next.
    const search = entry.search ?? this.previous?.search;
    const slot = search
      ? slotFor(SEARCH_RESULTS, { ...search, callLine: search.source.line, turn, writtenBy: null }, at)
      : unseenSlot("unattributed", turn, at);
    slot.tokens = left;
    this.enter(slot);
    this.remainders.push(slot);
    if (search) this.searchResults.add(slot);
  }

  /** The input is less than its items, and the file does not say what left. New items keep at least half their size. */
  private makeRoom(input: number, given: readonly Slot[], entering: readonly Slot[]): void {
    const { window, remainders } = this;
    for (const slot of given) slot.tokens = Math.round(slot.size.weight);
    const fresh = sum(entering, tokensOf);
    const excess = () => window.tokens + fresh - input;
    for (let slot = remainders.at(-1); slot && excess() > 0; slot = remainders.at(-1)) {
      if (slot.tokens > excess()) window.resize(slot, slot.tokens - excess());
      else window.remove(remainders.pop() ?? slot);
    }
    if (excess() <= fresh / 2) size(fresh - excess(), entering, tokensOf);
  }
}
