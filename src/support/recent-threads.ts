/** More threads than this are rarely at work together. */
const THREADS_KEPT = 64;

/** Keeps something for each of the threads that were set last, so that a long watch does not fill the memory. */
export class RecentThreads<Value> {
  private readonly values = new Map<string, Value>();

  get(threadId: string): Value | undefined {
    return this.values.get(threadId);
  }

  set(threadId: string, value: Value): void {
    this.values.delete(threadId);
    this.values.set(threadId, value);
    const [leastRecent = ""] = this.values.keys();
    if (this.values.size > THREADS_KEPT) this.values.delete(leastRecent);
  }
}
