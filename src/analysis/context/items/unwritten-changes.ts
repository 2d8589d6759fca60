// Two ways in which the context changes without a line that says so.
import type { Request } from "../../../model/request.ts";
import type { Thread } from "../../../model/thread.ts";
import type { Turn } from "../../../model/turn.ts";
import { requestsAfterSteps } from "../steps.ts";
import type { HeldItem } from "./held.ts";

/**
 * After a rewind within one file, the conversation and the running total go on from an earlier request. Gives the first
 * request after each rewind, with a test for the items that it no longer holds.
 */
export function rewinds(thread: Thread, turns: ReadonlyMap<Request, Turn>): Map<Request, (held: HeldItem) => boolean> {
  const tests = new Map<Request, (held: HeldItem) => boolean>();
  const undone = new Set<Request>();
  for (const [request, { requests, index, tokensBack }] of requestsAfterSteps(thread, ["counter-rewind"])) {
    let last = index - 1;
    for (let tokens = 0; last >= 0 && (tokens < tokensBack || undone.has(requests[last] as Request)); last--) {
      const earlier = requests[last] as Request;
      if (!undone.has(earlier)) tokens += earlier.usage?.total ?? 0;
      undone.add(earlier);
    }
    const base = requests[last];
    const isLater = ({ at }: HeldItem) => at.file === request.source.file && at.line > (base?.source.line ?? 0);
    tests.set(request, (held) => isLater(held) && held.item.turn !== turns.get(request) && held.writtenBy !== base);
  }
  return tests;
}

/** A dip goes below this share of the input before it, and the input has come back when it is above it again. */
const DIP_SHARE = 0.8;

const LONGEST_DIP = 3;

/**
 * The requests in which the input fell, only to come back: 50,086, then 12,546, then 53,043. They were sent without
 * most of the history, which the next request has again.
 */
export function dips(
  { history, items }: Thread<"history" | "items">,
  rewound: ReadonlyMap<Request, unknown>,
): Set<Request> {
  const found = new Set<Request>();
  let before = 0;
  let low: Request[] = [];
  /** How many items stood before the input fell. */
  let itemsThen = 0;
  for (const entry of history) {
    if (entry.kind === "install" || entry.kind === "rollback") [before, low] = [0, []];
    if (entry.kind !== "request" || !entry.request.usage) continue;
    const { input } = entry.request.usage;
    if (rewound.has(entry.request)) [before, low] = [0, []];
    if (input < DIP_SHARE * before && low.length < LONGEST_DIP) {
      if (low.push(entry.request) === 1) itemsThen = entry.itemsBefore;
      continue;
    }
    if (low[0]?.usage && input >= DIP_SHARE * before && !entry.search) {
      // New items, like search results, can fill a context again that really did shrink.
      let added = 0;
      for (let index = itemsThen; index < entry.itemsBefore; index++) added += items.weightAt(index);
      if (added < (input - low[0].usage.input) / 2) for (const request of low) found.add(request);
    }
    before = input;
    if (low.length > 0) low = [];
  }
  return found;
}
