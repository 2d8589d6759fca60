import { setTimeout as sleep } from "node:timers/promises";
import { decodeNotification, TextWait } from "../codex/captures/notifications.ts";
import { type DaemonAddress, DaemonConnection } from "../codex/daemon/client.ts";
import { asArray, asObject, asString, type JsonObject } from "../codex/json.ts";
import type { NoticeContent } from "../model/notice.ts";
import type { CaptureStore } from "./store.ts";

export interface LiveNotice extends NoticeContent {
  threadId: string;
  turnId: string;
  at: number;
}

export interface ObserverEvents {
  attached(attached: boolean): void;
  notice(notice: LiveNotice): void;
}

interface Subscription {
  /** Null until Codex has confirmed it. */
  since: number | null;
  idleSince: number | null;
  wait: TextWait<number>;
  repeats: Map<string, number>;
}

/** A subscriber keeps a thread loaded, so one that has been idle this long is let go. */
const IDLE_MS = 120_000;

const RECONNECT_MS = 1000;

/** A new thread has no rollout, and cannot be resumed, until its first turn is under way. */
const RESUME_ATTEMPTS = 20;
const RESUME_PAUSE_MS = 15;

/** A second client of Codex's daemon that only listens, and keeps the notices that it hears. */
export class Observer {
  private connection: DaemonConnection | null = null;
  private readonly subscriptions = new Map<string, Subscription>();
  private readonly ephemeral = new Set<string>();
  private attached: boolean | null = null;

  constructor(
    private readonly address: DaemonAddress,
    private readonly store: CaptureStore,
    private readonly events: ObserverEvents,
    private readonly idleMs = IDLE_MS,
  ) {}

  /** Attaches, and attaches again whenever the daemon comes back, until the signal says to stop. */
  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      if (!this.connection) await this.attach(signal);
      for (const [threadId, { idleSince }] of this.subscriptions) {
        if (idleSince === null || Date.now() - idleSince < this.idleMs) continue;
        this.end(threadId);
        void this.connection?.call("thread/unsubscribe", { threadId });
      }
      await sleep(Math.min(RECONNECT_MS, this.idleMs), undefined, { signal }).catch(() => {});
    }
    this.attached = false;
    this.connection?.close();
    this.detach();
  }

  isSubscribed(threadId: string): boolean {
    return this.subscriptions.has(threadId);
  }

  /** Records that the thread has been watched up to now, so that a kill loses no more than the running turn. */
  checkpoint(threadId: string): void {
    const from = this.subscriptions.get(threadId)?.since;
    if (from) this.store.append(threadId, { type: "attached", from, to: Date.now() });
  }

  private async attach(signal: AbortSignal): Promise<void> {
    const listener = { notification: (message: JsonObject) => this.notification(message), closed: () => this.detach() };
    this.connection = await DaemonConnection.connect(this.address, listener, signal);
    let cursor: unknown;
    do {
      const page = await this.connection?.call("thread/loaded/list", { cursor });
      await Promise.all(asArray(page?.data).map((id) => this.subscribe(String(id), 1)));
      cursor = page?.nextCursor;
    } while (cursor);
    if (!signal.aborted) this.report(this.connection !== null);
  }

  private detach(): void {
    this.connection = null;
    for (const threadId of this.subscriptions.keys()) this.end(threadId);
    this.report(false);
  }

  private report(attached: boolean): void {
    if (attached !== this.attached) this.events.attached(attached);
    this.attached = attached;
  }

  /** Only ever for a thread that is loaded: resuming any other would load it. */
  private async subscribe(threadId: string, attempts: number): Promise<void> {
    if (this.subscriptions.has(threadId) || this.ephemeral.has(threadId)) return;
    const subscription: Subscription = { since: null, idleSince: null, wait: new TextWait(), repeats: new Map() };
    this.subscriptions.set(threadId, subscription);
    const wanted = () => this.subscriptions.get(threadId) === subscription;
    for (let attempt = 1; wanted(); attempt++) {
      const result = await this.connection?.call("thread/resume", { threadId, excludeTurns: true });
      if (result) {
        subscription.since = Date.now();
        if (asObject(asObject(result.thread).status).type !== "active") subscription.idleSince ??= Date.now();
        return;
      }
      if (attempt >= attempts && wanted()) this.subscriptions.delete(threadId);
      else await sleep(RESUME_PAUSE_MS * attempt);
    }
  }

  private end(threadId: string): void {
    this.checkpoint(threadId);
    this.subscriptions.delete(threadId);
  }

  private notification(message: JsonObject): void {
    const params = asObject(message.params);
    const thread = asObject(params.thread);
    const threadId = asString(params.threadId ?? thread.id);
    if (threadId === null) return;
    if (thread.ephemeral === true) this.ephemeral.add(threadId);
    const status = message.method === "thread/closed" ? "notLoaded" : asObject(params.status).type;
    if (status === "notLoaded") this.end(threadId);
    if (status === "active") void this.subscribe(threadId, RESUME_ATTEMPTS);
    const subscription = this.subscriptions.get(threadId);
    if (!subscription) return;
    if (status && /^thread\//.test(String(message.method)))
      subscription.idleSince = status === "active" ? null : Date.now();
    this.follow(message, subscription);
  }

  private follow(message: JsonObject, subscription: Subscription): void {
    const notification = decodeNotification(message);
    if (!notification) return;
    const { threadId, turnId, kind } = notification;
    const { wait, repeats } = subscription;
    const at = notification.at ?? Date.now();
    subscription.idleSince = kind === "end" ? Date.now() : kind === "usage" ? subscription.idleSince : null;
    if (kind === "usage" || kind === "start") wait.responseEnded();
    if (kind === "end") repeats.clear();
    const [noticeAt] = kind === "text" ? wait.text() : [];
    if (noticeAt !== undefined) this.store.append(threadId, { type: "first-text", turnId, noticeAt, at });
    if (notification.kind !== "notice") return;

    const { model, useCases, reasons, fasterModel } = notification.notice;
    const key = JSON.stringify([turnId, notification.at, notification.notice]);
    const repeat = (repeats.get(key) ?? 0) + 1;
    repeats.set(key, repeat);
    wait.notice(at);
    const clock = notification.at === null ? "watcher" : "codex";
    this.store.append(threadId, { type: "notice", turnId, at, clock, repeat, model, useCases, reasons, fasterModel });
    this.events.notice({ ...notification.notice, threadId, turnId, at });
  }
}
