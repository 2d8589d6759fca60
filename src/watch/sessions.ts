import { idsInName } from "../codex/home.ts";
import { linkThreads } from "../ledger/lineage/tree.ts";
import type { PlacedTurn } from "../model/family.ts";
import type { ReadOptions, TimelineNeeds } from "../model/needs.ts";
import type { Thread } from "../model/thread.ts";
import type { Turn } from "../model/turn.ts";
import { attach, unattached } from "../session/read/attachments.ts";
import type { Selector } from "../session/select.ts";
import { asRead, select } from "../session/session.ts";
import { groupBy } from "../support/collections.ts";
import { captureOfTurns, GrowingCaptures } from "./captures.ts";
import type { Follower } from "./follower/follower.ts";
import type { ObserverThread } from "./observer/thread.ts";

export interface FamilyOnDisk {
  threads: Thread<TimelineNeeds>[];
  /** How the threads' files stood before they were read. */
  stamps: Map<string, string>;
}

/** A followed thread as it stands, with the threads that it works for. */
export interface ThreadSnapshot {
  threads: Thread<TimelineNeeds>[];
  stamp: string;
  /** Copies of the turns that were asked for. They hold still while the ledger reads on, and a capture may change them. */
  changed: PlacedTurn<TimelineNeeds>[];
}

export interface WatchedHome extends ReadOptions<TimelineNeeds> {
  home: string;
  stateFolder: string;
  /** Which old sessions are of interest. */
  selector: Selector;
}

/** The sessions of a watched home, as a later `inspect` will find them. */
export class WatchedSessions {
  private readonly captures: GrowingCaptures;

  constructor(
    private readonly options: WatchedHome,
    private readonly follower: Follower,
    private readonly observer: ObserverThread | null,
    private readonly onProblem: (message: string) => void,
  ) {
    this.captures = new GrowingCaptures(options.stateFolder);
  }

  isFollowed(threadId: string): boolean {
    return this.follower.stampAsRead(threadId) !== undefined;
  }

  stampOf(threadId: string): string {
    return this.follower.files.stamp(threadId);
  }

  /** These turns of a followed thread, as copies with their places in the parent and with their captures. */
  async ended(threadId: string, turns: readonly Turn[]): Promise<PlacedTurn<TimelineNeeds>[]> {
    const thread = linkThreads(this.follower.lineOf(threadId)).find(({ id }) => id === threadId);
    const copies = thread ? turns.map((turn) => ({ thread, turn: { ...turn } })) : [];
    await this.addCaptures(copies);
    return copies;
  }

  async snapshot(threadId: string, isChanged: (turn: Turn) => boolean): Promise<ThreadSnapshot> {
    await this.follower.betweenPolls();
    const line = this.follower.lineOf(threadId);
    const thread = line.find(({ id }) => id === threadId);
    const changed: PlacedTurn<TimelineNeeds>[] = [];
    if (thread) {
      thread.turns = thread.turns.map((original) => {
        if (!isChanged(original)) return original;
        const turn = { ...original, requests: [...original.requests], compactions: [...original.compactions] };
        changed.push({ thread, turn });
        return turn;
      });
    }
    return { threads: linkThreads(line), stamp: this.follower.stampAsRead(threadId) ?? "", changed };
  }

  /** Reads these threads' families, one at a time. */
  async *fromDisk(
    threadIds: readonly string[],
    onUnreadable: (threadId: string) => void,
  ): AsyncGenerator<FamilyOnDisk> {
    const { home, selector, needs, content, stateFolder } = this.options;
    const before = new Map(threadIds.map((id) => [id, this.stampOf(id)]));
    const loading = { home, content, with: [], stateFolder };
    const selection = select([home], { ...selector, threadIds: new Set(threadIds) }, loading);
    for await (const { threads } of selection.results(asRead(needs), null))
      yield { threads, stamps: new Map(threads.map(({ id }) => [id, before.get(id) ?? ""])) };
    for (const { source, message } of selection.findings) {
      const threadId = idsInName(source.file)?.threadId;
      this.onProblem(`${source.file}: ${message}`);
      if (threadId && before.has(threadId)) onUnreadable(threadId);
    }
  }

  /** Waits until all that was heard of these turns has been kept, so their spans will never change. */
  async addCaptures(turns: readonly PlacedTurn<TimelineNeeds>[]): Promise<void> {
    await this.observer?.tell({ to: "checkpoint", threadIds: [...new Set(turns.map(({ thread }) => thread.id))] });
    const threads = [...groupBy(turns, ({ thread }) => thread)].map(([thread, own]) => ({
      ...thread,
      turns: own.map(({ turn }) => turn),
    }));
    const captures = threads.flatMap(({ id, turns }) => {
      const capture = this.captures.of(id);
      return capture ? captureOfTurns(capture, turns) : [];
    });
    await attach(unattached<TimelineNeeds>(threads), { captures, bundleFolders: [] });
  }
}
