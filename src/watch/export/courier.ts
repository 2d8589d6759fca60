import { setTimeout as sleep } from "node:timers/promises";
import { Tally } from "../../trace/delivery/batches.ts";
import type { Sender } from "../../trace/delivery/sender.ts";
import type { SpanGroup } from "../../trace/plan.ts";

export interface CourierEvents {
  delivered(turns: readonly SpanGroup[]): void;
  /** `mayPass` is set if the receiver blamed itself and not the spans. */
  refused(turn: SpanGroup, cause: string, mayPass: boolean): void;
  problem(message: string): void;
  recovered(): void;
}

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;

/** How long the last try after Ctrl-C may take, whatever `--timeout` says. */
const LAST_TRY_MS = 5000;

const SERVER_ERROR = 500;

/** Gets turns to the receiver however long that takes. During an outage it holds just the turns that it was given. */
export class Courier {
  private readonly stopping = new AbortController();
  private readonly stopped = new AbortController();
  private failuresInARow = 0;

  constructor(
    private readonly sender: Pick<Sender, "deliver">,
    private readonly events: CourierEvents,
  ) {}

  get hasGivenUp(): boolean {
    return this.stopped.signal.aborted;
  }

  /** Cuts any pause short, for a last try. */
  stopSoon(): void {
    this.stopping.abort();
    setTimeout(() => this.stopped.abort(), LAST_TRY_MS).unref();
  }

  async carry(turns: readonly SpanGroup[]): Promise<void> {
    const [first] = turns;
    while (first && !this.hasGivenUp) {
      const isLastTry = this.stopping.signal.aborted;
      const { failure } = await this.sender.deliver(new Tally().batches([turns]), this.stopped.signal);
      if (failure?.is === "interrupted") return;
      if (failure?.is === "unavailable") {
        this.events.problem(`${failure.cause} The turns wait until it answers.`);
        if (isLastTry) this.stopped.abort();
        await this.pause();
      } else if (failure?.is !== "refused") {
        if (this.failuresInARow > 0) this.events.recovered();
        this.failuresInARow = 0;
        if (failure) this.events.problem(failure.cause);
        return this.events.delivered(turns);
      } else if (turns.length > 1) {
        // Only one of them may be at fault.
        for (const turn of turns) await this.carry([turn]);
        return;
      } else {
        const mayPass = failure.status === SERVER_ERROR;
        this.events.refused(first, failure.cause, mayPass);
        return mayPass ? this.pause() : undefined;
      }
    }
  }

  private async pause(): Promise<void> {
    const pauseMs = Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** this.failuresInARow++);
    await sleep(pauseMs, undefined, { signal: this.stopping.signal }).catch(() => {});
  }
}
