// Changes are ranked by cost, because one can cut the input and yet raise its uncached part.
import { inPeriod, type Period } from "../../model/period.ts";
import type { Settings } from "../../model/request.ts";
import type { Time } from "../../model/source.ts";
import { sum, type Usage } from "../../model/usage.ts";
import { QUARTER_HOUR_MS } from "../../support/durations.ts";
import { type PricedRequest, type Pricer, priceOf, type Rates, usdAt } from "../cost/cost.ts";
import type { ThreadWork, WorkStep } from "./work.ts";

/** What tokens weigh beside uncached input, for a model without a price. OpenAI's recent models are close to this. */
export const RELATIVE_WEIGHTS = { cachedInput: 0.1, output: 6 };

export function requestOf(step: WorkStep): PricedRequest {
  const { usage, settings, at } = step;
  return { usage, settings, endedAt: at, onlyInTotal: step.kind === "apart" ? step.onlyInTotal : null };
}

/** Weighs usage by its price. A model without one is taken to cost for its input what the others did on average. */
export class Scale {
  private relative: Rates | undefined;
  /** Whether any request cost money. If none did, models on the user's own machine are weighed like any other. */
  private readonly isPaid: boolean;

  constructor(
    private readonly pricer: Pricer,
    private readonly steps: readonly WorkStep[],
  ) {
    this.isPaid = steps.some((step) => this.paidRate(step) > 0);
  }

  ratesOf(settings: Settings, inputTokens: number, at: Time): Rates {
    return (this.isPaid && this.pricer(settings, inputTokens, at)?.rates) || this.relativeRates();
  }

  private paidRate(step: WorkStep): number {
    return step.usage?.input ? (priceOf(requestOf(step), this.pricer)?.rates.input ?? 0) : 0;
  }

  private relativeRates(): Rates {
    if (this.relative) return this.relative;
    let [tokens, paid] = [0, 0];
    for (const step of this.steps) {
      const [rate, input] = [this.paidRate(step), step.usage?.input ?? 0];
      if (rate > 0) tokens += input;
      paid += rate * input;
    }
    const input = this.isPaid ? paid / tokens : 1;
    const { cachedInput, output } = RELATIVE_WEIGHTS;
    this.relative = { input, cachedInput: input * cachedInput, output: input * output };
    return this.relative;
  }
}

/** How far beyond a request's size a tariff looks. */
const SIZE_STEP = 20_000;

const quarterOf = (at: Time): number => Math.floor((at ?? 0) / QUARTER_HOUR_MS);

/**
 * The rates of requests with the same settings in one quarter of an hour, in which no price changes. Asking for a price
 * takes longer than a step of a replay, so this learns up to which size the rates of a small request hold.
 */
class Tariff {
  private readonly forSmall: Rates;
  private holdsUpTo = 0;

  constructor(
    private readonly scale: Scale,
    private readonly first: WorkStep,
  ) {
    this.forSmall = scale.ratesOf(first.settings, 0, first.at);
  }

  appliesTo({ settings, at }: WorkStep): boolean {
    return settings === this.first.settings && quarterOf(at) === quarterOf(this.first.at);
  }

  ratesAt(input: number): Rates {
    if (input <= this.holdsUpTo) return this.forSmall;
    const { settings, at } = this.first;
    const ahead = input + SIZE_STEP;
    if (this.scale.ratesOf(settings, ahead, at).input !== this.forSmall.input)
      return this.scale.ratesOf(settings, input, at);
    this.holdsUpTo = ahead;
    return this.forSmall;
  }
}

/** A thread's steps on a scale. Those outside the period weigh nothing. */
export class WeighedThread {
  /** What each step weighed as it was recorded, and all of them together. */
  readonly recorded: number[];
  readonly weight: number;
  readonly isAllInPeriod: boolean;
  private readonly tariffs: (Tariff | null)[];

  constructor(
    readonly work: ThreadWork,
    scale: Scale,
    period: Period,
  ) {
    let tariff: Tariff | undefined;
    this.tariffs = work.steps.map((step) => {
      if (!inPeriod(period, step.at)) return null;
      if (!tariff?.appliesTo(step)) tariff = new Tariff(scale, step);
      return tariff;
    });
    this.recorded = work.steps.map(({ usage }, place) => (usage ? this.weigh(place, usage) : 0));
    this.isAllInPeriod = !this.tariffs.includes(null);
    this.weight = sum(this.recorded, Number);
  }

  covers(place: number): boolean {
    return this.tariffs[place] !== null;
  }

  /** What the request at a place would weigh with this usage. */
  weigh(place: number, usage: Usage): number {
    const tariff = this.tariffs[place];
    return tariff ? usdAt(tariff.ratesAt(usage.input), usage) : 0;
  }
}
