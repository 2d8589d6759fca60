import type { Source, Time } from "../model/source.ts";

/** Where and when an event stands in its thread. */
export interface Moment {
  readonly source: Source;
  readonly at: Time;
  /** How many of the thread's events came before it. Unlike the line, this goes on rising from file to file. */
  readonly position: number;
  /** Which of the thread's rollouts it is in, from 0. A revert begins another. */
  readonly rollout: number;
}

/** The time from `earlier` to now. If either is unknown, so is the result. */
export const msSince = (earlier: Time, { at }: Moment): number | null =>
  earlier === null || at === null ? null : at - earlier;
