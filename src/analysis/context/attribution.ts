import type { Request } from "../../model/request.ts";
import type { Thread } from "../../model/thread.ts";
import type { Turn } from "../../model/turn.ts";
import { sum } from "../../model/usage.ts";
import { dips, rewinds } from "./items/detours.ts";
import { Sizer, unseenSlot } from "./items/sizer.ts";
import { type ContextItem, share, tokensByCategory } from "./items/window.ts";
import { turnsByRequest } from "./steps.ts";

export type { ContextItem };

/** What one request's input was made of. */
export interface ContextSample {
  request: Request;
  turn: Turn;
  /** By category, in the order of `CATEGORIES`. */
  tokens: number[];
  /** For a request that was sent without most of the history: all that it carried. The other items skipped it. */
  only: { item: ContextItem; tokens: number }[] | null;
}

export interface Attribution {
  /** Those that a charged request carried, in the order in which they entered the context. */
  items: ContextItem[];
  /** The tokens by category of each request in `watched`. */
  compositions: Map<Request, number[]>;
}

export interface Charging {
  isCharged(request: Request): boolean;
  watched: ReadonlySet<Request | null>;
  /** Called in order for each charged request that has usage. */
  onSample(sample: ContextSample): void;
}

/** The file does not say what a request in a dip held. It had the instructions, and the rest stays unattributed. */
function partsOfDip({ opening }: Sizer, request: Request, input: number, turn: Turn) {
  const known = Math.min(
    input,
    sum(opening, (slot) => slot.tokens),
  );
  const parts = share(known, opening, (slot) => slot.tokens).map(([{ item }, tokens]) => ({ item, tokens }));
  const { item } = unseenSlot("unattributed", turn, request.source);
  item.tokens = input - known;
  return [...parts, { item, tokens: item.tokens }].filter(({ tokens }) => tokens > 0);
}

function leastInput(requests: Iterable<Request>): number {
  let least = Number.POSITIVE_INFINITY;
  for (const { usage } of requests) if (usage) least = Math.min(least, usage.input);
  return least;
}

/** Shares each recorded request's input out among the items that were then in the context, and charges them for some. */
export function attribute(thread: Thread, { isCharged, watched, onSample }: Charging): Attribution {
  const turns = turnsByRequest(thread);
  const rewound = rewinds(thread, turns);
  const dipped = dips(thread.history, rewound);
  const sizer = new Sizer(thread.inheritance?.evidence === "reference", leastInput(turns.keys()));
  const { window } = sizer;
  const compositions = new Map<Request, number[]>();

  function chargeDip(request: Request, input: number, turn: Turn): void {
    const only = partsOfDip(sizer, request, input, turn);
    const index = window.addSample({ carried: false });
    for (const { item, tokens } of only) {
      if (item.category === "unattributed")
        sizer.items.push(Object.assign(item, { firstSample: index, lastSample: index }));
      item.requests++;
      item.carriedTokens += tokens;
    }
    onSample({ request, turn, tokens: tokensByCategory(only), only });
  }

  for (const entry of thread.history) {
    if (entry.kind === "item") sizer.add(entry);
    else if (entry.kind === "install") sizer.install(entry);
    else if (entry.kind === "own-work") sizer.markInherited();
    else if (entry.kind === "rollback")
      sizer.takeBack(({ item }) => item.turn !== null && entry.turns.includes(item.turn));
    if (entry.kind !== "request" || !entry.request.usage) continue;

    const { request } = entry;
    const { input } = entry.request.usage;
    const turn = turns.get(request) ?? null;
    if (dipped.has(request)) {
      if (turn && isCharged(request)) chargeDip(request, input, turn);
      continue;
    }
    const isGone = rewound.get(request);
    if (isGone) sizer.takeBack(isGone);
    sizer.fit(entry, input, turn);
    if (watched.has(request)) compositions.set(request, window.composition());
    if (turn && isCharged(request)) {
      window.addSample({ carried: true });
      onSample({ request, turn, tokens: window.composition(), only: null });
    }
  }
  window.close();
  return { items: sizer.items.filter((item) => item.requests > 0), compositions };
}
