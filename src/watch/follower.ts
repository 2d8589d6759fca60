import path from "node:path";
import { fileChunks } from "../codex/files/bytes.ts";
import { type Entry, readEntry } from "../codex/files/catalog.ts";
import { idsInName, isCompressed, listRollouts, statOf } from "../codex/files/home.ts";
import { RolloutReader } from "../codex/rollout/reader.ts";
import { Ledger } from "../ledger/ledger.ts";
import type { ReadOptions } from "../model/events.ts";
import { isChild } from "../model/family.ts";
import type { Thread } from "../model/thread.ts";
import type { Turn } from "../model/turn.ts";
import { rolloutFile, ThreadReader } from "../session/threads.ts";
import { entryOf } from "../support/collections.ts";
import { InspectError } from "../support/errors.ts";

/** A rollout, known by its name: archiving moves a file and compression adds to its ending. */
interface Rollout {
  threadId: string;
  path: string;
  size: number;
  inode: number;
  /** How much of it was there before the watch began. */
  oldBytes: number;
  offset: number;
  reader: RolloutReader | null;
}

interface Followed {
  ledger: Ledger;
  /** The turns that had ended before the watch began. */
  old: Set<string>;
}

export const turnKey = ({ id, index }: Turn): string => id ?? String(index);

const nameOf = (file: string): string => path.basename(file).replace(/\.(?:zst|gz)$/, "");

/** Follows the rollouts of a Codex home. A thread is read when it first grows, and from then on only its new bytes. */
export class Follower {
  private readonly rollouts = new Map<string, Rollout>();
  private readonly followed = new Map<string, Followed>();
  private readonly failed = new Set<string>();
  private readonly startedAt = Date.now();

  constructor(
    private readonly home: string,
    private readonly options: ReadOptions,
    private readonly onError: (error: InspectError) => void,
  ) {
    this.sweep();
    for (const rollout of this.rollouts.values()) rollout.oldBytes = rollout.size;
  }

  /** Gives the threads that have grown. Without `everywhere`, only files that are already followed are looked at. */
  async poll(everywhere: boolean): Promise<Set<string>> {
    if (everywhere) this.sweep();
    else for (const rollout of this.rollouts.values()) if (rollout.reader) this.look(rollout.path);
    const grown = [...this.rollouts.values()].filter(
      (one) => !isCompressed(one.path) && one.size > Math.max(one.offset, one.oldBytes),
    );
    const threadIds = new Set(grown.map(({ threadId }) => threadId));
    for (const id of threadIds) await this.follow(id);
    return threadIds;
  }

  isOld(thread: Thread, turn: Turn): boolean {
    return this.followed.get(thread.id)?.old.has(turnKey(turn)) ?? true;
  }

  /** The followed threads of the session that a thread belongs to, as copies that a capture may be applied to. */
  async sessionOf(threadId: string): Promise<Thread[]> {
    const headers = [...this.followed.values()].flatMap(({ ledger }) =>
      [...ledger.threads.values()].map(({ header }) => header),
    );
    const ids = new Set([threadId]);
    for (const id of ids) {
      for (const { id: child, parentId, ...header } of headers) {
        if (isChild(header) && parentId && (child === id || parentId === id)) ids.add(child).add(parentId);
      }
    }
    const threads: Thread[] = [];
    for (const id of ids) threads.push(...(await this.snapshot(id)));
    return threads.map((thread) => ({ ...thread, turns: thread.turns.map((turn) => ({ ...turn })) }));
  }

  private async snapshot(id: string): Promise<Thread[]> {
    const ledger = this.followed.get(id)?.ledger;
    return ledger ? new ThreadReader(this.options, (parentId) => this.entriesOf(parentId)).resolve(ledger) : [];
  }

  private sweep(): void {
    for (const file of listRollouts({ folder: this.home, deep: true }, () => {})) this.look(file);
  }

  private look(file: string): void {
    const threadId = idsInName(file)?.threadId;
    const stats = threadId ? statOf(file) : undefined;
    if (!threadId || !stats) return;
    const blank = { threadId, path: file, size: 0, inode: stats.ino, oldBytes: 0, offset: 0, reader: null };
    const rollout = entryOf(this.rollouts, nameOf(file), () => blank);
    if (file !== rollout.path && isCompressed(file) && statOf(rollout.path)) return;
    // Codex writes a file anew when it migrates, compresses or unpacks it.
    if (stats.ino !== rollout.inode || stats.size < rollout.offset) {
      this.forget(threadId);
      rollout.oldBytes = -1;
    }
    Object.assign(rollout, { path: file, size: stats.size, inode: stats.ino });
  }

  private forget(threadId: string): void {
    this.followed.delete(threadId);
    this.failed.delete(threadId);
    for (const rollout of this.rolloutsOf(threadId)) Object.assign(rollout, { offset: 0, reader: null });
  }

  private rolloutsOf(threadId: string): Rollout[] {
    return [...this.rollouts]
      .filter(([, rollout]) => rollout.threadId === threadId)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, rollout]) => rollout);
  }

  private entriesOf(threadId: string): Promise<Entry[]> {
    return Promise.all(this.rolloutsOf(threadId).map((rollout) => readEntry(rollout.path)));
  }

  private async follow(threadId: string): Promise<void> {
    if (this.failed.has(threadId)) return;
    try {
      const { ledger } = this.followed.get(threadId) ?? (await this.catchUp(threadId));
      for (const rollout of this.rolloutsOf(threadId)) await this.read(rollout, ledger, rollout.size);
      const header = ledger.threads.get(threadId)?.header;
      if (header?.parentId && isChild(header) && !this.followed.has(header.parentId))
        await this.follow(header.parentId);
    } catch (error) {
      if (!(error instanceof InspectError)) throw error;
      // A file that was moved in mid-read is found again by the next sweep.
      if (this.rolloutsOf(threadId).some((rollout) => !statOf(rollout.path))) return;
      this.failed.add(threadId);
      this.onError(error);
    }
  }

  private async catchUp(threadId: string): Promise<Followed> {
    const followed: Followed = { ledger: new Ledger(false), old: new Set() };
    this.followed.set(threadId, followed);
    const rollouts = this.rolloutsOf(threadId);
    const rewritten = rollouts.some(({ oldBytes }) => oldBytes < 0);
    for (const rollout of rollouts)
      await this.read(rollout, followed.ledger, rewritten ? rollout.size : rollout.oldBytes);
    for (const { turns } of await this.snapshot(threadId)) {
      for (const turn of turns)
        if (turn.settled && (!rewritten || (turn.endedAt ?? 0) < this.startedAt)) followed.old.add(turnKey(turn));
    }
    return followed;
  }

  /** A half-written line waits in the reader until its end comes. */
  private async read(rollout: Rollout, ledger: Ledger, upTo: number): Promise<void> {
    if (rollout.offset >= upTo) return;
    rollout.reader ??= new RolloutReader(rollout.path, this.options, ledger.open(rolloutFile(rollout.path)));
    if (isCompressed(rollout.path)) {
      rollout.offset = rollout.size;
      await rollout.reader.read(fileChunks(rollout.path));
      return;
    }
    for (const chunk of fileChunks(rollout.path, { start: rollout.offset })) {
      const wanted = chunk.subarray(0, upTo - rollout.offset);
      rollout.offset += wanted.length;
      rollout.reader.push(wanted);
      if (rollout.offset >= upTo) break;
    }
  }
}
