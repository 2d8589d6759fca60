import type { Request } from "../model/request.ts";
import type { Source, Time } from "../model/source.ts";
import type { Turn } from "../model/turn.ts";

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

/**
 * Where an event stands, once the ledger has put it in a turn and a request. The same object is reused for the next
 * event, so keep its values and not the object.
 */
export interface EventPlace {
  readonly source: Source;
  readonly at: Time;
  /** The turn that is running, or else the last one. Null before the first turn. */
  readonly turn: Turn | null;
  /** The latest request, whether or not its response has ended. */
  readonly request: Request | null;
  /** For an item that the model wrote: the request that it answered. Null for every other event. */
  readonly writtenBy: Request | null;
  /** Whether the latest request's `token_count` stands before its items, as it does up to Codex 0.58. */
  readonly usageFirst: boolean;
}
