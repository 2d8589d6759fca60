// What a list of sessions or limits needs of a thread. A digest is free of time zone, prices and conversation text, and is
// plain data, so that it can pass between worker threads and lie in the cache.
import { type Finding, isWarning } from "../../model/findings.ts";
import { timeOfRequest } from "../../model/period.ts";
import type { Request } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import type { Identity, Thread } from "../../model/thread.ts";
import { requestsOf, type Totals, totalsOf } from "../../model/totals.ts";
import { stoppedByLimit, type Turn } from "../../model/turn.ts";
import { largest } from "../../support/collections.ts";
import { type PackedReadings, type PackedRequests, packReadings, packRequests } from "./packed.ts";

/** Where and when a usage limit ended a turn. */
export interface TurnStop {
  turn: number;
  startedAt: number;
  at: number;
  source: Source;
}

export interface ThreadDigest
  extends Pick<Identity, "id" | "parentId" | "relation" | "cwd" | "codexVersion" | "createdAt"> {
  gitRepository: string | null;
  file: string;
  files: string[];
  turns: number;
  firstTurn: Source | null;
  lastActiveAt: number;
  /** Whether Codex's final running total is another number than the thread's own usage. */
  counterDiffers: boolean;
  totals: Totals;
  /** The times of its first and last request. Null if it made none, or if one has no time. */
  span: { first: number; last: number } | null;
  /** Read them with `requestsIn`. */
  requests: PackedRequests;
  /** Its own readings of the rate limits. Read them with `readingsIn`. */
  readings: PackedReadings;
  stops: TurnStop[];
  /** Notes are left out: they are for `explain`. */
  warnings: Finding[];
}

/** A thread, then its children. */
export interface FamilyDigest {
  threads: [ThreadDigest, ...ThreadDigest[]];
  /** Whether `--project` and `--grep` choose it. */
  matches: boolean;
}

function spanOf(requests: readonly Request[], thread: Thread): ThreadDigest["span"] {
  let first = Number.POSITIVE_INFINITY;
  let last = Number.NEGATIVE_INFINITY;
  for (const request of requests) {
    const time = timeOfRequest(request, thread);
    if (time === null) return null;
    first = Math.min(first, time);
    last = Math.max(last, time);
  }
  return requests.length > 0 ? { first, last } : null;
}

function stopOf({ index, startedAt, endedAt: at, endSource, source }: Turn): TurnStop | [] {
  return at === null ? [] : { turn: index, startedAt: startedAt ?? at, at, source: endSource ?? source };
}

export function digestOf(thread: Thread): ThreadDigest {
  const { id, parentId, relation, cwd, codexVersion, createdAt, turns } = thread;
  const requests = requestsOf(turns);
  const totals = totalsOf(requests);
  return {
    id,
    parentId,
    relation,
    cwd,
    codexVersion,
    createdAt,
    gitRepository: thread.origin.gitRepository,
    file: thread.source.file,
    files: thread.files,
    turns: turns.length,
    firstTurn: turns[0]?.source ?? null,
    lastActiveAt: Math.max(
      createdAt ?? 0,
      largest(turns, (turn) => turn.endedAt ?? 0),
    ),
    counterDiffers: (thread.counter?.finalTotal.total ?? 0) !== totals.usage.total,
    totals,
    span: spanOf(requests, thread),
    requests: packRequests(turns, requests.length),
    readings: packReadings(thread.limits),
    stops: turns.filter(stoppedByLimit).flatMap(stopOf),
    warnings: thread.findings.filter(isWarning),
  };
}
