import { costOf, type Pricer, wholeCost } from "../../analysis/cost/cost.ts";
import { totalTime } from "../../analysis/time.ts";
import type { PlacedTurn } from "../../model/family.ts";
import type { Request } from "../../model/request.ts";
import { durationMs, totalsOf } from "../../model/totals.ts";
import { sum, uncachedInput } from "../../model/usage.ts";
import { isUnknown, requestCount } from "../kit/requests.ts";
import type { Counts, TimeParts } from "./data.ts";

/** A millionth of a dollar is exact enough to sort by, and is a third of the digits. */
const rounded = (usd: number | null): number | null => (usd === null ? null : Number(usd.toFixed(6)));

export function countsOf(requests: readonly Request[], price: Pricer | null): Counts {
  const totals = totalsOf(requests);
  const usage = isUnknown(totals) ? null : totals.usage;
  return {
    requests: requestCount(totals),
    input: usage?.input ?? null,
    cached: usage?.cachedInput ?? null,
    uncached: usage && uncachedInput(usage),
    cacheWrite: usage?.cacheWriteInput ?? null,
    output: usage?.output ?? null,
    reasoning: usage?.reasoningOutput ?? null,
    total: usage?.total ?? null,
    cost: usage && price && rounded(wholeCost(costOf(requests, price))),
  };
}

export function timeOf(turns: readonly PlacedTurn<"calls">[]): TimeParts {
  const time = totalTime(turns);
  return {
    ms: time && sum(turns, ({ turn }) => durationMs(turn) ?? 0),
    modelMs: time?.modelMs ?? null,
    toolsMs: time?.toolsMs ?? null,
    waitingMs: time?.waitingMs ?? null,
    otherMs: time?.otherMs ?? null,
  };
}
