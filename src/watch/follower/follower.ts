import { isCompressed } from "../../codex/home.ts";
import { statOf } from "../../files/disk.ts";
import { isOrphan } from "../../ledger/lineage/tree.ts";
import { isChild } from "../../model/family.ts";
import type { ReadOptions, TimelineNeeds } from "../../model/needs.ts";
import type { Thread } from "../../model/thread.ts";
import type { Turn } from "../../model/turn.ts";
import { errorMessage, InspectError } from "../../support/errors.ts";
import { FollowedThread } from "./followed.ts";
import { HomeFiles, type SeenFile } from "./home-files.ts";

/** How a thread's files stood at a time up to which all its turns are old news. */
interface Baseline {
  at: number;
  files: SeenFile[];
}

interface Following {
  reading: FollowedThread;
  /** The finished turns that are old, or that have been given out. */
  known: Set<string>;
  /**
   * Set while a file has just appeared or been replaced. It may be an old rollout that is being copied in, so only a
   * turn's own time can show that it is new. Once the file is at rest, whatever is appended to it is new.
   */
  isArriving: boolean;
  lastUsedAt: number;
  /** How its files stood just before they were last read. */
  stamp: string;
}

/** A thread that has been quiet this long is dropped from memory, and read again should it go on. */
const QUIET_MS = 30 * 60_000;

/** Some file systems keep modification times in steps of two seconds. */
const FILE_CLOCK_STEP_MS = 2000;

/** Old versions of Codex gave turns no id. */
const turnKey = ({ id, index, startedAt }: Turn): string => id ?? `${index}@${startedAt}`;

const onlyGrew = (files: readonly SeenFile[], before: readonly SeenFile[]): boolean =>
  files.every(
    ({ name, path, inode, size }) =>
      !isCompressed(path) && before.some((old) => old.name === name && old.inode === inode && old.size <= size),
  );

const hasGrown = (files: readonly SeenFile[], before: readonly SeenFile[]): boolean =>
  files.some(
    (file) => onlyGrew([file], before) && !before.some(({ name, size }) => name === file.name && size === file.size),
  );

/** Follows the rollouts of a Codex home. A thread is read when it first changes, and from then on only its new bytes. */
export class Follower {
  readonly files: HomeFiles;
  readonly threadsAtStart: string[];
  private readonly startedAt = Date.now();
  private readonly baselines = new Map<string, Baseline>();
  private readonly following = new Map<string, Following>();
  private polling: Promise<void> = Promise.resolve();

  constructor(
    home: string,
    private readonly options: ReadOptions,
    private readonly onProblem: (message: string) => void,
  ) {
    this.files = new HomeFiles(home, (error) => onProblem(errorMessage(error)));
    this.threadsAtStart = this.files.sweep();
    for (const id of this.threadsAtStart) this.baselines.set(id, { at: this.startedAt, files: this.files.of(id) });
  }

  /** Reads what has changed, and says in which threads. Without `everywhere`, only followed threads are looked at. */
  async poll(everywhere: boolean, now = Date.now()): Promise<string[]> {
    const changed = everywhere ? this.files.sweep() : this.files.check(this.following.keys());
    for (const [id, following] of this.following) {
      if (changed.includes(id)) continue;
      following.isArriving = false;
      if (now - following.lastUsedAt < QUIET_MS) continue;
      this.following.delete(id);
      this.baselines.set(id, { at: now, files: this.files.of(id) });
    }
    // Codex keeps the modification time when it migrates or compresses old rollouts, and so do `mv` and `rsync -a`.
    // On Windows that time can also stand still while Codex appends, so a file that has grown in place is followed too.
    const isRecent = (id: string) =>
      hasGrown(this.files.of(id), this.files.before(id)) ||
      this.files.of(id).some(({ modifiedAt }) => modifiedAt >= this.startedAt - FILE_CLOCK_STEP_MS);
    this.polling = this.followAll(
      changed.filter((id) => this.following.has(id) || isRecent(id)),
      now,
    );
    await this.polling;
    return changed;
  }

  /** In mid-poll, a subagent may have been read and its parent not yet. */
  betweenPolls(): Promise<void> {
    return this.polling;
  }

  /** Undefined for a thread that is not being followed. */
  stampAsRead(threadId: string): string | undefined {
    return this.following.get(threadId)?.stamp;
  }

  /** Gives each of a thread's new finished turns once. */
  takeNewTurns(threadId: string): Turn[] {
    const following = this.following.get(threadId);
    if (!following) return [];
    const thread = following.reading.threads.find(({ id }) => id === threadId);
    const fresh = thread?.turns.filter((turn) => turn.settled && !following.known.has(turnKey(turn))) ?? [];
    for (const turn of fresh) following.known.add(turnKey(turn));
    return fresh;
  }

  /** A followed thread and those that it works for, or else nothing. Their turns are the ledgers' own. */
  lineOf(threadId: string): Thread<TimelineNeeds>[] {
    const ids = new Set([threadId]);
    const threads: Thread<TimelineNeeds>[] = [];
    for (const id of ids) {
      for (const thread of this.following.get(id)?.reading.threads ?? []) {
        // Linking would warn of every subagent that is not in the line.
        threads.unshift({ ...thread, spawned: [] });
        if (isChild(thread) && thread.parentId) ids.add(thread.parentId);
        // An old reviewer names no parent. Its parent is running too, so it is among those that are followed.
        if (isOrphan(thread)) for (const other of this.following.keys()) ids.add(other);
      }
    }
    return threads;
  }

  private async followAll(threadIds: readonly string[], now: number): Promise<void> {
    for (const id of threadIds) await this.follow(id, now);
  }

  /** `children` are the threads on whose behalf this one is read. */
  private async follow(threadId: string, now: number, children: string[] = []): Promise<void> {
    try {
      const following = await this.read(threadId);
      following.lastUsedAt = now;
      following.stamp = this.files.stamp(threadId);
      this.following.set(threadId, following);
      for (const { parentId } of following.reading.threads.filter(isChild))
        if (parentId && !children.includes(parentId)) await this.follow(parentId, now, [...children, threadId]);
    } catch (error) {
      if (!(error instanceof InspectError)) throw error;
      const hasMoved = this.files.of(threadId).some(({ path }) => !statOf(path));
      if (hasMoved) this.files.forget(threadId);
      else this.onProblem(errorMessage(error));
    }
  }

  private async read(threadId: string): Promise<Following> {
    const files = this.files.of(threadId);
    const baseline = this.baselines.get(threadId) ?? { at: this.startedAt, files: [] };
    let following = this.following.get(threadId);
    if (!following?.reading.continues(files)) {
      const isArriving = following !== undefined || !onlyGrew(files, baseline.files);
      const reading = new FollowedThread(this.files, this.options);
      following = { reading, known: following?.known ?? new Set(), isArriving, lastUsedAt: 0, stamp: "" };
      if (!isArriving) {
        await reading.read(files, baseline.files);
        markOld(following, baseline);
      }
    }
    await following.reading.read(files);
    if (following.isArriving) markOld(following, baseline);
    return following;
  }
}

function markOld({ reading, known }: Following, { at }: Baseline): void {
  for (const { turns } of reading.threads)
    for (const turn of turns) if (turn.settled && (turn.endedAt ?? 0) < at) known.add(turnKey(turn));
}
