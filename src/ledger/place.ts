import type { Request } from "../model/request.ts";
import type { Source, Time } from "../model/source.ts";
import type { Turn } from "../model/turn.ts";

/**
 * Where an event stands, once the ledger has put it in a turn and a request. The same object is reused for the next
 * event, so keep its values and not the object.
 */
export interface Place {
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
