import type { CacheMiss } from "../../../model/history.ts";
import type { Request } from "../../../model/request.ts";
import type { Thread } from "../../../model/thread.ts";
import { requestsOf, totalsOf } from "../../../model/totals.ts";
import { sum, uncachedInput } from "../../../model/usage.ts";
import { isRemoved } from "../steps.ts";
import { CacheFollower, followCache, isRebuild } from "./misses.ts";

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
  /** That of requests which are no longer in the file, and what was sent again to a provider that reports no cache. */
  unknownTokens: number;
}

/** The cache misses of some of a thread's requests, and the account of their uncached input. */
export function cacheUse(
  thread: Thread<"history">,
  inScope: (request: Request) => boolean,
): { misses: CacheMiss[]; uncached: UncachedAccount } {
  const misses: CacheMiss[] = [];
  let smallMissTokens = 0;
  let unreportedTokens = 0;
  const follower = new CacheFollower(thread);
  const visit = (request: Request, miss: number | CacheMiss) => {
    if (!inScope(request)) return;
    if (typeof miss !== "number") misses.push(miss);
    else if (follower.reportsCache) smallMissTokens += miss;
    else unreportedTokens += miss;
  };
  followCache(thread, visit, follower);
  const lostTo = (test: (miss: CacheMiss) => boolean) => sum(misses.filter(test), (miss) => miss.missedTokens);
  const requests = requestsOf(thread.turns).filter(inScope);
  const uncachedTokens = uncachedInput(totalsOf(requests).usage);
  const unknownTokens = unreportedTokens + uncachedInput(totalsOf(requests.filter(isRemoved)).usage);
  const uncached = {
    uncachedTokens,
    newTokens: uncachedTokens - unknownTokens - smallMissTokens - lostTo(() => true),
    missedTokens: lostTo((miss) => !isRebuild(miss)),
    smallMissTokens,
    compactionTokens: lostTo(({ cause }) => cause === "compaction"),
    forkTokens: lostTo(({ cause }) => cause === "fork"),
    unknownTokens,
  };
  return { misses, uncached };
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
    unknownTokens: total("unknownTokens"),
  };
}
