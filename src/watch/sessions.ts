import { idsInName } from "../codex/files/home.ts";
import { linkThreads } from "../ledger/lineage/tree.ts";
import { type PlacedTurn, placedTurns } from "../model/family.ts";
import type { ReadOptions, TimelineNeeds } from "../model/needs.ts";
import type { Session } from "../model/session.ts";
import type { Turn } from "../model/turn.ts";
import { attach, unattached } from "../session/attachments.ts";
import { select } from "../session/selection.ts";
import type { Selector } from "../session/selector.ts";
import { groupBy, largest } from "../support/collections.ts";
import { captureOfTurns, GrowingCaptures } from "./captures.ts";
import type { TurnCopies } from "./export/copies.ts";
import type { Follower } from "./follower/follower.ts";
import type { ObserverThread } from "./observer/thread.ts";

/** Some threads of one family, without their captures. */
export interface Reading {
  session: Session<TimelineNeeds>;
  /** The turns that may not have been sent. */
  fresh: PlacedTurn<TimelineNeeds>[];
  /** How the threads' files stood before they were read. */
  stamps: Map<string, string>;
  /** False if it is one thread with only those that it works for. */
  isWhole: boolean;
}

export interface SessionsOptions extends ReadOptions<TimelineNeeds> {
  home: string;
  stateFolder: string;
  /** Which old sessions are of interest. */
  selector: Selector;
}

/** The sessions of a watched home, as a later `inspect` will find them. */
export class Sessions {
  private readonly captures: GrowingCaptures;

  constructor(
    private readonly options: SessionsOptions,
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

  modifiedAt(threadId: string): number {
    return largest(this.follower.files.of(threadId), (file) => file.modifiedAt);
  }

  /** These turns of a followed thread, as copies with their places in the parent and with their captures. */
  async ended(threadId: string, turns: readonly Turn[]): Promise<PlacedTurn<TimelineNeeds>[]> {
    const thread = linkThreads(this.follower.lineOf(threadId)).find(({ id }) => id === threadId);
    const copies = thread ? turns.map((turn) => ({ thread, turn: { ...turn } })) : [];
    await this.addCaptures(copies, copies);
    return copies;
  }

  async followed(threadId: string, copies: TurnCopies): Promise<Reading> {
    await this.follower.betweenPolls();
    const line = this.follower.lineOf(threadId).map((thread) => copies.of(thread));
    const session = unattached(linkThreads(line.map(({ thread }) => thread)));
    const stamps = new Map(session.threads.map(({ id }) => [id, this.follower.stampAsRead(id) ?? ""]));
    return { session, fresh: line.flatMap(({ fresh }) => fresh), stamps, isWhole: false };
  }

  /** Reads these threads' families, one at a time. */
  async *fromDisk(threadIds: readonly string[], onUnreadable: (threadId: string) => void): AsyncGenerator<Reading> {
    const { home, selector, needs, content } = this.options;
    const before = new Map(threadIds.map((id) => [id, this.stampOf(id)]));
    const loading = { home, needs, content, with: [], stateFolder: null };
    const selection = select([home], { ...selector, threadIds: new Set(threadIds) }, loading);
    for await (const session of selection.sessions()) {
      const stamps = new Map(session.threads.map(({ id }) => [id, before.get(id) ?? ""]));
      yield { session, fresh: placedTurns(session.threads), stamps, isWhole: true };
    }
    for (const { source, message } of selection.findings) {
      const threadId = idsInName(source.file)?.threadId;
      this.onProblem(`${source.file}: ${message}`);
      if (threadId && before.has(threadId)) onUnreadable(threadId);
    }
  }

  /** Waits until all that was heard of the finished ones among the turns has been kept, so their spans will never change. */
  async addCaptures(
    turns: readonly PlacedTurn<TimelineNeeds>[],
    finished: readonly PlacedTurn<TimelineNeeds>[],
  ): Promise<void> {
    await this.observer?.tell({ to: "checkpoint", threadIds: [...new Set(finished.map(({ thread }) => thread.id))] });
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
