import { setImmediate as afterWaitingMessages, setTimeout as sleep } from "node:timers/promises";
import type { DaemonConnection, ThreadStatus } from "../../codex/daemon/client.ts";
import type { WatchedPeriod } from "../../model/capture.ts";

/**
 * Notices reach only a thread's subscribers, but a subscriber to an idle thread does harm: Codex then ignores the
 * sandbox and approval settings of the user's next `codex resume`, and keeps the thread locked. Subscribing to an idle
 * thread with a goal even starts a turn. So we subscribe only while a turn runs, and leave the moment it ends.
 */
type Subscription =
  | { is: "joining" }
  | { is: "joined"; since: number }
  /** The turn is over. No notice can come until the next begins, so the watched period goes on until then. */
  | { is: "left"; since: number };

/** A new thread has no rollout, and cannot be subscribed to, until its first turn is under way. */
const ATTEMPTS = 20;
const PAUSE_MS = 15;

/** The subscriptions of one connection. */
export class Subscriptions {
  private readonly threads = new Map<string, Subscription>();
  private readonly ephemeral = new Set<string>();

  constructor(
    private readonly connection: Pick<DaemonConnection, "subscribe" | "unsubscribe">,
    private readonly onWatched: (period: WatchedPeriod) => void,
  ) {}

  update({ threadId, active, ephemeral }: ThreadStatus): void {
    if (ephemeral) this.ephemeral.add(threadId);
    const known = this.threads.get(threadId);
    if (!active) this.leave(threadId);
    else if (!this.ephemeral.has(threadId) && (!known || known.is === "left")) void this.join(threadId);
  }

  isJoined(threadId: string): boolean {
    return this.threads.get(threadId)?.is === "joined";
  }

  /** Reports that the thread has been watched up to now, if it has. */
  checkpoint(threadId: string): void {
    const known = this.threads.get(threadId);
    if (!known || known.is === "joining") return;
    this.onWatched({ threadId, from: known.since, to: Date.now() });
    if (known.is === "left") this.threads.delete(threadId);
  }

  /** The connection is gone, and Codex has dropped its subscriptions. */
  end(): void {
    for (const threadId of this.threads.keys()) this.checkpoint(threadId);
    this.threads.clear();
  }

  /** Also for a thread that we never joined: Codex subscribes every client to a new subagent's thread, unasked. */
  private leave(threadId: string): void {
    this.connection.unsubscribe(threadId);
    const known = this.threads.get(threadId);
    if (known?.is === "joining") this.threads.delete(threadId);
    if (known?.is !== "joined") return;
    this.checkpoint(threadId);
    this.threads.set(threadId, { is: "left", since: known.since });
  }

  private async join(threadId: string): Promise<void> {
    this.checkpoint(threadId);
    const joining: Subscription = { is: "joining" };
    this.threads.set(threadId, joining);
    const stillWanted = () => this.threads.get(threadId) === joining;
    // The news that the turn has ended may already be waiting behind the news that it began.
    await afterWaitingMessages();
    for (let attempt = 1; attempt <= ATTEMPTS && stillWanted(); attempt++) {
      const answer = await this.connection.subscribe(threadId);
      if (!answer) {
        await sleep(PAUSE_MS * attempt);
      } else if (stillWanted() && answer.active) {
        this.threads.set(threadId, { is: "joined", since: Date.now() });
      } else if (stillWanted() || !this.threads.has(threadId)) {
        // The turn ended meanwhile, and Codex may have dealt with our unsubscribe before it subscribed us.
        this.leave(threadId);
      }
    }
    if (stillWanted()) this.threads.delete(threadId);
  }
}
