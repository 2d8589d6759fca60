import type { Request, Settings } from "../../model/request.ts";
import type { Time } from "../../model/source.ts";
import type { Usage } from "../../model/usage.ts";

/** US dollars for a million tokens. Cached input and cache writes cost as much as other input unless they are given. */
export interface Rates {
  input: number;
  output: number;
  cachedInput?: number;
  cacheWriteInput?: number;
}

export interface Price {
  rates: Rates;
  /** `standard-instead` means that the request asked for a service tier whose rates are not known. */
  kind: "standard" | "tier" | "standard-instead" | "local";
}

/** The rates for a request with some tokens of input, or null if its model has no price. */
export type Pricer = (settings: Settings, inputTokens: number, at: Time) => Price | null;

export interface Cost {
  /** For the requests that have a price. It is the least that was spent if some tokens have none. */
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

/** Two names for one tier: the API's, and Codex's. */
export const PRIORITY_NAMES = ["priority", "fast"];

export const hasFastTier = ({ serviceTier }: Settings): boolean =>
  serviceTier !== null && (PRIORITY_NAMES.includes(serviceTier) || serviceTier === "ultrafast");

/** The cost in dollars, or null if some tokens have no price. For a place that cannot mark a sum as a lower bound. */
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

/** All that a price depends on. To price a request that never ran, change these in a copy of one that did. */
export type PricedRequest = Pick<Request, "usage" | "settings" | "endedAt"> & Partial<Pick<Request, "onlyInTotal">>;

/** The dollars for some usage at given rates. */
export function usdAt({ input, output, cachedInput = input, cacheWriteInput = input }: Rates, usage: Usage): number {
  const plainInput = Math.max(0, usage.input - usage.cachedInput - usage.cacheWriteInput);
  const millionths =
    plainInput * input +
    usage.cachedInput * cachedInput +
    usage.cacheWriteInput * cacheWriteInput +
    usage.output * output;
  return millionths / 1e6;
}

/** The rates of one request. Null if it left no usage, or if its model has no price. */
export function priceOf({ usage, settings, endedAt, onlyInTotal }: PricedRequest, pricer: Pricer): Price | null {
  // What a migration removed may be many requests added up, so its size says nothing of a long context.
  return usage && pricer(settings, onlyInTotal === "migration" ? 0 : usage.input, endedAt);
}

/** The dollars of one request. Null if it left no usage, or if its model has no price. */
export function usdOf(request: PricedRequest, pricer: Pricer): number | null {
  const price = priceOf(request, pricer);
  return price && request.usage && usdAt(price.rates, request.usage);
}

/** Each request is priced by its own model, tier, date and size, since a long-context rate applies to a whole request. */
export function costOf(requests: readonly PricedRequest[], pricer: Pricer): Cost {
  const cost: Cost = { ...NO_COST, unpricedModels: [] };
  for (const request of requests) {
    const { usage, settings } = request;
    if (!usage) continue;
    if (tierOf(settings) !== null) cost.tieredRequests++;
    const price = priceOf(request, pricer);
    if (price) {
      cost.usd += usdAt(price.rates, usage);
      cost.pricedTokens += usage.total;
      if (price.kind === "standard-instead") cost.tieredAtStandardRates++;
      if (price.kind === "local") cost.localTokens += usage.total;
    } else {
      const model = settings.model ?? UNNAMED_MODEL;
      cost.unpricedTokens += usage.total;
      if (!cost.unpricedModels.includes(model)) cost.unpricedModels.push(model);
    }
  }
  return cost;
}
