import type { CounterCause } from "../../model/counter.ts";
import type { Request } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import { requestsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import { groupBy } from "../../support/collections.ts";

/** The turn of each of the thread's own requests. Those that it copied from a parent are in its history, but not here. */
export function turnsByRequest(thread: Thread): ReadonlyMap<Request, Turn> {
  const turns = new Map<Request, Turn>();
  for (const turn of thread.turns) for (const request of turn.requests) turns.set(request, turn);
  return turns;
}

/**
 * Answers as `turnsByRequest` does. Asked in the order of the history, it finds nearly every request just behind the one
 * before, which in a long thread is much quicker than a map. It makes the map when it first does not.
 */
export function turnFinder(thread: Thread): (request: Request) => Turn | undefined {
  const { turns } = thread;
  let [place, position] = [0, 0];
  let byRequest: ReadonlyMap<Request, Turn> | undefined;
  return (request) => {
    for (; place < turns.length; [place, position] = [place + 1, 0]) {
      position = turns[place]?.requests.indexOf(request, position) ?? -1;
      if (position !== -1) return turns[place];
    }
    byRequest ??= turnsByRequest(thread);
    return byRequest.get(request);
  };
}

/** Stands for requests that a migration took out of the file. Only their sum is known, and they are not in the history. */
export const isRemoved = ({ onlyInTotal }: Request): boolean => onlyInTotal === "migration";

/** How many of some values, which pass a test up to some place and fail it from there on, pass it. */
export function countWhile<T>(values: readonly T[], passes: (value: T) => boolean): number {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(values[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export interface RequestAfterStep {
  /** The recorded requests of the step's file, in order. */
  requests: readonly Request[];
  /** The place among them of the first request that was sent after the step. */
  index: number;
  /** The tokens by which the step took the running total back. */
  tokensBack: number;
}

/**
 * Some events leave no line, and show only as a step in the running total of a `token_count`: a rewind, or a resume on
 * an old Codex. This finds the first request that was sent after each.
 */
export function requestsAfterSteps(thread: Thread, causes: readonly CounterCause[]): Map<Request, RequestAfterStep> {
  const found = new Map<Request, RequestAfterStep>();
  const steps = thread.counter?.steps.filter(({ cause }) => cause !== null && causes.includes(cause)) ?? [];
  if (steps.length === 0) return found;
  const recorded = requestsOf(thread.turns).filter(({ usage }) => usage);
  const byFile = groupBy(
    recorded.sort((a, b) => a.source.line - b.source.line),
    ({ source }) => source.file,
  );
  for (const { source, inTotal } of steps) {
    const requests = byFile.get(source.file) ?? [];
    const index = indexOfCounted(requests, source);
    const request = requests[index];
    if (request) found.set(request, { requests, index, tokensBack: -inTotal.total });
  }
  return found;
}

/** A request with a `token_usage_record` stands on that line, which comes before its `token_count`. */
function indexOfCounted(requests: readonly Request[], tokenCount: Source): number {
  const next = countWhile(requests, ({ source }) => source.line < tokenCount.line);
  const isOwnLine = requests[next]?.source.line === tokenCount.line;
  return !isOwnLine && requests[next - 1]?.responseId ? next - 1 : next;
}
