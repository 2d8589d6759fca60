// A thread as the ways of counting see it: its requests and its `token_count` lines, without turns or conversation.
import type { CounterCause, CountLine } from "../../model/counter.ts";
import { inPeriod, type Period, timeOfRequest } from "../../model/period.ts";
import { type Request, type Settings, UNKNOWN_SETTINGS } from "../../model/request.ts";
import type { Source, Time } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import { requestsOf } from "../../model/totals.ts";

export interface CountedRequest extends Pick<Request, "usage" | "phase" | "source" | "settings"> {
  /** The time that it belongs to in a period. */
  at: Time;
  onlyInTotal: boolean;
}

export interface CountedLine extends Omit<CountLine, "requests"> {
  requests: CountedRequest[];
  /** Why its `last_token_usage` is not simply the usage of a request of the thread's own. */
  cause: CounterCause | null;
  /** Those of its request, or else of the request before it. */
  settings: Settings;
}

export interface CountedThread
  extends Pick<
    Thread,
    "id" | "parentId" | "headerNamesParent" | "relation" | "createdAt" | "source" | "files" | "findings"
  > {
  lastActiveAt: Time;
  /** When the turns began that made no request. */
  idleTurnsAt: Time[];
  requests: CountedRequest[];
  lines: CountedLine[];
}

function causesIn({ counter, counts, inheritance }: Thread<"counts">): Map<Source, CounterCause | null> {
  const causes = new Map<Source, CounterCause | null>();
  // The step of a copied request stands at its `token_usage_record`, where it has one.
  for (const { source, requests } of inheritance ? counts : [])
    if (requests.length === 0) causes.set(source, "inherited");
  for (const { source, cause, inLast } of counter?.steps ?? []) if (inLast !== 0) causes.set(source, cause);
  return causes;
}

export function countedThread(thread: Thread<"counts">): CountedThread {
  const { id, parentId, headerNamesParent, relation, createdAt, source, files, findings, turns } = thread;
  const counted = new Map<Request, CountedRequest>();
  for (const request of requestsOf(turns)) {
    const { usage, phase, source, settings, onlyInTotal } = request;
    const at = timeOfRequest(request, thread);
    counted.set(request, { usage, phase, source, settings, at, onlyInTotal: onlyInTotal !== null });
  }
  const causes = causesIn(thread);
  let settings = thread.inheritance
    ? (requestsOf([...thread.inheritance.turns, ...turns])[0]?.settings ?? UNKNOWN_SETTINGS)
    : UNKNOWN_SETTINGS;
  const lines = thread.counts.map(({ source, at, total, last, requests: own }): CountedLine => {
    settings = own.at(-1)?.settings ?? settings;
    const requests = own.map((request) => counted.get(request)).filter((request) => request !== undefined);
    return { source, at, total, last, requests, cause: causes.get(source) ?? null, settings };
  });
  return {
    id,
    parentId,
    headerNamesParent,
    relation,
    createdAt,
    source,
    files,
    findings,
    lastActiveAt: turns.at(-1)?.endedAt ?? createdAt,
    idleTurnsAt: turns.filter(({ requests }) => requests.length === 0).map(({ startedAt }) => startedAt ?? createdAt),
    requests: [...counted.values()],
    lines,
  };
}

export function requestsOfPeriod(period: Period, threads: readonly CountedThread[]): CountedRequest[] {
  const requests: CountedRequest[] = [];
  for (const thread of threads) for (const one of thread.requests) if (inPeriod(period, one.at)) requests.push(one);
  return requests;
}

/** As `threadInPeriod`. */
export const ranIn = (period: Period, { createdAt, idleTurnsAt, requests }: CountedThread): boolean =>
  [createdAt, ...idleTurnsAt].some((time) => inPeriod(period, time)) || requests.some(({ at }) => inPeriod(period, at));
