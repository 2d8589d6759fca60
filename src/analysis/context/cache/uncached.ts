import type { Request } from "../../../model/request.ts";
import type { Thread } from "../../../model/thread.ts";
import { requestsOf, totalsOf } from "../../../model/totals.ts";
import { sum, uncachedInput } from "../../../model/usage.ts";
import { followCache } from "./misses.ts";

/** Where the uncached input went. The other fields add up to `uncachedTokens`. */
export interface UncachedAccount {
  uncachedTokens: number;
  /** Sent for the first time, so no cache could have held it. */
  newTokens: number;
  /** Lost in the cache misses that are listed, but for those of the two causes below. */
  missedTokens: number;
  /** Lost in misses too small to be listed. */
  smallMissTokens: number;
  compactionTokens: number;
  forkTokens: number;
}

export function uncachedAccount(thread: Thread, inScope: (request: Request) => boolean = () => true): UncachedAccount {
  const lost = { missedTokens: 0, smallMissTokens: 0, compactionTokens: 0, forkTokens: 0 };
  followCache(thread, (request, miss) => {
    if (!inScope(request)) return;
    if (typeof miss === "number") lost.smallMissTokens += miss;
    else if (miss.cause === "compaction") lost.compactionTokens += miss.missedTokens;
    else if (miss.cause === "fork") lost.forkTokens += miss.missedTokens;
    else lost.missedTokens += miss.missedTokens;
  });
  const uncachedTokens = uncachedInput(totalsOf(requestsOf(thread.turns).filter(inScope)).usage);
  return { uncachedTokens, newTokens: uncachedTokens - sum(Object.values(lost), (tokens) => tokens), ...lost };
}

export function addAccounts(accounts: readonly UncachedAccount[]): UncachedAccount {
  const total = (field: keyof UncachedAccount) => sum(accounts, (account) => account[field]);
  return {
    uncachedTokens: total("uncachedTokens"),
    newTokens: total("newTokens"),
    missedTokens: total("missedTokens"),
    smallMissTokens: total("smallMissTokens"),
    compactionTokens: total("compactionTokens"),
    forkTokens: total("forkTokens"),
  };
}
