import { setImmediate as breathe, setTimeout as sleep } from "node:timers/promises";
import type { PlacedTurn } from "../../model/family.ts";
import type { TimelineNeeds } from "../../model/needs.ts";
import { type Period, turnInPeriod } from "../../model/period.ts";
import { groupBy, largest } from "../../support/collections.ts";
import { shortId } from "../../support/words.ts";
import { MAX_BATCH_SPANS } from "../../trace/delivery/batches.ts";
import type { Sender } from "../../trace/delivery/sender.ts";
import { type PlanOptions, planSpans, type SpanGroup } from "../../trace/plan.ts";
import { PlanMemory } from "../../trace/plan-memory.ts";
import { turnKey } from "../follower/follower.ts";
import type { Reading, Sessions } from "../sessions.ts";
import { Backlog } from "./backlog.ts";
import { TurnCopies } from "./copies.ts";
import { Courier } from "./courier.ts";
import type { ExportProgress } from "./progress.ts";

export interface LiveExportSetup {
  sender: Sender;
  progress: ExportProgress;
  options: PlanOptions;
  period: Period;
  problem(message: string): void;
  recovered(): void;
  /** Called once, when all that was in the home at the start has been dealt with. */
  caughtUp(turns: number): void;
}

/** A Codex that was killed leaves its last turn unfinished for good. After this long, it is sent as it is. */
const ABANDONED_MS = 24 * 3_600_000;

/** The least time before a thread with an unfinished turn is looked at again, unless it changes. */
const LOOK_AGAIN_MS = 3_600_000;

const IDLE_MS = 50;

const keyOf = ({ turn }: PlacedTurn<TimelineNeeds>, provisional: boolean): string =>
  provisional ? `${turnKey(turn)} unfinished` : turnKey(turn);

/** Sends every turn of a home once: those that are there already, and then each as it ends. */
export class LiveExport {
  private readonly backlog: Backlog;
  private readonly courier: Courier;
  private readonly memory = new PlanMemory();
  private readonly copies = new TurnCopies(
    (placed) => this.memory.turns.has(placed.turn) && !this.isUnsent(placed, false),
  );
  /** Turns that the receiver refused, by thread id and key, and when each may be tried again. */
  private readonly refused = new Map<string, number>();
  private fromDisk: AsyncIterator<Reading> | null = null;
  private sentTurns = 0;
  private isStopping = false;

  constructor(
    private readonly sessions: Sessions,
    private readonly setup: LiveExportSetup,
  ) {
    this.backlog = new Backlog((id) => sessions.isFollowed(id));
    this.courier = new Courier(setup.sender, {
      delivered: (groups) => this.remember(groups),
      refused: (group, cause, mayPass) => this.noteRefusal(group, cause, mayPass),
      problem: setup.problem,
      recovered: setup.recovered,
    });
  }

  changed(threadIds: readonly string[]): void {
    for (const id of threadIds)
      if (!this.setup.progress.isComplete(id, this.sessions.stampOf(id))) this.backlog.add(id);
  }

  /** Runs until `stop` has been called and the last try is over. Says whether everything was delivered. */
  async run(): Promise<boolean> {
    let hasCaughtUp = false;
    while (!this.courier.hasGivenUp) {
      this.backlog.bringBack(({ dueAt }) => dueAt <= Date.now());
      const reading = await this.nextReading();
      if (reading) await this.send(reading);
      if (reading || !this.backlog.isEmpty) {
        await breathe();
        continue;
      }
      if (!hasCaughtUp) this.setup.caughtUp(this.sentTurns);
      hasCaughtUp = true;
      if (this.isStopping) return this.refused.size === 0;
      await sleep(IDLE_MS);
    }
    return false;
  }

  stop(): void {
    this.isStopping = true;
    for (const [key, dueAt] of this.refused) if (Number.isFinite(dueAt)) this.refused.set(key, 0);
    this.backlog.bringBack(({ isRetry }) => isRetry);
    this.courier.stopSoon();
  }

  /** A turn that has just ended does not wait for old sessions to be sent. */
  private async nextReading(): Promise<Reading | null> {
    const followed = this.backlog.takeFollowed();
    if (followed !== undefined && this.sessions.isFollowed(followed))
      return this.sessions.followed(followed, this.copies);
    if (followed !== undefined) this.backlog.add(followed);
    if (!this.fromDisk && this.backlog.isEmpty) return null;
    this.fromDisk ??= this.sessions.fromDisk(this.backlog.takeAllOnDisk(), (id) => this.backlog.retry(id));
    const next = await this.fromDisk.next();
    if (next.done) this.fromDisk = null;
    return next.done ? null : next.value;
  }

  private async send(reading: Reading): Promise<void> {
    const { session, fresh, stamps, isWhole } = reading;
    const { progress } = this.setup;
    const sessionId = session.threads[0]?.id ?? "";
    const abandonedAt = largest(session.threads, ({ id }) => this.sessions.modifiedAt(id)) + ABANDONED_MS;
    // The ids of an unfinished turn depend on all its subagents, so it is only ever sent from the whole family.
    const isAbandoned = isWhole && abandonedAt <= Date.now();
    const unsent = fresh.filter((placed) => this.isUnsent(placed, isAbandoned));
    const ready = unsent.filter((placed) => (placed.turn.settled || isAbandoned) && !this.isHeldBack(placed));

    const sentBefore = this.sentTurns;
    if (ready.length > 0) await this.sendTurns(reading, ready, isAbandoned);
    if (this.sentTurns > sentBefore)
      this.backlog.bringBack((other, id) => other.sessionId === sessionId && !stamps.has(id));

    const incomplete = new Set(
      unsent.filter((placed) => this.isUnsent(placed, isAbandoned)).map(({ thread }) => thread.id),
    );
    for (const [threadId, stamp] of stamps) {
      if (!incomplete.has(threadId)) {
        progress.complete(threadId, stamp);
        this.backlog.complete(threadId);
      } else if (!isAbandoned) {
        this.backlog.postpone(threadId, sessionId, Math.max(abandonedAt, Date.now() + LOOK_AGAIN_MS));
      }
    }
  }

  /** A subagent's finished turn is provisional until the turn that prompted it has ended, whose trace it joins. */
  private async sendTurns(
    { session, fresh, isWhole }: Reading,
    ready: PlacedTurn<TimelineNeeds>[],
    withProvisional: boolean,
  ): Promise<void> {
    await this.sessions.addCaptures(fresh, ready);
    const turns = new Set(ready.map(({ turn }) => turn));
    const growth = isWhole ? undefined : { memory: this.memory, fresh };
    const scope = { isWanted: ({ turn }: PlacedTurn<TimelineNeeds>) => turns.has(turn), growth };
    let load: SpanGroup[] = [];
    let spans = 0;
    for (const group of planSpans(session, this.setup.options, scope)) {
      if (group.provisional && !withProvisional) continue;
      if (spans + group.spans.length > MAX_BATCH_SPANS) {
        await this.courier.carry(load);
        if (this.courier.hasGivenUp) return;
        load = [];
        spans = 0;
      }
      load.push(group);
      spans += group.spans.length;
    }
    await this.courier.carry(load);
  }

  private isUnsent(placed: PlacedTurn<TimelineNeeds>, isAbandoned: boolean): boolean {
    const { progress, period } = this.setup;
    const wasSent = (provisional: boolean) => progress.has(placed.thread.id, keyOf(placed, provisional));
    return !wasSent(false) && !(isAbandoned && wasSent(true)) && turnInPeriod(period, placed.turn, placed.thread);
  }

  private isHeldBack({ thread, turn }: PlacedTurn<TimelineNeeds>): boolean {
    return (this.refused.get(`${thread.id} ${turnKey(turn)}`) ?? 0) > Date.now();
  }

  private remember(groups: readonly SpanGroup[]): void {
    for (const [threadId, own] of groupBy(groups, ({ thread }) => thread.id)) {
      const keys = own.flatMap(({ thread, turn, provisional }) => (turn ? [keyOf({ thread, turn }, provisional)] : []));
      this.setup.progress.addTurns(threadId, keys);
      for (const { turn } of own) if (turn) this.refused.delete(`${threadId} ${turnKey(turn)}`);
    }
    this.sentTurns += groups.length;
  }

  private noteRefusal({ thread, turn }: SpanGroup, cause: string, mayPass: boolean): void {
    if (!turn) return;
    const dueAt = mayPass ? this.backlog.retry(thread.id) : Number.POSITIVE_INFINITY;
    this.refused.set(`${thread.id} ${turnKey(turn)}`, dueAt);
    const when = mayPass ? "later" : "at the next start";
    this.setup.problem(`turn ${turn.index} of ${shortId(thread.id)} was refused: ${cause} It is tried again ${when}.`);
  }
}
