// What to change and what it would have saved, over any number of families.
import { inPeriod, type Period } from "../../model/period.ts";
import { totalsOf } from "../../model/totals.ts";
import { sum, type Usage } from "../../model/usage.ts";
import { largest } from "../../support/collections.ts";
import { type Cost, costOf, type Pricer } from "../cost/cost.ts";
import { CHANGE_KINDS, type Change, changeOf, rulesOf } from "./changes/changes.ts";
import type { ChangeKind } from "./changes/kind.ts";
import { DRAIN_KINDS, type DrainKind } from "./drains.ts";
import { type Assumptions, type Rules, replay } from "./replay.ts";
import { requestOf, Scale } from "./scale.ts";
import type { FamilyWork, Step } from "./work.ts";

/** Less than this share of the cost is not worth a change. */
export const LEAST_SHARE = 0.05;

/** A gentler value is chosen over a harsher one if it brings this much of the harsher one's saving. */
const ENOUGH_OF_BEST = 0.6;

/** The medians of some 30 compactions in published rollouts. */
const PUBLISHED: Assumptions = { summaryTokens: 2200, refetchTokens: 7000 };

/** The low end of those. What is read again by another command than before does not show in the user's own figure. */
const LEAST_REFETCH = 3000;

/** From this many compactions on, the user's own are believed. */
const LEAST_OWN_COMPACTIONS = 5;

const MOST_SESSIONS = 3;

/** A session's part in a saving or a drain, as a share of all the recorded cost. */
export interface SessionShare {
  threadId: string;
  share: number;
}

/** A saving or a drain as a share of the recorded cost, and the sessions with the largest parts in it. */
export interface Measured {
  share: number;
  sessions: SessionShare[];
}

/** The same work under some changes together. A negative share is a rise in cost. */
export interface Outcome extends Measured {
  changes: readonly Change[];
  usage: Usage;
  compactions: number;
  /** What is left of `share` once the model has fetched again what it lacks. Null where nobody has measured that. */
  likelyShare: number | null;
}

export interface Drain extends Measured {
  kind: DrainKind;
}

export interface Savings {
  sessions: number;
  recorded: { usage: Usage; compactions: number; cost: Cost };
  /** All the changes that were asked about, together. */
  tried: Outcome;
  /** Each change that was asked about, or else those that are recommended. The best comes first. */
  changes: Outcome[];
  /** The recommended changes together, if there are several. */
  together: Outcome | null;
  /** The largest first. None if changes were asked about. */
  drains: Drain[];
  /** The changes that would be recommended, were they not in `config.toml` by now. */
  alreadySet: ChangeKind[];
  /** What is charged for each added compaction, and how many of the user's own that is from: 0 for the published figure. */
  refetch: { tokens: number; ownCompactions: number };
}

export interface SavingsOptions {
  period: Period;
  pricer: Pricer;
  /** Without any, changes are recommended. */
  tries?: readonly Change[];
  /** The values that `config.toml` gives a key now. */
  configured?: (key: string) => unknown;
}

function ownMedian(values: number[]): number | null {
  return values.length < LEAST_OWN_COMPACTIONS ? null : (values.sort((a, b) => a - b)[values.length >> 1] ?? null);
}

/** The recorded work of a period, and the ways to measure a change to it. */
class Workload {
  readonly families: readonly FamilyWork[];
  readonly steps: Step[] = [];
  readonly assumed: Assumptions;
  readonly ownCompactions: number;
  private readonly period: Period;
  private readonly scale: Scale;
  /** What each family weighed as it was recorded. */
  private readonly recorded: number[];

  constructor(all: readonly FamilyWork[], { period, pricer }: SavingsOptions) {
    this.period = period;
    this.families = all.filter(({ threads }) => threads.some(({ steps }) => steps.some((step) => this.covers(step))));
    const threads = this.families.flatMap((family) => family.threads);
    for (const { steps } of threads) for (const step of steps) if (this.covers(step)) this.steps.push(step);
    this.scale = new Scale(pricer, this.steps);
    this.recorded = this.weights(() => 1);

    const refetches = threads.flatMap((thread) => thread.refetches);
    const summaries = this.steps.flatMap(({ kind, usage }) => (kind === "compaction" && usage ? usage.output : []));
    const refetched = ownMedian(refetches);
    this.ownCompactions = refetched === null ? 0 : refetches.length;
    this.assumed = {
      summaryTokens: ownMedian(summaries) ?? PUBLISHED.summaryTokens,
      refetchTokens: Math.max(LEAST_REFETCH, refetched ?? PUBLISHED.refetchTokens),
    };
  }

  /** If the model does just what it did. */
  outcome(changes: readonly Change[]): Outcome {
    const requests: { usage: Usage | null }[] = [];
    let compactions = 0;
    const saved = this.saved(rulesOf(changes), 0, (usage, isCompaction) => {
      requests.push({ usage });
      compactions += Number(isCompaction);
    });
    const isMeasured = changes.length > 0 && changes.every(({ kind }) => kind.refetchIsMeasured);
    const likelyShare = isMeasured ? this.likelyShare(changes) : null;
    return { ...saved, changes, usage: totalsOf(requests).usage, compactions, likelyShare };
  }

  /** Every added compaction is charged for what the model then reads again. */
  likelyShare(changes: readonly Change[]): number {
    return this.saved(rulesOf(changes), this.assumed.refetchTokens).share;
  }

  drain(kind: DrainKind): Drain {
    const { measure } = kind;
    return { kind, ...(typeof measure === "function" ? this.measured(this.weights(measure)) : this.saved(measure, 0)) };
  }

  private covers({ at }: Step): boolean {
    return inPeriod(this.period, at);
  }

  private weights(shareOf: Exclude<DrainKind["measure"], Rules>): number[] {
    const { scale } = this;
    return this.families.map(({ threads }) =>
      sum(threads, (thread) =>
        sum(thread.steps, (step) => {
          const share = this.covers(step) ? shareOf(step, thread, scale) : 0;
          return share > 0 && step.usage ? share * scale.weigh(step, step.usage) : 0;
        }),
      ),
    );
  }

  /** A thread is replayed from its start, and only its requests in the period count. */
  private saved(rules: Rules, refetchTokens: number, onRequest?: (usage: Usage | null, isCompaction: boolean) => void) {
    const assumed = { ...this.assumed, refetchTokens };
    const savings = this.families.map(({ threads }, index) => {
      const replayed = sum(threads, (thread) => {
        let weight = 0;
        replay(thread, rules, assumed, (step, usage, isCompaction) => {
          if (!this.covers(step)) return;
          if (usage) weight += this.scale.weigh(step, usage);
          onRequest?.(usage, isCompaction);
        });
        return weight;
      });
      return (this.recorded[index] ?? 0) - replayed;
    });
    return this.measured(savings);
  }

  private measured(weights: readonly number[]): Measured {
    const whole = sum(this.recorded, Number) || 1;
    const sessions = this.families
      .map(({ id }, index) => ({ threadId: id, share: (weights[index] ?? 0) / whole }))
      .filter(({ share }) => share > 0)
      .sort((a, b) => b.share - a.share || a.threadId.localeCompare(b.threadId));
    return { share: sum(weights, Number) / whole, sessions: sessions.slice(0, MOST_SESSIONS) };
  }
}

/** The gentlest value that is worth it, and that brings most of what the best one does. */
function recommended(workload: Workload, kind: ChangeKind): Change | undefined {
  const candidates: { change: Change; share: number }[] = [];
  for (const value of kind.values.toReversed()) {
    const change = changeOf(kind, value);
    const share = workload.likelyShare([change]);
    // A harsher cut never saves less. Compacting sooner can.
    if (share < LEAST_SHARE && !kind.refetchIsMeasured) break;
    candidates.unshift({ change, share });
  }
  const enough = Math.max(LEAST_SHARE, ENOUGH_OF_BEST * largest(candidates, ({ share }) => share));
  return candidates.find(({ share }) => share >= enough)?.change;
}

/** The user has acted if the key is set to our gentlest value or below it. The period can still hold work from before. */
function isSet({ key, values: [gentlest] }: ChangeKind, { configured }: SavingsOptions): boolean {
  const value = configured?.(key);
  return typeof value === "number" ? value <= Number(gentlest) : String(value) === gentlest;
}

const largestFirst = (a: Measured, b: Measured): number => b.share - a.share;

export function savingsOf(families: readonly FamilyWork[], options: SavingsOptions): Savings {
  const { tries = [], pricer } = options;
  const workload = new Workload(families, options);
  const { steps, assumed, ownCompactions } = workload;
  const isAdvising = tries.length === 0;
  const worthwhile = isAdvising ? CHANGE_KINDS.flatMap((kind) => recommended(workload, kind) ?? []) : [];
  const advice = worthwhile.filter(({ kind }) => !isSet(kind, options));
  const drains = isAdvising ? DRAIN_KINDS.map((kind) => workload.drain(kind)) : [];
  const requests = steps.map(requestOf);
  return {
    sessions: workload.families.length,
    recorded: {
      usage: totalsOf(steps).usage,
      compactions: steps.filter(({ kind }) => kind === "compaction").length,
      cost: costOf(requests, pricer),
    },
    tried: workload.outcome(tries),
    changes: (isAdvising ? advice : tries).map((change) => workload.outcome([change])).sort(largestFirst),
    together: advice.length > 1 ? workload.outcome(advice) : null,
    drains: drains.filter(({ share }) => share >= LEAST_SHARE).sort(largestFirst),
    alreadySet: worthwhile.map(({ kind }) => kind).filter((kind) => isSet(kind, options)),
    refetch: { tokens: assumed.refetchTokens, ownCompactions },
  };
}
