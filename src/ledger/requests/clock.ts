import type { Time } from "../../model/source.ts";
import { type Moment, msSince } from "../moment.ts";

/** An interrupt that comes this long after the model was asked something found a request in flight. */
const IN_FLIGHT_MS = 500;

/**
 * Up to Codex 0.132 a repeated `token_count` opens every request, within ten seconds in real files. One that comes this
 * long after the model was asked marks a stream that gave nothing and was dropped.
 */
const STALL_MS = 60_000;

/** No record says when a request was sent, so it is taken to start as soon as it could have. This follows when that is. */
export class RequestClock {
  private ready: Time = null;
  /** When the model was last given something that it has not begun to answer. */
  private askedAt: Time = null;

  /** The earliest time at which the next request can have been sent. */
  get readyAt(): Time {
    return this.ready;
  }

  get isAsking(): boolean {
    return this.askedAt !== null;
  }

  /** Codex was busy with something else until then. */
  busyUntil(at: Time): void {
    this.ready = at;
  }

  /** A prompt or a tool's result calls for a request. */
  ask(at: Time): void {
    this.ready = this.askedAt = at;
  }

  stopAsking(): void {
    this.askedAt = null;
  }

  /** Gives the start of a request whose first trace has this time. */
  startRequest(at: Time): Time {
    this.askedAt = null;
    return at === null ? null : Math.min(this.ready ?? at, at);
  }

  /** Whether an interrupt now finds a request that has left no trace yet. That was sent when the model was asked. */
  findsRequestInFlight(now: Moment): boolean {
    const isInFlight = (msSince(this.askedAt, now) ?? 0) >= IN_FLIGHT_MS;
    if (isInFlight) this.ready = this.askedAt;
    return isInFlight;
  }

  hasStalled(now: Moment): boolean {
    return (msSince(this.ready, now) ?? 0) >= STALL_MS;
  }
}
