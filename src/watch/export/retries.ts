import { setTimeout as sleep } from "node:timers/promises";
import type { Outbox } from "../../trace/delivery/outbox.ts";
import { backoffMs } from "../../trace/delivery/sender.ts";
import type { TurnPlan } from "../../trace/plan.ts";

export interface RetryEvents {
  /** The receiver objects to this turn. `mayPass` is set if it blamed itself and not the spans. */
  refused(turn: TurnPlan, cause: string, mayPass: boolean): void;
  /** The receiver did not keep some spans of these turns. */
  rejected(turns: readonly TurnPlan[], cause: string): void;
  problem(message: string): void;
  recovered(): void;
}

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;

/** A receiver that asks for a longer pause than this is asked again all the same. */
const LONGEST_ASKED_PAUSE_MS = 3_600_000;

/** How long the last try after Ctrl-C may go on, whatever `--timeout` says. */
const LAST_TRY_MS = 5000;

const SERVER_ERROR = 500;

/** Gets turns to the receiver however long that takes. During an outage it holds just the turns that it was given. */
export class Retries {
  private readonly stopping = new AbortController();
  private readonly stopped = new AbortController();
  private failuresInARow = 0;

  constructor(
    private readonly outbox: Outbox,
    private readonly events: RetryEvents,
  ) {}

  get hasGivenUp(): boolean {
    return this.stopped.signal.aborted;
  }

  /** Cuts any pause short, for a last try. */
  stopSoon(): void {
    this.stopping.abort();
    setTimeout(() => this.stopped.abort(), LAST_TRY_MS).unref();
  }

  /** The outbox passes over what has been acknowledged, so each try sends only the rest. */
  async deliver(turns: readonly TurnPlan[]): Promise<void> {
    const [first] = turns;
    while (first && !this.hasGivenUp) {
      const isLastTry = this.stopping.signal.aborted;
      const { failure, rejection } = await this.outbox.send(turns, this.stopped.signal);
      if (rejection) this.events.rejected(turns, rejection);
      if (!failure) {
        if (this.failuresInARow > 0 && !rejection) this.events.recovered();
        this.failuresInARow = 0;
        return;
      }
      if (failure.is === "interrupted") return;
      if (failure.is === "unavailable") {
        this.events.problem(`${failure.cause} The turns wait until it answers.`);
        if (isLastTry) this.stopped.abort();
        await this.pause(Math.min(failure.waitMs, LONGEST_ASKED_PAUSE_MS));
      } else if (turns.length > 1) {
        // Only one of them may be at fault.
        for (const turn of turns) await this.deliver([turn]);
        return;
      } else {
        const mayPass = failure.status === SERVER_ERROR;
        this.events.refused(first, failure.cause, mayPass);
        return mayPass ? this.pause(0) : undefined;
      }
    }
  }

  private async pause(askedMs: number): Promise<void> {
    const pauseMs = Math.max(askedMs, backoffMs(FIRST_PAUSE_MS, LONGEST_PAUSE_MS, this.failuresInARow++));
    await sleep(pauseMs, undefined, { signal: this.stopping.signal }).catch(() => {});
  }
}
