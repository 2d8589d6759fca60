import { calcPrice, findProvider, type ModelPrice, type Provider } from "@pydantic/genai-prices";
import type { Settings } from "../../model/request.ts";
import type { Time } from "../../model/source.ts";
import { entryOf, maxBy } from "../../support/collections.ts";
import { DAY_MS, QUARTER_HOUR_MS } from "../../support/durations.ts";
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

/** A rate may step up with the size of the input. */
function rateAt(rate: ModelPrice[string], inputTokens: number): number | undefined {
  if (typeof rate !== "object") return rate;
  return (
    maxBy(
      rate.tiers.filter(({ start }) => inputTokens > start),
      ({ start }) => start,
    )?.price ?? rate.base
  );
}

type PriceBySize = (inputTokens: number) => Price;

function bundledPrice(provider: Provider, model: string, tier: string | null, at: Time): PriceBySize | false {
  const prices = calcPrice({}, model, {
    provider,
    timestamp: at === null ? undefined : new Date(at),
    priceContext: tier === null ? undefined : { service_tier: tier },
  })?.model_price;
  if (!prices) return false;
  const kind = tier === null ? "standard" : hasRatesFor(provider, tier, at) ? "tier" : "standard-instead";
  return (inputTokens) => ({
    kind,
    rates: {
      input: rateAt(prices.input_mtok, inputTokens) ?? 0,
      cachedInput: rateAt(prices.cache_read_mtok, inputTokens),
      cacheWriteInput: rateAt(prices.cache_write_mtok, inputTokens),
      output: rateAt(prices.output_mtok, inputTokens) ?? 0,
    },
  });
}

/** Once the weekly limit is used up, Codex goes on with `gpt-reserve`: another model under a limit of its own. */
const SOLD_AS = new Map([["gpt-reserve", "gpt-5.6-luna"]]);

const FREE: Price = { kind: "local", rates: { input: 0, output: 0 } };

/** Rates change at midnight UTC, and for a few models also with the time of day, on a quarter hour. */
function steadyMs({ models: [model] }: Provider): number {
  const conditional = [...(Array.isArray(model?.prices) ? model.prices : []), ...(model?.price_variants ?? [])];
  return conditional.some(({ constraint }) => constraint?.type === "time_of_date") ? QUARTER_HOUR_MS : DAY_MS;
}

type SettingsPricer = (inputTokens: number, at: Time) => Price | null;

/** The library takes 40 µs for a price, so it is asked once for each stretch of time in which no rate changes. */
function bundledPricer(model: string, provider: string | null, tier: string | null): SettingsPricer {
  const seller = sellerOf(model, provider);
  if (!seller) return () => null;
  const stepMs = steadyMs(seller);
  const prices = new Map<number | null, PriceBySize | false>();
  return (inputTokens, at) => {
    const price = entryOf(prices, at && Math.floor(at / stepMs), () => bundledPrice(seller, model, tier, at));
    return price ? price(inputTokens) : null;
  };
}

function settingsPricer(list: PriceList, settings: Settings): SettingsPricer {
  const { model: named, provider, local } = settings;
  const model = named && (SOLD_AS.get(named) ?? named);
  const tier = tierOf(settings);
  const rates = list.get(named ?? UNNAMED_MODEL) ?? list.get(model ?? UNNAMED_MODEL);
  if (rates) return (inputTokens) => listedPrice(rates, tier, inputTokens);
  if (local || model === null) return () => (local ? FREE : null);
  return bundledPricer(model, provider, tier);
}

const arePricedAlike = (a: Settings, b: Settings): boolean =>
  a.provider === b.provider && a.serviceTier === b.serviceTier && a.local === b.local;

/** Prices by the user's list, else by the data bundled in @pydantic/genai-prices, which is never updated. */
export function createPricer(list: PriceList): Pricer {
  const byModel = new Map<string | null, { settings: Settings; price: SettingsPricer }[]>();
  return (settings, inputTokens, at) => {
    const known = entryOf(byModel, settings.model, () => []);
    let pricer = known.find((one) => arePricedAlike(one.settings, settings));
    if (!pricer) {
      pricer = { settings, price: settingsPricer(list, settings) };
      known.push(pricer);
    }
    return pricer.price(inputTokens, at);
  };
}
