import { CATEGORIES, type Category, type HistoryEntry, type ItemSize } from "../../model/history.ts";
import type { Request } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import type { ToolCall } from "../../model/tool-call.ts";
import { requestsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import { sum, type Usage } from "../../model/usage.ts";
import { apportion } from "./apportion.ts";

export interface ContextItem {
  category: Category;
  /** Its size when it entered the context. */
  tokens: number;
  /** What all requests together paid for it. */
  carriedTokens: number;
  /** How many requests carried it. */
  requests: number;
  /** Null for what no line holds. */
  source: Source | null;
  turn: Turn | null;
  call: ToolCall | null;
  label: string | null;
}

/** What one request's input was made of, in the order of `CATEGORIES`. */
export interface ContextSample {
  request: Request;
  turn: Turn;
  tokens: number[];
}

export interface Attribution {
  items: ContextItem[];
  samples: ContextSample[];
}

interface Slot {
  item: ContextItem;
  size: ItemSize;
  writtenBy: Request | null;
  /** Its size now. */
  tokens: number;
  category: number;
  /** Part of every request, whatever happens to the history. */
  fixed: boolean;
}

const tokensIn = (slots: readonly Slot[]): number => sum(slots, (slot) => slot.tokens);
const weightOf = (slots: readonly Slot[]): number => sum(slots, (slot) => slot.size.weight);

function share(total: number, slots: readonly Slot[], weigh: (slot: Slot) => number): void {
  const shares = apportion(total, slots.map(weigh));
  for (const [index, slot] of slots.entries()) slot.tokens = shares[index] ?? 0;
}

const byWeight = (slot: Slot): number => slot.size.weight;
const byTokens = (slot: Slot): number => slot.tokens;

/** The model's own items cost, as input, what they cost as output. */
function sizeOutput(slots: readonly Slot[], { output, reasoningOutput }: Usage): void {
  const isReasoning = (slot: Slot) => slot.size.category === "reasoning";
  share(reasoningOutput, slots.filter(isReasoning), byWeight);
  share(
    Math.max(0, output - reasoningOutput),
    slots.filter((slot) => !isReasoning(slot)),
    byWeight,
  );
}

/** Follows the context from request to request. Its items always add up to the input that was recorded. */
class ContextWindow {
  readonly items: ContextItem[] = [];
  private live: Slot[] = [];
  private pending: Slot[] = [];
  private readonly callLabels = new Map<ToolCall, string | null>();
  private afterInstall = false;
  private started = false;

  constructor(
    /** What the first request holds beyond its items: instructions, or the history that a fork only refers to. */
    private readonly firstRemainder: Category,
  ) {}

  add(
    size: ItemSize,
    source: Source | null,
    origin: Partial<Pick<Slot, "writtenBy"> & Pick<ContextItem, "turn" | "call">> = {},
  ): Slot {
    const { turn = null, call = null, writtenBy = null } = origin;
    if (call && writtenBy) this.callLabels.set(call, size.label);
    // What was asked for names an output better than how the output begins.
    const label = (call && this.callLabels.get(call)) ?? size.label;
    const item: ContextItem = {
      category: size.category,
      tokens: 0,
      carriedTokens: 0,
      requests: 0,
      source,
      turn,
      call,
      label,
    };
    const slot = { item, size, writtenBy, tokens: 0, category: CATEGORIES.indexOf(size.category), fixed: false };
    this.pending.push(slot);
    return slot;
  }

  install({ items, source, turn }: Extract<HistoryEntry, { kind: "install" }>): void {
    this.live = this.live.filter((slot) => slot.fixed);
    for (const slot of this.live) slot.tokens = slot.item.tokens;
    this.pending = [];
    for (const size of items) this.add(size, source, { turn });
    this.afterInstall = true;
  }

  drop(isGone: (item: ContextItem) => boolean): void {
    const stays = (slot: Slot) => slot.fixed || !isGone(slot.item);
    this.live = this.live.filter(stays);
    this.pending = this.pending.filter(stays);
  }

  /** Instructions are every thread's own. All else that the context holds now came from the parent. */
  inherit(): void {
    for (const slot of [...this.live, ...this.pending]) {
      if (slot.fixed || slot.size.category === "instructions") continue;
      slot.item.category = "inherited";
      slot.item.turn = null;
      slot.category = CATEGORIES.indexOf("inherited");
    }
  }

  /** Sizes the items that are new in a request with this input. */
  fit(input: number, turn: Turn | null): void {
    const written = this.sizeWritten();
    const others = this.pending.filter((slot) => !written.includes(slot));
    this.live.push(...written);
    this.dropReasoningIfGone(input, others);
    const growth = input - tokensIn(this.live);
    if (growth < 0 || (growth === 0 && others.length > 0)) this.shrink(input, others);
    else this.grow(growth, others, turn);
    for (const slot of this.pending) {
      slot.item.tokens = slot.tokens;
      this.items.push(slot.item);
    }
    this.pending = [];
    this.afterInstall = false;
    this.started = true;
  }

  /** Charges every item in the context for one request, and gives the tokens of each category. */
  carry(): number[] {
    const tokens = CATEGORIES.map(() => 0);
    for (const slot of this.live) {
      slot.item.carriedTokens += slot.tokens;
      slot.item.requests++;
      tokens[slot.category] = (tokens[slot.category] ?? 0) + slot.tokens;
    }
    return tokens;
  }

  private sizeWritten(): Slot[] {
    const written = this.pending.filter((slot) => slot.writtenBy?.usage);
    for (const request of new Set(written.map((slot) => slot.writtenBy))) {
      if (request?.usage)
        sizeOutput(
          written.filter((slot) => slot.writtenBy === request),
          request.usage,
        );
    }
    return written;
  }

  /** Some models drop earlier reasoning when the user speaks again and some keep it. The numbers show which. */
  private dropReasoningIfGone(input: number, others: readonly Slot[]): void {
    if (!others.some((slot) => slot.size.category === "user") && input >= tokensIn(this.live)) return;
    const isReasoning = (slot: Slot) => slot.size.category === "reasoning";
    const surplus = input - tokensIn(this.live) - weightOf(others);
    if (Math.abs(surplus + tokensIn(this.live.filter(isReasoning))) < Math.abs(surplus)) {
      this.live = this.live.filter((slot) => !isReasoning(slot));
    }
  }

  private grow(growth: number, others: Slot[], turn: Turn | null): void {
    const summaries =
      this.afterInstall && this.started ? others.filter((slot) => slot.size.category === "summary") : [];
    const known = others.filter((slot) => !summaries.includes(slot));
    const guessed = Math.round(weightOf(known));
    const plausible = this.started && summaries.length === 0 && growth <= sum(others, (slot) => slot.size.ceiling);
    if (plausible || growth <= guessed) {
      share(growth, others, byWeight);
    } else {
      // An encrypted summary, like the instructions, has no size but the remainder.
      share(guessed, known, byWeight);
      if (summaries.length > 0) share(growth - guessed, summaries, byWeight);
      else others.push(this.remainder(growth - guessed, turn));
    }
    this.live.push(...others);
  }

  private remainder(tokens: number, turn: Turn | null): Slot {
    const category = this.started ? "unattributed" : this.firstRemainder;
    const slot = this.add({ category, weight: tokens, ceiling: tokens, name: null, label: null }, null, { turn });
    slot.tokens = tokens;
    slot.fixed = category === "instructions";
    return slot;
  }

  /** The context is smaller than its items, and the file does not say what left. What had no line goes first. */
  private shrink(input: number, others: Slot[]): void {
    for (const slot of others) slot.tokens = Math.round(slot.size.weight);
    this.live.push(...others);
    const unattributed = this.live.filter((slot) => slot.size.category === "unattributed");
    share(Math.max(0, tokensIn(unattributed) - (tokensIn(this.live) - input)), unattributed, byTokens);
    const excess = tokensIn(this.live) - input;
    const fresh = this.pending.filter((slot) => this.live.includes(slot));
    if (excess <= tokensIn(fresh) / 2) share(tokensIn(fresh) - excess, fresh, byTokens);
    else share(input, this.live, byTokens);
  }
}

/** After a rewind within a file the context goes on from an earlier request. What stands between is gone. */
function rewinds(thread: Thread): Map<Source, (item: ContextItem) => boolean> {
  const steps = thread.counter?.steps.filter(({ cause }) => cause === "counter-rewind") ?? [];
  const requests = steps.length > 0 ? requestsOf(thread.turns) : [];
  return new Map(
    steps.map(({ source, inTotal }) => {
      const turn = thread.turns.find((one) => one.requests.some((request) => request.source === source));
      const earlier = requests.filter(
        (request) => request.source.file === source.file && request.source.line < source.line,
      );
      for (let dropped = 0; dropped < -inTotal.total && earlier.length > 0; )
        dropped += earlier.pop()?.usage?.total ?? 0;
      const base = earlier.at(-1);
      const isGone = (item: ContextItem) =>
        item.turn !== turn && item.source?.file === source.file && item.source.line > (base?.source.line ?? 0);
      return [source, isGone];
    }),
  );
}

/** Shares every recorded request's input out among the items that were then in the context, and charges them for some turns. */
export function attribute(thread: Thread, charged: ReadonlySet<Turn>): Attribution {
  const turnOf = new Map(thread.turns.flatMap((turn) => turn.requests.map((request) => [request, turn] as const)));
  const rewound = rewinds(thread);
  const window = new ContextWindow(thread.inheritance?.evidence === "reference" ? "inherited" : "instructions");
  const samples: ContextSample[] = [];
  for (const entry of thread.history) {
    if (entry.kind === "item") window.add(entry.size, entry.source, entry);
    else if (entry.kind === "install") window.install(entry);
    else if (entry.kind === "rollback") window.drop(({ turn }) => turn !== null && entry.turns.includes(turn));
    else if (entry.kind === "own-work") window.inherit();
    else if (entry.kind === "request" && entry.request.usage) {
      const { request } = entry;
      const turn = turnOf.get(request) ?? null;
      const gone = rewound.get(request.source);
      if (gone) window.drop(gone);
      window.fit(entry.request.usage.input, turn);
      if (turn && charged.has(turn)) samples.push({ request, turn, tokens: window.carry() });
    }
  }
  return { items: window.items.filter((item) => item.requests > 0), samples };
}
