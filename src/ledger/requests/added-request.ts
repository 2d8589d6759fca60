import { type MissingUsage, type Request, UNKNOWN_SETTINGS, unrecordedRequest } from "../../model/request.ts";
import type { Interval, Source } from "../../model/source.ts";
import type { Turn } from "../../model/turn.ts";

/** Adds a request that only a capture or a bundle shows. Its usage is unknown, so no total changes. */
export function addUnrecorded(turn: Turn, missing: MissingUsage, interval: Interval, source: Source): Request {
  const earlier = turn.requests.filter(
    ({ startedAt }) => (startedAt ?? 0) <= (interval.startedAt ?? Number.POSITIVE_INFINITY),
  );
  const settings = (earlier.at(-1) ?? turn.requests[0])?.settings ?? UNKNOWN_SETTINGS;
  const estimatedInput = earlier.findLast(({ usage }) => usage)?.usage?.total ?? null;
  const request = { ...unrecordedRequest(settings, missing, estimatedInput, source), ...interval };
  turn.requests = turn.requests.toSpliced(earlier.length, 0, request);
  return request;
}
