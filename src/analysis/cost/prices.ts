import { calcPrice, findProvider, type Provider } from "@pydantic/genai-prices";
import type { Time } from "../../model/source.ts";
import type { Usage } from "../../model/usage.ts";
import { entryOf } from "../../support/collections.ts";
import { type Price, type Pricer, tierOf, UNNAMED_MODEL } from "./cost.ts";
import { listedPrice, type PriceList } from "./price-list.ts";

/**
 * Whose prices apply: those of the session's provider if the library knows it and it sells the model, else those of
 * the model's maker. The result holds just this model, so that the library does not search all of them for each request.
 */
function sellerOf(model: string, providerId: string | null): Provider | false {
  const providers = [
    providerId === null ? undefined : findProvider({ providerId }),
    findProvider({ modelId: model }),
    findProvider({ providerId: "openai" }),
  ];
  const [found] = providers.flatMap((provider) => (provider && calcPrice({}, model, { provider })) ?? []);
  if (!found) return false;
  // A reseller such as Azure borrows the maker's standard prices, but not its tiers.
  const isOwn = found.provider.models.some(({ id }) => id === found.model.id);
  return { ...found.provider, models: [isOwn ? found.model : { ...found.model, price_variants: [] }] };
}

/** The library falls back on standard rates without a word, so its data is asked whether it has the tier's. */
function hasRatesFor({ models: [model] }: Provider, tier: string, at: Time): boolean {
  return (model?.price_variants ?? []).some(
    ({ when, constraint }) =>
      when.service_tier === tier &&
      (at === null || constraint?.type !== "start_date" || Date.parse(constraint.start_date) <= at),
  );
}

function bundledPrice(provider: Provider, model: string, tier: string | null, usage: Usage, at: Time): Price | null {
  const tokens = {
    input_tokens: usage.input,
    cache_read_tokens: usage.cachedInput,
    cache_write_tokens: usage.cacheWriteInput,
    output_tokens: usage.output,
  };
  const price = calcPrice(tokens, model, {
    provider,
    timestamp: at === null ? undefined : new Date(at),
    priceContext: tier === null ? undefined : { service_tier: tier },
  });
  const rates = tier === null ? "standard" : hasRatesFor(provider, tier, at) ? "tier" : "standard-instead";
  return price && { usd: price.total_price, rates };
}

/** Prices by the user's list, else by the data bundled in @pydantic/genai-prices, which is never updated. */
export function createPricer(list: PriceList): Pricer {
  const sellers = new Map<string, Provider | false>();
  return (settings, usage, at) => {
    // Such usage contradicts itself, and the library throws on it.
    if (usage.cachedInput + usage.cacheWriteInput > usage.input) return null;
    const { model, provider, local } = settings;
    const rates = list.get(model ?? UNNAMED_MODEL);
    if (rates) return listedPrice(rates, tierOf(settings), usage);
    if (local) return { usd: 0, rates: "local" };
    if (model === null) return null;
    const seller = entryOf(sellers, `${provider} ${model}`, () => sellerOf(model, provider));
    return seller ? bundledPrice(seller, model, tierOf(settings), usage, at) : null;
  };
}
