import type { Request, Settings } from "../../model/request.ts";
import type { Time } from "../../model/source.ts";
import type { Usage } from "../../model/usage.ts";

export interface Price {
  usd: number;
  /** `standard-instead` means that the request asked for a service tier whose rates are not known. */
  rates: "standard" | "tier" | "standard-instead" | "local";
}

/** What one request costs at the API's rates, or null if its model has no price. */
export type Pricer = (settings: Settings, usage: Usage, at: Time) => Price | null;

export interface Cost {
  /** For the requests that have a price. Use `wholeCost` for a figure that is shown as the cost. */
  usd: number;
  pricedTokens: number;
  unpricedTokens: number;
  unpricedModels: string[];
  /** Requests at a service tier other than the standard one, such as priority or flex. */
  tieredRequests: number;
  /** Those of them that were priced at standard rates, since their tier's rates are not known. */
  tieredAtStandardRates: number;
  /** The priced tokens that cost nothing, because their model ran locally. */
  localTokens: number;
}

export const NO_COST: Cost = {
  usd: 0,
  pricedTokens: 0,
  unpricedTokens: 0,
  unpricedModels: [],
  tieredRequests: 0,
  tieredAtStandardRates: 0,
  localTokens: 0,
};

/** The name under which a price list can price requests whose model is not in the rollout. */
export const UNNAMED_MODEL = "unknown";

const STANDARD_TIERS = [null, "default", "auto", "standard"];

/** The service tier that a request asked for, or null for the standard one. */
export const tierOf = ({ serviceTier }: Settings): string | null =>
  STANDARD_TIERS.includes(serviceTier) ? null : serviceTier;

/** The cost in dollars, or null if some tokens have no price: the sum of the others would read as too small a cost. */
export const wholeCost = ({ usd, unpricedTokens }: Cost): number | null => (unpricedTokens > 0 ? null : usd);

export function addCosts(a: Cost, b: Cost): Cost {
  return {
    usd: a.usd + b.usd,
    pricedTokens: a.pricedTokens + b.pricedTokens,
    unpricedTokens: a.unpricedTokens + b.unpricedTokens,
    unpricedModels:
      b.unpricedModels.length === 0 ? a.unpricedModels : [...new Set([...a.unpricedModels, ...b.unpricedModels])],
    tieredRequests: a.tieredRequests + b.tieredRequests,
    tieredAtStandardRates: a.tieredAtStandardRates + b.tieredAtStandardRates,
    localTokens: a.localTokens + b.localTokens,
  };
}

type PricedRequest = Pick<Request, "usage" | "settings" | "endedAt" | "onlyInTotal">;

/** Less input than any model's long-context rate begins at. */
const SHORT_INPUT = 32_000;

/** What a migration removed may be many requests added up, so its size must not make it one of long context. */
function priceAsShortRequests(pricer: Pricer, settings: Settings, usage: Usage, at: Time): Price | null {
  const parts = 2 ** Math.ceil(Math.log2(Math.max(1, usage.input / SHORT_INPUT)));
  const { input, cachedInput, cacheWriteInput, output } = usage;
  const part = {
    ...usage,
    input: input / parts,
    cachedInput: cachedInput / parts,
    cacheWriteInput: cacheWriteInput / parts,
    output: output / parts,
  };
  const price = pricer(settings, part, at);
  return price && { usd: price.usd * parts, rates: price.rates };
}

function requestCost({ usage, settings, endedAt, onlyInTotal }: PricedRequest, pricer: Pricer): Cost {
  if (!usage) return NO_COST;
  const price =
    onlyInTotal === "migration"
      ? priceAsShortRequests(pricer, settings, usage, endedAt)
      : pricer(settings, usage, endedAt);
  const tieredRequests = Number(tierOf(settings) !== null);
  if (!price) {
    const unpricedModels = [settings.model ?? UNNAMED_MODEL];
    return { ...NO_COST, unpricedTokens: usage.total, unpricedModels, tieredRequests };
  }
  return {
    ...NO_COST,
    usd: price.usd,
    pricedTokens: usage.total,
    tieredRequests,
    tieredAtStandardRates: Number(price.rates === "standard-instead"),
    localTokens: price.rates === "local" ? usage.total : 0,
  };
}

/** Each request is priced by its own model, tier, date and size, since a long-context rate applies to a whole request. */
export const costOf = (requests: readonly PricedRequest[], pricer: Pricer): Cost =>
  requests.reduce((cost, request) => addCosts(cost, requestCost(request, pricer)), NO_COST);
