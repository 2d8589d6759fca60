// Changes are ranked by cost, because one can cut the input and yet raise its uncached part.
import type { Usage } from "../../model/usage.ts";
import { type PricedRequest, type Pricer, priceOf, type Rates, usdAt } from "../cost/cost.ts";
import type { Step } from "./work.ts";

/** What tokens weigh beside uncached input, for a model without a price. OpenAI's recent models are close to this. */
export const RELATIVE_WEIGHTS = { cachedInput: 0.1, output: 6 };

type Priced = Pick<Step, "settings" | "at">;

export function requestOf(step: Step): PricedRequest {
  const { usage, settings, at } = step;
  return { usage, settings, endedAt: at, onlyInTotal: step.kind === "apart" ? step.onlyInTotal : null };
}

/** Weighs usage by its price. A model without one is taken to cost for its input what the others did on average. */
export class Scale {
  private readonly relative: Rates;
  /** Whether any request cost money. Models on the user's own machine are weighed like any other if none did. */
  private readonly isPaid: boolean;
  /** Asking for a price takes longer than a step of a replay, so each step keeps the rates that hold up to its own size. */
  private readonly upToOwnSize = new Map<Step, Rates>();

  constructor(
    private readonly pricer: Pricer,
    steps: readonly Step[],
  ) {
    let [tokens, paid] = [0, 0];
    for (const step of steps) {
      const input = step.usage?.input ?? 0;
      const price = priceOf(requestOf(step), pricer);
      if (!price || price.kind === "local") continue;
      tokens += input;
      paid += input * price.rates.input;
      if (pricer(step.settings, 0, step.at)?.rates.input === price.rates.input) this.upToOwnSize.set(step, price.rates);
    }
    this.isPaid = paid > 0;
    if (!this.isPaid) this.upToOwnSize.clear();
    const input = this.isPaid ? paid / tokens : 1;
    this.relative = {
      input,
      cachedInput: input * RELATIVE_WEIGHTS.cachedInput,
      output: input * RELATIVE_WEIGHTS.output,
    };
  }

  /** What the step's request would weigh with this usage. */
  weigh(step: Step, usage: Usage): number {
    const known = usage.input <= (step.usage?.input ?? 0) ? this.upToOwnSize.get(step) : undefined;
    return usdAt(known ?? this.ratesOf(step, usage.input), usage);
  }

  ratesOf({ settings, at }: Priced, inputTokens: number): Rates {
    return (this.isPaid && this.pricer(settings, inputTokens, at)?.rates) || this.relative;
  }
}
