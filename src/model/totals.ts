import type { Finding } from "./findings.ts";
import type { Request } from "./request.ts";
import type { Session } from "./session.ts";
import type { Interval } from "./source.ts";
import type { Thread } from "./thread.ts";
import type { Turn } from "./turn.ts";
import { NO_USAGE, plus, type Usage } from "./usage.ts";

export interface Totals {
  usage: Usage;
  recordedRequests: number;
  unrecordedRequests: number;
}

export const NO_TOTALS: Totals = { usage: NO_USAGE, recordedRequests: 0, unrecordedRequests: 0 };

/** The one place where requests are added up. */
export function totalsOf(requests: readonly Pick<Request, "usage">[]): Totals {
  let input = 0;
  let cachedInput = 0;
  let cacheWriteInput = 0;
  let output = 0;
  let reasoningOutput = 0;
  let recordedRequests = 0;
  for (const { usage } of requests) {
    if (!usage) continue;
    input += usage.input;
    cachedInput += usage.cachedInput;
    cacheWriteInput += usage.cacheWriteInput;
    output += usage.output;
    reasoningOutput += usage.reasoningOutput;
    recordedRequests++;
  }
  // `total` stands first, as in every sum: see `combine`.
  const usage = { total: input + output, input, cachedInput, cacheWriteInput, output, reasoningOutput };
  return { usage, recordedRequests, unrecordedRequests: requests.length - recordedRequests };
}

export function addTotals(a: Totals, b: Totals): Totals {
  return {
    usage: plus(a.usage, b.usage),
    recordedRequests: a.recordedRequests + b.recordedRequests,
    unrecordedRequests: a.unrecordedRequests + b.unrecordedRequests,
  };
}

export function requestsOf(turns: readonly Turn[]): Request[] {
  // `flatMap` takes ten times as long, which shows at 100,000 requests.
  const requests: Request[] = [];
  for (const turn of turns) for (const request of turn.requests) requests.push(request);
  return requests;
}

export const threadTotals = (thread: Thread): Totals => totalsOf(requestsOf(thread.turns));

export const treeTotals = (threads: readonly Thread[]): Totals =>
  threads.map(threadTotals).reduce(addTotals, NO_TOTALS);

export function durationMs({ startedAt, endedAt }: Omit<Interval, "timing">): number | null {
  return startedAt === null || endedAt === null ? null : endedAt - startedAt;
}

export function modelsOf(requests: readonly Request[]): string[] {
  const changes = requests.filter(({ settings }, index) => settings !== requests[index - 1]?.settings);
  return [...new Set(changes.flatMap(({ settings }) => settings.model ?? []))];
}

export function findingsOf(session: Session): Finding[] {
  return [...session.findings, ...session.threads.flatMap((thread) => thread.findings)];
}
