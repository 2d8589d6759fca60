import { calcPrice, findProvider, type Provider } from "@pydantic/genai-prices";
import type { Usage } from "../../model/usage.ts";
import { entryOf } from "../../support/collections.ts";
import { InspectError } from "../../support/errors.ts";
import type { Pricer } from "./cost.ts";

/** US dollars for a million tokens. Cached input and cache writes cost as much as other input unless they are given. */
interface Rates {
  input: number;
  output: number;
  cachedInput?: number;
  cacheWriteInput?: number;
}

export type PriceList = ReadonlyMap<string, Rates>;

const RATE_NAMES = ["input", "output", "cachedInput", "cacheWriteInput"];

function isRates(value: unknown): value is Rates {
  if (typeof value !== "object" || value === null || !("input" in value && "output" in value)) return false;
  return Object.entries(value).every(
    ([name, rate]) => RATE_NAMES.includes(name) && typeof rate === "number" && rate >= 0,
  );
}

export function parsePriceList(text: string, file: string): PriceList {
  const example = '{"gpt-6.3-astra": {"input": 10, "cachedInput": 1, "output": 50}}';
  let list: unknown;
  try {
    list = JSON.parse(text);
  } catch {
    list = null;
  }
  if (typeof list !== "object" || list === null || Array.isArray(list))
    throw new InspectError(`${file} is no JSON price list such as ${example}`);
  const entries = Object.entries(list).map(([model, rates]: [string, unknown]) => {
    if (isRates(rates)) return [model, rates] as const;
    throw new InspectError(
      `${file}: ${model} needs input and output, and may have cachedInput and cacheWriteInput, as dollars for a million tokens`,
    );
  });
  return new Map(entries);
}

function atRates({ input, output, cachedInput = input, cacheWriteInput = input }: Rates, usage: Usage): number {
  const plain = usage.input - usage.cachedInput - usage.cacheWriteInput;
  return (
    (plain * input +
      usage.cachedInput * cachedInput +
      usage.cacheWriteInput * cacheWriteInput +
      usage.output * output) /
    1e6
  );
}

/** A provider of just this model, so that the library does not search all of them for each request. */
function providerOf(model: string): Provider | false {
  const provider = findProvider({ modelId: model }) ?? findProvider({ providerId: "openai" });
  const found = provider && calcPrice({}, model, { provider });
  return found ? { ...found.provider, models: [found.model] } : false;
}

/** Uses the data bundled in @pydantic/genai-prices, and never updates it. */
export function createPricer(overrides: PriceList): Pricer {
  const providers = new Map<string, Provider | false>();
  return (model, usage, at) => {
    // Such a count contradicts itself, and the library throws on it.
    if (usage.cachedInput + usage.cacheWriteInput > usage.input) return null;
    const rates = overrides.get(model);
    if (rates) return atRates(rates, usage);
    const provider = entryOf(providers, model, () => providerOf(model));
    if (!provider) return null;
    const tokens = {
      input_tokens: usage.input,
      cache_read_tokens: usage.cachedInput,
      cache_write_tokens: usage.cacheWriteInput,
      output_tokens: usage.output,
    };
    return (
      calcPrice(tokens, model, { provider, timestamp: at === null ? undefined : new Date(at) })?.total_price ?? null
    );
  };
}
