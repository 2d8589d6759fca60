import type { Request } from "../../model/request.ts";
import type { Time } from "../../model/source.ts";
import type { Usage } from "../../model/usage.ts";

/** US dollars at the API's standard rates, or null for a model without a price. */
export type Pricer = (model: string, usage: Usage, at: Time) => number | null;

export interface Cost {
  /** For the requests that have a price. */
  usd: number;
  pricedTokens: number;
  unpricedTokens: number;
  unpricedModels: string[];
  /** Priority or flex requests, which were priced at standard rates. */
  tieredRequests: number;
}

export const NO_COST: Cost = { usd: 0, pricedTokens: 0, unpricedTokens: 0, unpricedModels: [], tieredRequests: 0 };

const STANDARD_TIERS = [null, "default", "auto", "standard"];

export function addCosts(a: Cost, b: Cost): Cost {
  return {
    usd: a.usd + b.usd,
    pricedTokens: a.pricedTokens + b.pricedTokens,
    unpricedTokens: a.unpricedTokens + b.unpricedTokens,
    unpricedModels:
      b.unpricedModels.length === 0 ? a.unpricedModels : [...new Set([...a.unpricedModels, ...b.unpricedModels])],
    tieredRequests: a.tieredRequests + b.tieredRequests,
  };
}

function requestCost({ usage, settings: { model, serviceTier }, endedAt }: Request, price: Pricer): Cost {
  if (!usage) return NO_COST;
  const usd = model === null ? null : price(model, usage, endedAt);
  if (usd === null) return { ...NO_COST, unpricedTokens: usage.total, unpricedModels: [model ?? "unknown"] };
  return { ...NO_COST, usd, pricedTokens: usage.total, tieredRequests: Number(!STANDARD_TIERS.includes(serviceTier)) };
}

/** Each request is priced by its own model, date and size. */
export const costOf = (requests: readonly Request[], price: Pricer): Cost =>
  requests.reduce((cost, request) => addCosts(cost, requestCost(request, price)), NO_COST);
