// The recorded work of a period, and the ways to measure a change to it.
import { inPeriod, type Period } from "../../model/period.ts";
import { totalsOf } from "../../model/totals.ts";
import { NO_USAGE, plus, sum, type Usage } from "../../model/usage.ts";
import { entryOf } from "../../support/collections.ts";
import type { Pricer } from "../cost/cost.ts";
import { type Change, rulesOf } from "./changes/changes.ts";
import type { DrainKind } from "./drains.ts";
import { type Assumptions, type ReplayRules, replay, sensitivityOf } from "./replay.ts";
import { Scale, WeighedThread } from "./scale.ts";
import type { FamilyWork, WorkStep } from "./work.ts";

/**
 * From some 30 compactions in published rollouts. Half of their summaries had 1,400 to 3,200 tokens. A figure a little
 * above the median, 2,200, errs towards a smaller saving.
 */
const PUBLISHED: Assumptions = { summaryTokens: 2500, refetchTokens: 7000 };

/** The low end of those. What is read again by another command than before does not show in the user's own figure. */
const LEAST_REFETCH = 3000;

/** From this many compactions on, the user's own are believed. */
const LEAST_OWN_COMPACTIONS = 5;

const MOST_SESSIONS = 3;

/** A session's part in a saving or a drain, as a share of all the recorded cost. */
export interface SessionSaving {
  threadId: string;
  share: number;
}

/** A saving or a drain as a share of the recorded cost, and the sessions with the largest parts in it. */
export interface Measured {
  share: number;
  sessions: SessionSaving[];
}

/** The same work under some changes together. A negative share is a rise in cost. */
export interface ChangeOutcome extends Measured {
  changes: readonly Change[];
  usage: Usage;
  compactions: number;
  /** What is left of `share` once the model has fetched again what it lacks. Null where nobody has measured that. */
  likelyShare: number | null;
}

export interface Drain extends Measured {
  kind: DrainKind;
}

function ownMedian(values: number[]): number | null {
  return values.length < LEAST_OWN_COMPACTIONS ? null : (values.sort((a, b) => a - b)[values.length >> 1] ?? null);
}

type Replayed = Measured & Pick<ChangeOutcome, "usage" | "compactions">;

interface ThreadOutcome extends Pick<ChangeOutcome, "usage" | "compactions"> {
  weight: number;
}

/** A thread is replayed from its start, and only its requests in the period count. */
function replayInPeriod(thread: WeighedThread, rules: ReplayRules, assumed: Assumptions): ThreadOutcome {
  const all = replay(thread.work, rules, assumed);
  const requests = thread.isAllInPeriod ? all : all.filter(({ place }) => thread.covers(place));
  let [weight, compactions] = [0, 0];
  for (const { place, usage, isCompaction } of requests) {
    if (usage) weight += thread.weigh(place, usage);
    if (isCompaction) compactions++;
  }
  return { weight, compactions, usage: totalsOf(requests).usage };
}

export class Workload {
  /** The families with a request in the period. */
  readonly families: readonly { id: string; threads: WeighedThread[]; weight: number }[];
  /** Those in the period. */
  readonly steps: WorkStep[] = [];
  readonly assumed: Assumptions;
  readonly ownCompactions: number;
  private readonly scale: Scale;
  /** A value that is recommended has been replayed already. */
  private readonly replays = new Map<string, Replayed>();
  private readonly unchanged = new Map<
    WeighedThread,
    { isChangedBy(rules: ReplayRules): boolean; asRecorded: ThreadOutcome }
  >();

  constructor(all: readonly FamilyWork[], period: Period, pricer: Pricer) {
    const covers = ({ at }: WorkStep) => inPeriod(period, at);
    const families = all.filter(({ threads }) => threads.some(({ steps }) => steps.some(covers)));
    const threads = families.flatMap((family) => family.threads);
    for (const { steps } of threads) for (const step of steps) if (covers(step)) this.steps.push(step);
    this.scale = new Scale(pricer, this.steps);
    this.families = families.map((family) => {
      const weighed = family.threads.map((thread) => new WeighedThread(thread, this.scale, period));
      return { id: family.id, threads: weighed, weight: sum(weighed, ({ weight }) => weight) };
    });

    const refetches = threads.flatMap((thread) => thread.refetches);
    const compactions = this.steps.filter(({ kind }) => kind === "compaction");
    const refetched = ownMedian(refetches);
    this.ownCompactions = refetched === null ? 0 : refetches.length;
    this.assumed = {
      summaryTokens: ownMedian(compactions.flatMap(({ usage }) => usage?.output ?? [])) ?? PUBLISHED.summaryTokens,
      refetchTokens: Math.max(LEAST_REFETCH, refetched ?? PUBLISHED.refetchTokens),
    };
  }

  outcome(changes: readonly Change[]): ChangeOutcome {
    return { ...this.under(changes, 0), changes, likelyShare: this.likelyShare(changes) };
  }

  /**
   * The saving once the model has read again after each compaction that the replay made. Otherwise the smallest cut would
   * seem to pay: it puts a compaction off, which then wipes out what the model read again after the recorded one.
   */
  bestGuess(changes: readonly Change[]): number {
    return this.under(changes, this.assumed.refetchTokens).share;
  }

  drain(kind: DrainKind): Drain {
    const { measure } = kind;
    if (typeof measure !== "function") return { kind, ...this.replayed(measure, 0) };
    const weightOf = ({ work, recorded }: WeighedThread) =>
      work.steps.reduce((weight, step, place) => weight + (recorded[place] ?? 0) * measure(step, work, this.scale), 0);
    return { kind, ...this.measured(this.families.map(({ threads }) => sum(threads, weightOf))) };
  }

  private likelyShare(changes: readonly Change[]): number | null {
    const isMeasured = changes.length > 0 && changes.every(({ kind }) => kind.refetchIsMeasured);
    return isMeasured ? this.bestGuess(changes) : null;
  }

  private under(changes: readonly Change[], refetchTokens: number): Replayed {
    const key = [refetchTokens, ...changes.map(({ kind, value }) => `${kind.key}=${value}`)].join();
    return entryOf(this.replays, key, () => this.replayed(rulesOf(changes), refetchTokens));
  }

  private replayed(rules: ReplayRules, refetchTokens: number): Replayed {
    const assumed = { ...this.assumed, refetchTokens };
    let total = NO_USAGE;
    let compactions = 0;
    const savedIn = (thread: WeighedThread): number => {
      const { isChangedBy, asRecorded } = entryOf(this.unchanged, thread, () => ({
        isChangedBy: sensitivityOf(thread.work),
        asRecorded: replayInPeriod(thread, {}, assumed),
      }));
      const outcome = isChangedBy(rules) ? replayInPeriod(thread, rules, assumed) : asRecorded;
      total = plus(total, outcome.usage);
      compactions += outcome.compactions;
      return thread.weight - outcome.weight;
    };
    return { ...this.measured(this.families.map(({ threads }) => sum(threads, savedIn))), usage: total, compactions };
  }

  private measured(weights: readonly number[]): Measured {
    const whole = sum(this.families, ({ weight }) => weight) || 1;
    const sessions = this.families
      .map(({ id }, index) => ({ threadId: id, share: (weights[index] ?? 0) / whole }))
      .filter(({ share }) => share > 0)
      .sort((a, b) => b.share - a.share || a.threadId.localeCompare(b.threadId));
    return { share: sum(weights, Number) / whole, sessions: sessions.slice(0, MOST_SESSIONS) };
  }
}
