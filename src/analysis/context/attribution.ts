import { isChild } from "../../model/family.ts";
import type { HistoryEntry, ItemSize, RequestEntry } from "../../model/history.ts";
import type { Request } from "../../model/request.ts";
import type { Thread } from "../../model/thread.ts";
import type { Turn } from "../../model/turn.ts";
import { sum } from "../../model/usage.ts";
import { type ContextItem, type HeldItem, unseenItem } from "./items/held.ts";
import { Sizer } from "./items/sizer.ts";
import { dips, rewinds } from "./items/unwritten-changes.ts";
import { type ItemListener, share, tokensByCategory, Window } from "./items/window.ts";
import { isRemoved, turnsByRequest } from "./steps.ts";

/** What one request's input was made of. */
export interface ContextSample {
  request: Request;
  turn: Turn;
  /** By category, in the order of `CATEGORIES`. */
  tokens: number[];
  /** For a request that was sent without most of the history: all that it carried. The other items skipped it. */
  only: { item: ContextItem; tokens: number }[] | null;
}

export interface Charging extends ItemListener {
  /** Items are charged for these requests alone. */
  isCharged(request: Request): boolean;
  /** Called in order for each charged request that has usage. */
  sampled(sample: ContextSample): void;
  /** The requests whose tokens by category are wanted, whether or not they are charged. */
  watched: ReadonlySet<Request | null>;
}

const isUndoneBy =
  ({ turns, from }: Extract<HistoryEntry, { kind: "rollback" }>) =>
  ({ item, at }: HeldItem): boolean =>
    from ? at.file === from.file && at.line >= from.line : item.turn !== null && turns.includes(item.turn);

function leastInput(requests: Iterable<Request>): number {
  let least = Number.POSITIVE_INFINITY;
  for (const { usage } of requests) if (usage) least = Math.min(least, usage.input);
  return least;
}

/**
 * Shares each recorded request's input out among the items that were then in the context. Items and samples go to the
 * listeners as they come, and are not kept. Gives the tokens by category of the watched requests.
 */
export function attribute(thread: Thread<"history" | "items">, charging: Charging): Map<Request, number[]> {
  const turns = turnsByRequest(thread);
  const rewound = rewinds(thread, turns);
  const dipped = dips(thread, rewound);
  const window = new Window(charging);
  const sizer = new Sizer(window, thread.inheritance?.evidence === "reference", leastInput(turns.keys()));
  const compositions = new Map<Request, number[]>();

  /** For a request of which the file does not say what it held. What is not among `heldItems` stays unattributed. */
  function chargeApart(request: Request, input: number, turn: Turn, heldItems: readonly HeldItem[]): void {
    const known = Math.min(
      input,
      sum(heldItems, (held) => held.tokens),
    );
    const index = window.addSample({ carried: false });
    const unseen = unseenItem("unattributed", turn, request.source);
    const rest = {
      ...unseen.item,
      name: isRemoved(request) ? "requests that a migration removed" : null,
      tokens: input - known,
      firstSample: index,
      lastSample: index,
    };
    const parts = share(known, heldItems, (held) => held.tokens).map(([{ item }, tokens]) => ({ item, tokens }));
    const only = [...parts, { item: rest, tokens: rest.tokens }].filter(({ tokens }) => tokens > 0);
    for (const { item, tokens } of only) {
      item.requests++;
      item.carriedTokens += tokens;
    }
    charging.entered?.(rest, unseen.size);
    charging.left(rest);
    charging.sampled({ request, turn, tokens: tokensByCategory(only), only });
  }

  function send(entry: RequestEntry, input: number): void {
    const { request } = entry;
    const turn = turns.get(request) ?? null;
    const isCharged = turn !== null && charging.isCharged(request);
    if (dipped.has(request)) {
      if (isCharged) chargeApart(request, input, turn, sizer.opening);
      return;
    }
    const isGone = rewound.get(request);
    if (isGone) sizer.takeBack(isGone);
    sizer.fit(entry, input, turn);
    if (charging.watched.has(request)) compositions.set(request, window.composition());
    if (!isCharged) return;
    window.addSample({ carried: true });
    charging.sampled({ request, turn, tokens: window.composition(), only: null });
  }

  // A child thread's prompts come from its parent or from Codex, although they are written as the user's.
  const bySender = <Size extends ItemSize>(size: Size): Size =>
    size.category === "user" && isChild(thread) ? { ...size, category: "agent-message" } : size;
  let next = 0;
  for (const entry of thread.history) {
    if (!("itemsBefore" in entry)) continue;
    for (; next < entry.itemsBefore; next++) sizer.add(bySender(thread.items.at(next)));
    if (entry.kind === "install") sizer.install({ ...entry, items: entry.items.map(bySender) });
    else if (entry.kind === "own-work") sizer.markInherited();
    else if (entry.kind === "rollback") sizer.takeBack(isUndoneBy(entry));
    else if (entry.request.usage) send(entry, entry.request.usage.input);
  }
  window.close();
  for (const [request, turn] of turns) {
    if (isRemoved(request) && charging.isCharged(request)) chargeApart(request, request.usage?.input ?? 0, turn, []);
  }
  return compositions;
}
