import { setImmediate as breathe, setTimeout as sleep } from "node:timers/promises";
import { type Period, turnInPeriod } from "../../model/period.ts";
import type { Source } from "../../model/source.ts";
import type { Turn } from "../../model/turn.ts";
import { shortId } from "../../support/words.ts";
import { growingMissFinder, type SpanOptions } from "../../trace/attributes.ts";
import type { Outbox } from "../../trace/delivery/outbox.ts";
import type { DeliveryRecord } from "../../trace/delivery/record.ts";
import { planSpans, Rounds, scopeOfPeriod, type TurnPlan } from "../../trace/plan.ts";
import type { FamilyOnDisk, WatchedSessions } from "../sessions.ts";
import { Backlog } from "./backlog.ts";
import { Retries } from "./retries.ts";

export interface LiveExportSetup {
  outbox: Outbox;
  record: DeliveryRecord;
  options: SpanOptions;
  period: Period;
  problem(message: string): void;
  recovered(): void;
  /** Called once, when all that was in the home at the start has been dealt with. */
  caughtUp(): void;
}

const IDLE_MS = 50;

/** Changes whenever a turn that has ended gains something: a compaction, late usage, or another writer's request. */
const progressOf = ({ endedAt, status, requests, compactions }: Turn): string =>
  `${endedAt} ${status} ${requests.length} ${requests.at(-1)?.missing} ${compactions.length}`;

/** Sends every span of a home once: those that are there already, and then each when it is final. */
export class LiveExport {
  private readonly backlog: Backlog;
  private readonly retries: Retries;
  private readonly findMisses = growingMissFinder();
  /** How each followed turn stood when nothing of it was left to send. A turn keeps its `source` while it is followed. */
  private readonly done = new WeakMap<Source, string>();
  /** Turns that the receiver refused, and when each may be tried again. */
  private readonly refused = new Map<string, number>();
  private fromDisk: AsyncIterator<FamilyOnDisk> | null = null;
  private hasLostSpans = false;
  private isStopping = false;

  constructor(
    private readonly sessions: WatchedSessions,
    private readonly setup: LiveExportSetup,
  ) {
    this.backlog = new Backlog((id) => sessions.isFollowed(id));
    this.retries = new Retries(setup.outbox, {
      refused: (plan, cause, mayPass) => this.noteRefusal(plan, cause, mayPass),
      rejected: (plans, cause) => this.noteRejection(plans, cause),
      problem: setup.problem,
      recovered: setup.recovered,
    });
  }

  changed(threadIds: readonly string[]): void {
    const { record, period } = this.setup;
    for (const id of threadIds)
      if (!record.isComplete(id, this.sessions.stampOf(id), period.from)) this.backlog.add(id);
  }

  /** Runs until `stop` has been called and the last try is over. Says whether the receiver kept all that was final. */
  async run(): Promise<boolean> {
    let hasCaughtUp = false;
    while (!this.retries.hasGivenUp) {
      this.backlog.bringBack(({ dueAt }) => dueAt <= Date.now());
      if ((await this.sendNext()) || !this.backlog.isEmpty) {
        await breathe();
        continue;
      }
      if (!hasCaughtUp) this.setup.caughtUp();
      hasCaughtUp = true;
      if (this.isStopping) return this.refused.size === 0 && !this.hasLostSpans;
      await sleep(IDLE_MS);
    }
    return false;
  }

  stop(): void {
    this.isStopping = true;
    for (const [key, dueAt] of this.refused) if (Number.isFinite(dueAt)) this.refused.set(key, 0);
    this.backlog.bringBack(({ isRetry }) => isRetry);
    this.retries.stopSoon();
  }

  /** A turn that has just ended does not wait for old sessions to be sent. Gives false if there was nothing to do. */
  private async sendNext(): Promise<boolean> {
    const followed = this.backlog.takeFollowed();
    if (followed !== undefined && this.sessions.isFollowed(followed)) {
      await this.sendFollowed(followed);
      return true;
    }
    if (followed !== undefined) this.backlog.add(followed);
    if (!this.fromDisk && this.backlog.isEmpty) return false;
    this.fromDisk ??= this.sessions.fromDisk(this.backlog.takeAllOnDisk(), (id) => this.backlog.retry(id));
    const next = await this.fromDisk.next();
    if (next.done) this.fromDisk = null;
    else await this.sendFamily(next.value);
    return !next.done;
  }

  private async sendFamily({ threads, stamps }: FamilyOnDisk): Promise<void> {
    const left = await this.send(planSpans(threads, this.setup.options, scopeOfPeriod(threads, this.setup.period)));
    for (const [threadId, stamp] of stamps) this.settle(threadId, stamp, left);
  }

  /** Plans only the turns that have changed, so a new turn does not cost a pass over all the old ones' spans. */
  private async sendFollowed(threadId: string): Promise<void> {
    const { options, period, outbox } = this.setup;
    const isChanged = (turn: Turn) => this.done.get(turn.source) !== progressOf(turn);
    const { threads, stamp, changed } = await this.sessions.snapshot(threadId, isChanged);
    const progress = changed.map(({ turn }) => ({ turn, text: progressOf(turn) }));
    const wanted = new Set(
      changed.filter(({ thread, turn }) => turnInPeriod(period, turn, thread)).map(({ turn }) => turn),
    );
    // A prompting turn from before the period is sent for its subagent's sake. Any other is sent with its own thread.
    for (const { origin } of wanted)
      if (origin?.prompted && !turnInPeriod(period, origin.turn, { createdAt: null })) wanted.add(origin.turn);
    const scope = {
      isWanted: (turn: Turn) => wanted.has(turn),
      findMisses: this.findMisses,
    };
    const plans = () => planSpans(threads, options, scope);
    // Asking for the captures makes the observer write a line, so it is not done for every change of a file.
    for (const plan of plans()) {
      if (outbox.dueOf(plan).entries.length === 0) continue;
      await this.sessions.addCaptures(changed);
      break;
    }
    const left = await this.send(plans());
    const unsent = new Set(left.filter((turn) => turn.threadId === threadId).map(({ index }) => index));
    for (const { turn, text } of progress) if (!unsent.has(turn.index)) this.done.set(turn.source, text);
    this.settle(threadId, stamp, left);
  }

  /** Gives the turns of which something is left, and when each is to be looked at again. */
  private async send(plans: Iterable<TurnPlan>): Promise<TurnLeft[]> {
    const { outbox } = this.setup;
    const rounds = new Rounds();
    const left: TurnLeft[] = [];
    const leave = ({ threadId, turn }: TurnPlan, dueAt: number) =>
      left.push({ threadId, index: turn?.index ?? 0, dueAt });
    const deliver = async (round: TurnPlan[] | null) => {
      for (const plan of round ?? []) this.refused.delete(nameOf(plan));
      if (round) await this.retries.deliver(round);
      for (const plan of round ?? []) {
        const dueAt = this.refused.get(nameOf(plan));
        if (dueAt !== undefined) leave(plan, dueAt);
      }
    };
    for (const plan of plans) {
      if (this.retries.hasGivenUp) break;
      const due = outbox.dueOf(plan);
      const heldUntil = this.refused.get(nameOf(plan)) ?? 0;
      if (due.isWaiting) leave(plan, plan.finalAt);
      if (due.entries.length === 0) this.refused.delete(nameOf(plan));
      else if (heldUntil > Date.now()) leave(plan, heldUntil);
      else await deliver(rounds.add(due));
    }
    await deliver(rounds.end());
    return left;
  }

  private settle(threadId: string, stamp: string, left: readonly TurnLeft[]): void {
    if (this.retries.hasGivenUp) return;
    const own = left.filter((turn) => turn.threadId === threadId);
    for (const { dueAt } of own) this.backlog.postpone(threadId, dueAt);
    if (own.length > 0) return;
    this.setup.record.complete(threadId, stamp, this.setup.period.from);
    this.backlog.complete(threadId);
  }

  private noteRefusal(plan: TurnPlan, cause: string, mayPass: boolean): void {
    const { threadId, turn } = plan;
    this.refused.set(nameOf(plan), mayPass ? this.backlog.retry(threadId) : Number.POSITIVE_INFINITY);
    const when = mayPass ? "later" : "at the next start";
    this.setup.problem(`turn ${turn?.index} of ${shortId(threadId)} was refused: ${cause} It is tried again ${when}.`);
  }

  /** OTLP forbids a retry. The outbox has recorded nothing of a batch that was rejected whole, so the next start sends it. */
  private noteRejection(plans: readonly TurnPlan[], cause: string): void {
    this.hasLostSpans = true;
    for (const plan of plans)
      if (this.setup.outbox.dueOf(plan).entries.length > 0) this.refused.set(nameOf(plan), Number.POSITIVE_INFINITY);
    this.setup.problem(cause);
  }
}

interface TurnLeft {
  threadId: string;
  index: number;
  dueAt: number;
}

const nameOf = ({ threadId, turn }: TurnPlan): string => `${threadId} ${turn?.id ?? turn?.startedAt}`;
