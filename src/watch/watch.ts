import { setTimeout as sleep } from "node:timers/promises";
import type { DaemonAddress } from "../codex/daemon/address.ts";
import type { ObserverEvent } from "../model/capture.ts";
import type { PlacedTurn } from "../model/family.ts";
import type { TimelineNeeds } from "../model/needs.ts";
import { LiveExport, type LiveExportSetup } from "./export/live.ts";
import { Follower } from "./follower/follower.ts";
import { detachWhileSuspended, ObserverThread } from "./observer/thread.ts";
import { type WatchedHome, WatchedSessions } from "./sessions.ts";

export interface WatchOptions extends WatchedHome {
  /** Null to follow the files only. */
  daemon: DaemonAddress | null;
  /** Null to send nothing. */
  exporting: LiveExportSetup | null;
}

export interface WatchEvents {
  started(): void;
  observed(event: ObserverEvent): void;
  turnEnded(placed: PlacedTurn<TimelineNeeds>): void;
  problem(message: string): void;
}

const POLL_MS = 200;

/** Looking at every file takes a while. It is done once a second, and in a very large home down to once in ten. */
const pollsASweep = (threads: number): number => Math.min(50, Math.max(5, Math.round(threads / 500)));

/** Reports each turn as it ends, until the signal says to stop. Gives false if spans are left that were not delivered. */
export async function watch(options: WatchOptions, events: WatchEvents, signal: AbortSignal): Promise<boolean> {
  const { home, stateFolder, daemon, exporting, needs, content } = options;
  const follower = new Follower(home, { needs, content }, events.problem);
  const observer = daemon && new ObserverThread({ daemon, stateFolder }, events.observed);
  const sessions = new WatchedSessions(options, follower, observer, events.problem);
  const live = exporting && new LiveExport(sessions, exporting);

  async function newTurnsOf(threadId: string): Promise<PlacedTurn<TimelineNeeds>[]> {
    const turns = follower.takeNewTurns(threadId);
    return turns.length > 0 ? sessions.ended(threadId, turns) : [];
  }

  async function poll(everywhere: boolean): Promise<void> {
    const changed = await follower.poll(everywhere);
    const ended = (await Promise.all(changed.map(newTurnsOf))).flat();
    for (const placed of ended.sort((a, b) => (a.turn.endedAt ?? 0) - (b.turn.endedAt ?? 0))) events.turnEnded(placed);
    live?.changed(changed);
  }

  async function pollUntilStopped(): Promise<void> {
    for (let polls = 1; !signal.aborted && !isOver; polls++) {
      await sleep(POLL_MS, undefined, { signal }).catch(() => {});
      await poll(polls % pollsASweep(follower.threadsAtStart.length) === 0);
    }
    await poll(true);
  }

  events.started();
  const restoreSignals = observer && detachWhileSuspended(observer);
  void observer?.tell({ to: "attach" });
  live?.changed(follower.threadsAtStart);
  let isOver = false;
  try {
    const [delivered] = await Promise.all([live?.run() ?? true, pollUntilStopped().finally(() => live?.stop())]);
    return delivered;
  } finally {
    isOver = true;
    restoreSignals?.();
    await observer?.close();
    exporting?.outbox.close();
  }
}
