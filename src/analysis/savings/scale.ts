// Changes are ranked by cost, because one can cut the input and yet raise its uncached part.
import { inPeriod, type Period } from "../../model/period.ts";
import type { Settings } from "../../model/request.ts";
import type { Time } from "../../model/source.ts";
import type { Usage } from "../../model/usage.ts";
import { type PricedRequest, type Pricer, priceOf, type Rates, usdAt } from "../cost/cost.ts";
import type { Step, ThreadWork } from "./work.ts";

/** What tokens weigh beside uncached input, for a model without a price. OpenAI's recent models are close to this. */
export const RELATIVE_WEIGHTS = { cachedInput: 0.1, output: 6 };

export function requestOf(step: Step): PricedRequest {
  const { usage, settings, at } = step;
  return { usage, settings, endedAt: at, onlyInTotal: step.kind === "apart" ? step.onlyInTotal : null };
}

/** Weighs usage by its price. A model without one is taken to cost for its input what the others did on average. */
export class Scale {
  private readonly relative: Rates;
  /** Whether any request cost money. If none did, models on the user's own machine are weighed like any other. */
  private readonly isPaid: boolean;

  constructor(
    private readonly pricer: Pricer,
    steps: readonly Step[],
  ) {
    let [tokens, paid] = [0, 0];
    for (const step of steps) {
      const price = priceOf(requestOf(step), pricer);
      if (!price || !step.usage || price.kind === "local") continue;
      tokens += step.usage.input;
      paid += step.usage.input * price.rates.input;
    }
    this.isPaid = paid > 0;
    const input = this.isPaid ? paid / tokens : 1;
    const { cachedInput, output } = RELATIVE_WEIGHTS;
    this.relative = { input, cachedInput: input * cachedInput, output: input * output };
  }

  ratesOf(settings: Settings, inputTokens: number, at: Time): Rates {
    return (this.isPaid && this.pricer(settings, inputTokens, at)?.rates) || this.relative;
  }
}

/** A thread's steps on a scale. Those outside the period weigh nothing. */
export class WeighedThread {
  /** What each step weighed as it was recorded. */
  readonly recorded: number[];
  /** Asking for a price takes longer than a step of a replay, so each step keeps its rates, and the size up to which they hold. */
  private readonly rates: (Rates | null)[];
  private readonly holdUpTo: number[];

  constructor(
    readonly work: ThreadWork,
    private readonly scale: Scale,
    period: Period,
  ) {
    const { steps } = work;
    const ratesAt = ({ settings, at }: Step, input: number) => scale.ratesOf(settings, input, at);
    this.rates = steps.map((step) => (inPeriod(period, step.at) ? ratesAt(step, 0) : null));
    this.holdUpTo = steps.map((step, place) => {
      const input = step.usage?.input ?? 0;
      // A request that a migration removed may be many, so its size says nothing of a long context.
      const isMany = step.kind === "apart" && step.onlyInTotal === "migration";
      return isMany || this.rates[place]?.input === ratesAt(step, input).input ? input : 0;
    });
    this.recorded = steps.map(({ usage }, place) => (usage ? this.weigh(place, usage) : 0));
  }

  covers(place: number): boolean {
    return this.rates[place] !== null;
  }

  /** What the request at a place would weigh with this usage. */
  weigh(place: number, usage: Usage): number {
    const rates = this.rates[place];
    if (!rates) return 0;
    if (usage.input <= (this.holdUpTo[place] ?? 0)) return usdAt(rates, usage);
    const { settings, at } = this.work.steps[place] as Step;
    return usdAt(this.scale.ratesOf(settings, usage.input, at), usage);
  }
}
