import type { CallKind, RequestEntry } from "../../model/history.ts";
import { NO_FINGERPRINT } from "../../model/item-events.ts";
import type { Request } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import type { Turn } from "../../model/turn.ts";
import { sum } from "../../model/usage.ts";
import { turnFinder } from "./steps.ts";

/** Requests in a row that make the same call and learn next to nothing, each at the price of the whole context. */
export interface PollingRun {
  turn: Turn;
  /** The line of the first call. */
  source: Source;
  /** The first call. Null unless the `items` were read. */
  call: CallKind | null;
  requests: Request[];
  inputTokens: number;
}

/** How many times a call must be made to count as polling. */
const LEAST_POLLS = 3;

/** A request whose input grew by more than this has read something, and is more than a poll. */
const MOST_GROWTH = 1000;

const inputOf = ({ request }: RequestEntry): number => request.usage?.input ?? 0;

/** How many requests from `first` on repeat one call (period 1), or two calls in turn, such as a sleep and a look. */
function runLength(entries: readonly RequestEntry[], turns: readonly unknown[], first: number, period: number): number {
  let length = 0;
  for (let entry = entries[first]; entry && entry.fingerprint !== NO_FINGERPRINT; entry = entries[first + ++length]) {
    const previous = length > 0 ? entries[first + length - 1] : undefined;
    if (length >= period && entry.fingerprint !== entries[first + length - period]?.fingerprint) break;
    if (previous && Math.abs(inputOf(entry) - inputOf(previous)) > MOST_GROWTH) break;
    if (turns[first + length] !== turns[first]) break;
  }
  return length >= LEAST_POLLS * period ? length : 0;
}

/** The thread's polling runs, in order. */
export function pollingRuns(thread: Thread<"history">): PollingRun[] {
  const entries = thread.history.filter(
    (entry): entry is RequestEntry => entry.kind === "request" && entry.request.usage !== null,
  );
  const turnOf = turnFinder(thread);
  const turns = entries.map(({ request }) => turnOf(request));
  const runs: PollingRun[] = [];
  for (let first = 0; first < entries.length; ) {
    const length = runLength(entries, turns, first, 1) || runLength(entries, turns, first, 2);
    const entry = entries[first];
    const turn = turns[first];
    if (length > 0 && entry && turn) {
      const run = entries.slice(first, first + length);
      const { call, callLine } = entry;
      const source = { file: entry.request.source.file, line: callLine };
      runs.push({ turn, source, call, requests: run.map(({ request }) => request), inputTokens: sum(run, inputOf) });
    }
    first += Math.max(1, length);
  }
  return runs;
}
