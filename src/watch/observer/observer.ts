import { setTimeout as sleep } from "node:timers/promises";
import { TextWait, type TurnNotification } from "../../codex/captures/notifications.ts";
import type { StoredRecord } from "../../codex/captures/stored.ts";
import type { DaemonAddress } from "../../codex/daemon/address.ts";
import { DaemonConnection, TESTED_VERSION, type ThreadStatus } from "../../codex/daemon/client.ts";
import type { ObserverEvent } from "../../model/capture.ts";
import type { CaptureStore } from "./store.ts";
import { Subscriptions } from "./subscriptions.ts";

/** Turns what Codex says about one turn into the records of a capture. */
class TurnNotices {
  private readonly wait = new TextWait<number>();
  private readonly repeats = new Map<string, number>();

  constructor(readonly turnId: string) {}

  recordOf(notification: TurnNotification, at: number): StoredRecord | null {
    const { turnId, wait, repeats } = this;
    if (notification.kind === "usage") wait.responseEnded();
    const [noticeAt] = notification.kind === "text" ? wait.text() : [];
    if (noticeAt !== undefined) return { type: "first-text", turnId, noticeAt, at };
    if (notification.kind !== "notice") return null;

    const { model, useCases, reasons, fasterModel } = notification.notice;
    const key = JSON.stringify([notification.at, notification.notice]);
    const repeat = (repeats.get(key) ?? 0) + 1;
    repeats.set(key, repeat);
    wait.notice(at);
    const clock = notification.at === null ? "watcher" : "codex";
    return { type: "notice", turnId, at, clock, repeat, model, useCases, reasons, fasterModel };
  }
}

const RECONNECT_MS = 1000;

/** A turn's last notice can reach the socket a moment after its end has reached the file. */
const LAST_NOTICE_MS = 250;

/** A second client of Codex's daemon that keeps the notices that it hears. */
export class Observer {
  private subscriptions: Subscriptions | null = null;
  private readonly turns = new Map<string, TurnNotices>();
  private saidDetached = false;

  constructor(
    private readonly address: DaemonAddress,
    private readonly store: CaptureStore,
    private readonly emit: (event: ObserverEvent) => void,
  ) {}

  /** Attaches, and attaches again whenever the daemon comes back, until the signal says to stop. */
  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await this.attachUntilClosed(signal);
      if (signal.aborted) break;
      if (!this.saidDetached) this.emit({ is: "detached" });
      this.saidDetached = true;
      await sleep(RECONNECT_MS, undefined, { signal }).catch(() => {});
    }
    await this.store.flush();
  }

  /** Once this resolves, the captures hold all that was heard of these threads' finished turns. */
  async checkpoint(threadIds: readonly string[]): Promise<void> {
    if (threadIds.some((id) => this.subscriptions?.isJoined(id))) await sleep(LAST_NOTICE_MS);
    for (const id of threadIds) this.subscriptions?.checkpoint(id);
    await this.store.flush();
  }

  private async attachUntilClosed(signal: AbortSignal): Promise<void> {
    /** A change of status is newer than whatever a `thread/read` that is still under way will answer. */
    const changed = new Set<string>();
    const connection = await DaemonConnection.connect(this.address, signal, {
      status: (status) => {
        changed.add(status.threadId);
        this.update(status);
      },
      turn: (notification) => this.hear(notification),
    });
    if (!connection) return;
    this.subscriptions = new Subscriptions(connection, ({ threadId, from, to }) =>
      this.store.append(threadId, { type: "attached", from, to }),
    );
    for (const threadId of await connection.loadedThreads()) {
      changed.delete(threadId);
      const status = await connection.statusOf(threadId);
      if (status && !changed.has(threadId)) this.update(status);
    }
    this.emit({ is: "attached", codexVersion: connection.codexVersion, testedVersion: TESTED_VERSION });
    this.saidDetached = false;
    await connection.closed;
    this.subscriptions.end();
    this.subscriptions = null;
  }

  private update(status: ThreadStatus): void {
    this.subscriptions?.update(status);
    if (!status.active) this.turns.delete(status.threadId);
  }

  private hear(notification: TurnNotification): void {
    const { threadId, turnId } = notification;
    const known = this.turns.get(threadId);
    const turn = known?.turnId === turnId ? known : new TurnNotices(turnId);
    this.turns.set(threadId, turn);
    const at = notification.at ?? Date.now();
    const record = turn.recordOf(notification, at);
    if (record) this.store.append(threadId, record);
    if (notification.kind === "notice")
      this.emit({ is: "notice", notice: { ...notification.notice, threadId, turnId, at } });
  }
}
