import { setTimeout as sleep } from "node:timers/promises";
import type { DaemonAddress } from "../codex/daemon/address.ts";
import type { ObserverEvent } from "../model/capture.ts";
import { Detail } from "../model/events.ts";
import { type PlacedTurn, placedTurns } from "../model/family.ts";
import type { Session } from "../model/session.ts";
import type { Thread } from "../model/thread.ts";
import { attach, storedCaptures } from "../session/attachments.ts";
import { sessionOf } from "../session/load.ts";
import { Follower, turnKey } from "./follower.ts";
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
  observed(event: ObserverEvent): void;
  /** `isNew` is false for the turns that had ended before the watch began. */
  turnsEnded(ended: PlacedTurn[], session: Session, isNew: (placed: PlacedTurn) => boolean): void;
  started(): void;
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
  const follower = new Follower(home, { detail: Detail.tools, content }, (error) => events.problem(error.message));
  const observer = daemon && new ObserverThread({ daemon, stateFolder }, events.observed);
  const reported = new Set<string>();
  const keyOf = ({ thread, turn }: PlacedTurn) => `${thread.id} ${turnKey(turn)}`;
  const isNew = ({ thread, turn }: PlacedTurn) => !follower.isOld(thread, turn);
  const endedIn = (threads: readonly Thread[]) =>
    placedTurns(threads).filter((placed) => placed.turn.settled && isNew(placed) && !reported.has(keyOf(placed)));

  async function report(threadId: string): Promise<void> {
    const threads = await follower.sessionOf(threadId);
    const ended = endedIn(threads);
    if (ended.length === 0) return;
    await observer?.tell({ to: "checkpoint", threadIds: [...new Set(ended.map(({ thread }) => thread.id))] });
    const session = sessionOf({ threads, findings: [] });
    await attach(session, { captures: await storedCaptures(threads, stateFolder), bundleFolders: [] });
    for (const placed of ended) reported.add(keyOf(placed));
    events.turnsEnded(
      ended.sort((a, b) => (a.turn.endedAt ?? 0) - (b.turn.endedAt ?? 0)),
      session,
      isNew,
    );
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
