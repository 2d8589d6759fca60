/** A thread that has something unsent, but nothing that can be sent now. */
interface SetAside {
  dueAt: number;
  /** Whether it waits after a failure, and not for a turn to end. */
  isRetry: boolean;
}

const FIRST_RETRY_MS = 2000;
const LONGEST_RETRY_MS = 3_600_000;

/** The threads that may have turns to send. It holds only their ids, so an outage of any length costs little memory. */
export class Backlog {
  /** Those that are being followed, and so are in memory. */
  private readonly followed = new Set<string>();
  private readonly onDisk = new Set<string>();
  private readonly setAside = new Map<string, SetAside>();
  private readonly retries = new Map<string, number>();

  constructor(private readonly isFollowed: (threadId: string) => boolean) {}

  get isEmpty(): boolean {
    return this.followed.size + this.onDisk.size === 0;
  }

  add(threadId: string): void {
    (this.isFollowed(threadId) ? this.followed : this.onDisk).add(threadId);
  }

  takeFollowed(): string | undefined {
    const [threadId] = this.followed;
    if (threadId !== undefined) this.followed.delete(threadId);
    return threadId;
  }

  takeAllOnDisk(): string[] {
    const threadIds = [...this.onDisk];
    this.onDisk.clear();
    return threadIds;
  }

  /** Brings the thread back at that time, unless it is due sooner. */
  postpone(threadId: string, dueAt: number): void {
    if (dueAt < (this.setAside.get(threadId)?.dueAt ?? Number.POSITIVE_INFINITY))
      this.setAside.set(threadId, { dueAt, isRetry: false });
  }

  /** Brings the thread back after a pause that doubles with each call. Gives the time. */
  retry(threadId: string): number {
    const tries = this.retries.get(threadId) ?? 0;
    const dueAt = Date.now() + Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** tries);
    this.retries.set(threadId, tries + 1);
    this.setAside.set(threadId, { dueAt, isRetry: true });
    return dueAt;
  }

  complete(threadId: string): void {
    this.setAside.delete(threadId);
    this.retries.delete(threadId);
  }

  bringBack(isReady: (setAside: SetAside) => boolean): void {
    for (const [threadId, setAside] of this.setAside) {
      if (!isReady(setAside)) continue;
      this.setAside.delete(threadId);
      this.add(threadId);
    }
  }
}
