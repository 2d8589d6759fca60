import type { Goal, GoalReading } from "../model/counter.ts";
import { type LimitReading, type RateLimits, sameLimits } from "../model/limits.ts";
import type { Request } from "../model/request.ts";
import type { Moment } from "./moment.ts";

/** Collects what a thread's lines say about the account's rate limits and the thread's goal. */
export class Readings {
  readonly limits: LimitReading[] = [];
  readonly goals: GoalReading[] = [];

  /**
   * Takes the `rate_limits` of a `token_count`, and the requests that the line adds to the running total. A line that
   * adds none and shows the same percentages is no new reading: Codex wrote again what it had been told earlier.
   */
  seeLimits(limits: RateLimits | null, requests: readonly Request[], { source, at }: Moment): void {
    if (!limits) return;
    for (const request of requests) request.limitId = limits.limitId;
    const previous = this.limits.at(-1)?.limits ?? null;
    const unchanged = sameLimits(limits, previous) ? previous : null;
    if (requests.length > 0 || !unchanged) this.limits.push({ limits: unchanged ?? limits, at, source });
  }

  seeGoal(goal: Goal | null, { source, at }: Moment): void {
    this.goals.push({ goal, at, source });
  }
}
