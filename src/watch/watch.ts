import { setTimeout as sleep } from "node:timers/promises";
import type { DaemonAddress } from "../codex/daemon/address.ts";
import type { ObserverEvent } from "../model/capture.ts";
import { Detail } from "../model/events.ts";
import type { PlacedTurn } from "../model/family.ts";
import type { Session } from "../model/session.ts";
import { attach, storedCaptures } from "../session/attachments.ts";
import { sessionOf } from "../session/load.ts";
import { Follower, turnKey } from "./follower/follower.ts";
import { detachWhileSuspended } from "./observer/suspension.ts";
import { ObserverThread } from "./observer/thread.ts";

export interface WatchOptions {
  home: string;
  stateFolder: string;
  /** Null to follow the files only. */
  daemon: DaemonAddress | null;
  content: boolean;
}

export interface WatchEvents {
  started(): void;
  observed(event: ObserverEvent): void;
  turnEnded(placed: PlacedTurn): void;
  turnsEnded(session: Session, isNew: (placed: PlacedTurn) => boolean): void;
  problem(message: string): void;
}

const POLL_MS = 200;

/** Looking at every file of a large home takes a while, so only every few polls does. */
const POLLS_A_SWEEP = 5;

/** Reports each turn as it ends, through the same ledger and the same captures as a later `inspect`. */
export async function watch(
  { home, stateFolder, daemon, content }: WatchOptions,
  events: WatchEvents,
  signal: AbortSignal,
): Promise<void> {
  const follower = new Follower(home, { detail: Detail.tools, content }, events.problem);
  const observer = daemon && new ObserverThread({ daemon, stateFolder }, events.observed);
  const news = new Set<string>();

  async function report(threadId: string): Promise<void> {
    const fresh = follower.takeNewTurns(threadId);
    if (fresh.length === 0) return;
    const session = sessionOf({ threads: follower.lineOf(threadId), findings: [] });
    await observer?.tell({ to: "checkpoint", threadIds: [threadId] });
    await attach(session, { captures: await storedCaptures(session.threads, stateFolder), bundleFolders: [] });
    const thread = session.threads.find(({ id }) => id === threadId);
    for (const { index } of fresh) {
      const turn = thread?.turns[index - 1];
      if (thread && turn) events.turnEnded({ thread, turn });
      if (turn) news.add(threadId + turnKey(turn));
    }
    events.turnsEnded(session, ({ thread, turn }) => news.has(thread.id + turnKey(turn)));
  }

  async function poll(everywhere: boolean): Promise<void> {
    for (const threadId of await follower.poll(everywhere)) await report(threadId);
  }

  events.started();
  const restoreSignals = observer && detachWhileSuspended(observer);
  void observer?.tell({ to: "attach" });
  try {
    for (let polls = 1; !signal.aborted; polls++) {
      await sleep(POLL_MS, undefined, { signal }).catch(() => {});
      await poll(signal.aborted || polls % POLLS_A_SWEEP === 0);
    }
    await poll(true);
  } finally {
    restoreSignals?.();
    await observer?.close();
  }
}
