// What to change and what it would have saved, over any number of families.
import type { Period } from "../../model/period.ts";
import { totalsOf } from "../../model/totals.ts";
import type { Usage } from "../../model/usage.ts";
import { largest } from "../../support/collections.ts";
import { type Cost, costOf, type Pricer } from "../cost/cost.ts";
import { CHANGE_KINDS, type Change, changeOf } from "./changes/changes.ts";
import type { ChangeKind } from "./changes/kind.ts";
import { DRAIN_KINDS } from "./drains.ts";
import { requestOf } from "./scale.ts";
import type { FamilyWork } from "./work.ts";
import { type ChangeOutcome, type Drain, type Measured, Workload } from "./workload.ts";

/** Less than this share of the cost is not worth a change. */
export const LEAST_SHARE = 0.05;

/** A gentler value is chosen over a harsher one if it brings this much of the harsher one's saving. */
const ENOUGH_OF_BEST = 0.6;

export interface Savings {
  sessions: number;
  recorded: { usage: Usage; compactions: number; cost: Cost };
  /** All the changes that were asked about, together. */
  tried: ChangeOutcome;
  /** Each change that was asked about, or else those that are recommended. The best comes first. */
  changes: ChangeOutcome[];
  /** The recommended changes together, if there are several. */
  together: ChangeOutcome | null;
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

/** The gentlest value that is worth it, and that brings most of what the best one does. */
function recommended(workload: Workload, kind: ChangeKind): Change | undefined {
  const candidates: { change: Change; share: number }[] = [];
  for (const value of kind.values.toReversed()) {
    const change = changeOf(kind, value);
    const share = workload.bestGuess([change]);
    // A harsher cut never saves less. Compacting sooner can.
    if (share < LEAST_SHARE && !kind.refetchIsMeasured) break;
    candidates.unshift({ change, share });
  }
  const enough = Math.max(LEAST_SHARE, ENOUGH_OF_BEST * largest(candidates, ({ share }) => share));
  return candidates.find(({ share }) => share >= enough)?.change;
}

/** The period can hold work from before the user acted. A change must be worth it beside the value that is set by now. */
function isSet(workload: Workload, change: Change, { configured }: SavingsOptions): boolean {
  const { kind } = change;
  const value = String(configured?.(kind.key));
  const rules = kind.isSetting ? kind.rules(value) : null;
  return rules !== null && workload.bestGuess([change]) - workload.bestGuess([{ kind, value, rules }]) < LEAST_SHARE;
}

const largestFirst = (a: Measured, b: Measured): number => b.share - a.share;

export function savingsOf(families: readonly FamilyWork[], options: SavingsOptions): Savings {
  const { tries = [], pricer } = options;
  const workload = new Workload(families, options.period, pricer);
  const { steps, assumed, ownCompactions } = workload;
  const isAdvising = tries.length === 0;
  const worthwhile = isAdvising ? CHANGE_KINDS.flatMap((kind) => recommended(workload, kind) ?? []) : [];
  const advice = worthwhile.filter((change) => !isSet(workload, change, options));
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
    alreadySet: worthwhile.filter((change) => !advice.includes(change)).map(({ kind }) => kind),
    refetch: { tokens: assumed.refetchTokens, ownCompactions },
  };
}
