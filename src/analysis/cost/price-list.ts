// The file that `--prices` names. docs/methods.md has its format.
import { errorMessage, InspectError } from "../../support/errors.ts";
import { listed } from "../../support/words.ts";
import { PRIORITY_NAMES, type Price, type Rates } from "./cost.ts";

interface TierRates extends Rates {
  /** A request with more input than `above` is priced at these rates as a whole. */
  longContext?: Rates & { above: number };
}

interface ModelRates extends TierRates {
  tiers?: Record<string, TierRates>;
}

export type PriceList = ReadonlyMap<string, ModelRates>;

const EXAMPLE = '{"gpt-6.3-astra": {"input": 10, "cachedInput": 1, "output": 50}}';
const RATES = ["input", "output", "cachedInput", "cacheWriteInput"];

/** The fields that each level of the file may have, and those that it must. */
const LEVELS = {
  model: { allowed: [...RATES, "longContext", "tiers"], required: ["input", "output"] },
  tier: { allowed: [...RATES, "longContext"], required: ["input", "output"] },
  longContext: { allowed: [...RATES, "above"], required: ["above", "input", "output"] },
};

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function* faultsIn(rates: unknown, level: keyof typeof LEVELS, path: string): Generator<string> {
  const { allowed, required } = LEVELS[level];
  if (!isObject(rates) || !required.every((name) => name in rates)) {
    yield `${path} needs ${listed(required)}; rates are dollars for a million tokens`;
    return;
  }
  for (const [name, value] of Object.entries(rates)) {
    const field = `${path}.${name}`;
    if (!allowed.includes(name)) yield `${field} is no field of a price; there are ${listed(allowed)}`;
    else if (name === "longContext") yield* faultsIn(value, "longContext", field);
    else if (name === "tiers") yield* faultsInTiers(value, field);
    else if (typeof value !== "number" || !Number.isFinite(value) || value < 0)
      yield `${field} must be a number from 0, without quotes`;
  }
}

function* faultsInTiers(tiers: unknown, path: string): Generator<string> {
  if (!isObject(tiers)) yield `${path} must give rates by tier, as in {"priority": {"input": 20, "output": 100}}`;
  else for (const [tier, rates] of Object.entries(tiers)) yield* faultsIn(rates, "tier", `${path}.${tier}`);
}

export function parsePriceList(text: string, file: string): PriceList {
  let list: unknown;
  try {
    list = JSON.parse(text);
  } catch (error) {
    throw new InspectError(`${file} is not valid JSON: ${errorMessage(error)}. A price list looks like ${EXAMPLE}`);
  }
  if (!isObject(list)) throw new InspectError(`${file} is not a price list, which looks like ${EXAMPLE}`);
  for (const [model, rates] of Object.entries(list)) {
    const [fault] = faultsIn(rates, "model", model);
    if (fault) throw new InspectError(`${file}: ${fault}`);
  }
  return new Map(Object.entries(list as Record<string, ModelRates>));
}

const forInput = (rates: TierRates, inputTokens: number): Rates =>
  rates.longContext && inputTokens > rates.longContext.above ? rates.longContext : rates;

export function listedPrice(rates: ModelRates, tier: string | null, inputTokens: number): Price {
  if (tier === null) return { rates: forInput(rates, inputTokens), kind: "standard" };
  const names = PRIORITY_NAMES.includes(tier) ? [tier, ...PRIORITY_NAMES] : [tier];
  const { tiers = {} } = rates;
  const name = names.find((one) => Object.hasOwn(tiers, one));
  const ofTier = name === undefined ? undefined : tiers[name];
  return { rates: forInput(ofTier ?? rates, inputTokens), kind: ofTier ? "tier" : "standard-instead" };
}
