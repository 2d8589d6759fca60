import { hasParts, type Usage } from "../../model/usage.ts";
import { groupBy } from "../../support/collections.ts";
import { type PlanEntry, spansOf, type TurnPlan } from "../plan.ts";
import { attributes, usageOn, usageValues } from "../span.ts";
import type { DeliveryRecord } from "./record.ts";
import type { OtlpSender, SendOutcome } from "./sender.ts";

export interface RoundOutcome extends SendOutcome {
  /** The turns with the spans that were tried. Another process may have sent some of those that were given. */
  tried: TurnPlan[];
}

/** A remote compaction is in no running total, so more can have been sent than a stand-in holds. */
function leftOf(whole: Usage, sent: Usage): Usage {
  const left = (part: keyof Usage) => Math.max(0, whole[part] - sent[part]);
  return {
    input: left("input"),
    cachedInput: left("cachedInput"),
    cacheWriteInput: left("cacheWriteInput"),
    output: left("output"),
    reasoningOutput: left("reasoningOutput"),
    total: left("input") + left("output"),
  };
}

/** Decides which spans a receiver still needs, sends them, and records what it acknowledged. */
export class Outbox {
  /** Spans, counted since the start. */
  readonly counts = {
    acknowledged: 0,
    sentBefore: 0,
    /** Sent before, in batches of which the receiver rejected a part. */
    perhapsRejected: 0,
    /** Held back because they can still change. */
    waiting: 0,
  };
  /** Tokens of requests that a migration has removed, and that had been sent before it. */
  removedTokensSent = 0;
  /** When the earliest turn began of which something is held back. */
  waitingSince = Number.POSITIVE_INFINITY;

  constructor(
    private readonly sender: OtlpSender,
    /** Null for a copy that no later run could make again. */
    private readonly record: DeliveryRecord | null,
    /** If set, a span goes out once, when it is final. Otherwise every span goes out as it stands. */
    readonly onlyNew: boolean,
  ) {}

  /** The turn with only the spans that are to be sent now, and whether others are held back. */
  dueOf(plan: TurnPlan): TurnPlan & { isWaiting: boolean } {
    const { record, counts } = this;
    if (!this.onlyNew) return { ...this.withoutRemoved(plan), isWaiting: false };
    const entries = record?.version1.unsentOf(plan) ?? plan.entries;
    counts.sentBefore += plan.entries.length - entries.length;
    const unsent = this.withoutRemoved(this.withoutSent({ ...plan, entries })).entries;
    const final = unsent.filter(({ isFinal }) => isFinal);
    counts.waiting += unsent.length - final.length;
    const isWaiting = final.length < unsent.length || (plan.hasOmissions && entries.length > 0);
    if (isWaiting) this.waitingSince = Math.min(this.waitingSince, plan.turn?.startedAt ?? 0);
    return { ...plan, entries: final, isWaiting };
  }

  /** Takes turns from `dueOf`. */
  async send(due: readonly TurnPlan[], stop: AbortSignal): Promise<RoundOutcome> {
    const { record } = this;
    const release = record && this.onlyNew ? await record.lock(stop) : () => {};
    if (!release) return { tried: [], failure: { is: "interrupted" }, rejection: null };
    try {
      const tried = this.onlyNew ? due.map((plan) => this.withoutSent(plan)) : [...due];
      const owners = new Map(
        tried.flatMap(({ threadId, entries }) => entries.map((entry) => [entry.span, { threadId, entry }])),
      );
      const outcome = await this.sender.send(tried.flatMap(spansOf), stop, (batch, rejected) => {
        this.counts.acknowledged += batch.length - rejected;
        if (rejected === batch.length) return;
        const sent = batch.flatMap((span) => owners.get(span) ?? []);
        for (const [threadId, own] of groupBy(sent, (one) => one.threadId))
          record?.add(
            threadId,
            own.map(({ entry }) => entry),
            rejected > 0,
          );
      });
      return { tried: tried.filter(({ entries }) => entries.length > 0), ...outcome };
    } finally {
      release();
    }
  }

  close(): void {
    this.sender.close();
  }

  private withoutSent(plan: TurnPlan): TurnPlan {
    const sent = this.record?.sentOf(plan.threadId);
    const entries = plan.entries.filter(({ key }) => {
      const state = sent?.get(key);
      if (state) this.counts[state === "kept" ? "sentBefore" : "perhapsRejected"]++;
      return !state;
    });
    return { ...plan, entries };
  }

  /** After a migration, one span stands for all the requests that it removed. Some or all of them may have been sent. */
  private withoutRemoved(plan: TurnPlan): TurnPlan {
    const { threadId, entries, removed } = plan;
    const standIn = removed && entries.find(({ span }) => span.spanId === removed.spanId);
    const whole = standIn && usageOn(standIn.span);
    const sent = whole && this.record?.usageSent(threadId, removed.period, standIn.key);
    if (!sent || !hasParts(sent)) return plan;

    const rest = leftOf(whole, sent);
    this.removedTokensSent += whole.total - rest.total;
    const { span } = standIn;
    const noCost = { "gen_ai.usage.cost": null, "mlflow.llm.cost": null };
    const reduced: PlanEntry[] = hasParts(rest)
      ? [
          {
            ...standIn,
            span: { ...span, attributes: attributes({ ...span.attributes, ...usageValues(rest), ...noCost }) },
          },
        ]
      : [];
    // A turn that holds nothing but the stand-in is one itself.
    if (reduced.length === 0 && entries.length <= 2) return { ...plan, entries: [] };
    return { ...plan, entries: entries.flatMap((entry) => (entry === standIn ? reduced : [entry])) };
  }
}
