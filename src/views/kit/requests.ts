import type { MissingUsage, Request } from "../../model/request.ts";
import type { Totals } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import { grouped, plural } from "../../support/words.ts";

/** Every view counts all requests: compactions too, and those that left no usage. */
export const requestCount = ({ recordedRequests, unrecordedRequests }: Totals): number =>
  recordedRequests + unrecordedRequests;

/** Whether there were requests and none of them left usage. Their tokens are unknown, and must not read as zero. */
export const isUnknown = ({ recordedRequests, unrecordedRequests }: Totals): boolean =>
  recordedRequests === 0 && unrecordedRequests > 0;

/** "142 requests", or "142 requests (1 without usage)". */
export function requestsInWords(totals: Totals): string {
  const lacking = totals.unrecordedRequests > 0 ? ` (${grouped(totals.unrecordedRequests)} without usage)` : "";
  return plural(requestCount(totals), "request") + lacking;
}

/** A request is known in every view by its turn and its place in that turn, from 1: `4.2`. */
export const requestNumber = (turn: Turn, position: number): string => `${turn.index}.${position + 1}`;

/** The three phases in a user's words. Their codes are the names in JSON and in spans. */
export const PHASES = { sample: "model", compact: "compaction", install: "new history" } as const;

const WITHOUT_USAGE: Record<MissingUsage, string> = {
  compaction: "no usage written",
  "cut-short": "cut short by a message",
  interrupted: "interrupted",
  "no-usage": "dropped, or sent no usage",
  unfinished: "unfinished",
};

/** Why a request has no usage, or has it only from the running total. Empty for an ordinary request. */
export function usageNote({ missing, onlyInTotal }: Request): string {
  if (missing) return WITHOUT_USAGE[missing];
  if (onlyInTotal === "migration") return "removed by a migration";
  return onlyInTotal ? "from the running total" : "";
}
