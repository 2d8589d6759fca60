const TICK_MS = 50;

/** A tick that comes later than this was held up by our own work. */
const LONGEST_TICK_MS = 250;

/**
 * The time that a batch and its retries may take. Reading the next large rollout can stop all else for seconds, and
 * that is not the receiver's fault, so such time is not counted.
 */
export class Allowance {
  private readonly expiry = new AbortController();
  private readonly timer: NodeJS.Timeout;

  constructor(public remainingMs: number) {
    let last = performance.now();
    this.timer = setInterval(() => {
      const now = performance.now();
      this.remainingMs -= Math.min(now - last, LONGEST_TICK_MS);
      last = now;
      if (this.remainingMs <= 0) this.expiry.abort();
    }, TICK_MS);
  }

  get expired(): AbortSignal {
    return this.expiry.signal;
  }

  end(): void {
    clearInterval(this.timer);
  }
}
