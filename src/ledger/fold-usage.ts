import type { Body } from "../model/events.ts";
import { soundUsage } from "../model/odd-usage.ts";
import type { Request } from "../model/request.ts";
import type { Moment } from "./moment.ts";
import type { Parts } from "./parts.ts";

const NO_REQUESTS: readonly Request[] = [];

/** Routes a `token_count`. The counter says what it is, and that decides which parts it concerns. */
export function foldCount(parts: Parts, count: Body<"count">, now: Moment): void {
  const { current } = parts.turns;
  let added = NO_REQUESTS;
  if (current?.isReviewing && current.isDelegated) {
    parts.counter.countForReviewer(count, now);
    current.seeReviewersTotal(count.total.total);
  } else if (current?.isOpen && current.turn.imported) {
    parts.counter.countForImport(count, now);
  } else {
    added = foldOwnCount(parts, count, now);
  }
  parts.lines.add(count, now, added);
  parts.readings.seeLimits(count.limits, added, now);
  if (added.length > 0) parts.requests.latest?.turn.seeLimits(count.limits);
  else current?.seeUnpaidLimits(count.limits);
}

export function foldEmptyCount(
  { readings, requests, turns }: Parts,
  { limits }: Body<"empty-count">,
  now: Moment,
): void {
  readings.seeLimits(limits, NO_REQUESTS, now);
  requests.repeated(null, turns.current, now);
  turns.current?.seeUnpaidLimits(limits);
}

export function foldUsageRecord(parts: Parts, record: Body<"usage-record">, now: Moment): void {
  const { marks, requests, turns, counter, compactions } = parts;
  if (!marks.isNewRecord(record, now)) return;
  // A Codex that writes these records writes one before each `token_count` that is a request.
  disownRepeat(parts);
  const usage = soundUsage(record.usage);
  if (requests.matchRecord(record, usage)) return;
  const response = requests.payByRecord(record, usage, turns.withId(record.turnId) ?? turns.currentAt(now), now);
  counter.record(response.request, record.usage);
  // A remote compaction is the only request of which the file holds no output.
  if (!response.hasOutput) compactions.attempt(response).method = "remote";
}

/** Takes back the first request, if it was suspected of being the parent's last `token_count`, repeated. */
export function disownRepeat({ marks, counter }: Parts): void {
  const total = marks.confirmRepeat();
  total?.response?.refund();
  if (total) counter.disown(total);
}

/** Gives the requests that the `token_count` adds to the running total: any that had none of their own, then its own. */
function foldOwnCount(parts: Parts, count: Body<"count">, now: Moment): readonly Request[] {
  const gain = parts.counter.gainBefore(count);
  const uncounted = parts.uncounted.claim(gain, now);
  if (gain && uncounted) parts.counter.takeGain(gain, uncounted, now);
  const own = foldVerdict(parts, count, now);
  return uncounted ? [uncounted.request, ...own] : own;
}

function foldVerdict(parts: Parts, count: Body<"count">, now: Moment): readonly Request[] {
  const { turns, requests, compactions, writers } = parts;
  const verdict = parts.counter.count(count, now, requests.awaitsUsage);
  const size = parts.lines.contextSize(count, now.source);
  switch (verdict.is) {
    case "request": {
      const response = requests.payByCount(verdict.usage, turns.currentAt(now), now);
      parts.counter.paidTo(response);
      if (verdict.mayRepeatParent) parts.marks.suspectRepeat(verdict.total);
      requests.seeContext(size.tokens);
      response.turn.seeContext(size);
      return [response.request];
    }
    case "recorded":
      for (const request of verdict.requests) compactions.withdraw(request, turns.currentAt(now));
      requests.seeContext(size.tokens);
      turns.latest?.seeContext(size);
      return verdict.requests;
    case "repeat":
      writers.seeRepeat(verdict.total);
      requests.repeated(size.tokens, turns.current, now);
      return NO_REQUESTS;
    case "empty":
      requests.repeated(null, turns.current, now);
      return NO_REQUESTS;
    case "estimate":
      // Until the next request is paid for, the line that Codex repeats is its estimate.
      if (verdict.isRepeated) requests.repeated(size.tokens, turns.current, now);
      if (compactions.isInstalling && requests.latest) writers.seeCompaction(requests.latest, verdict.total);
      compactions.estimate(size.tokens, now);
      requests.seeContext(size.tokens);
      turns.latest?.seeEstimate(size);
      return NO_REQUESTS;
    case "overflow":
      // The provider refused the request, so none is in flight.
      requests.clock.stopAsking();
      turns.current?.seeError({ name: "context_window_exceeded", compaction: null }, now);
      turns.latest?.seeContext(size);
      return NO_REQUESTS;
  }
}
