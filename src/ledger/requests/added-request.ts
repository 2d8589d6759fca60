import type { MissingUsage, Request } from "../../model/request.ts";
import type { Interval, Source } from "../../model/source.ts";
import type { Turn } from "../../model/turn.ts";
import { NO_CALLS } from "./responses.ts";

/** Adds a request that only a capture or a bundle shows. Its usage is unknown, so no total changes. */
export function addUnrecorded(turn: Turn, missing: MissingUsage, interval: Interval, source: Source): Request {
  const earlier = turn.requests.filter(
    ({ startedAt }) => (startedAt ?? 0) <= (interval.startedAt ?? Number.POSITIVE_INFINITY),
  );
  const request: Request = {
    phase: missing === "compaction" ? "compact" : "sample",
    settings: (earlier.at(-1) ?? turn.requests[0])?.settings ?? { model: null, effort: null, serviceTier: null },
    usage: null,
    missing,
    estimatedInput: earlier.findLast(({ usage }) => usage)?.usage?.total ?? null,
    responseId: null,
    source,
    ...interval,
    toolCalls: NO_CALLS,
  };
  turn.requests = turn.requests.toSpliced(earlier.length, 0, request);
  return request;
}
