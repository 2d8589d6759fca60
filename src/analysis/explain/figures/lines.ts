import type { CounterCause, CountLine } from "../../../model/counter.ts";
import { inPeriod, type Period, requestInPeriod } from "../../../model/period.ts";
import type { Request } from "../../../model/request.ts";
import type { Source } from "../../../model/source.ts";
import type { Thread } from "../../../model/thread.ts";
import { requestsOf } from "../../../model/totals.ts";
import { sameUsage, sum } from "../../../model/usage.ts";
import { account, type Entry, type Figure } from "../account.ts";
import type { StepCode, WayName } from "../codes.ts";

/**
 * Most tools add up the `last_token_usage` of some of the `token_count` lines, each on the day of its timestamp. They
 * differ in which lines they skip.
 */
export interface LineSum {
  name: WayName;
  threads: readonly Thread<"counts">[];
  /** Each skipped line, with the step that says why, for the case that it was a real request. */
  skipped: ReadonlyMap<CountLine, StepCode>;
}

export const linesOf = ({ counts }: Thread<"counts">): readonly CountLine[] => counts;

const isAdded = ({ skipped }: LineSum, period: Period, line: CountLine, thread: Thread<"counts">): boolean =>
  inPeriod(period, line.at ?? thread.createdAt) && !skipped.has(line);

const tokensOf = ({ usage }: Request): number => usage?.total ?? 0;

/** Some providers leave the total at zero. */
const amountOf = ({ last }: CountLine): number => last.total || last.input + last.output;

export function lineValue(way: LineSum, period: Period): number {
  return sum(way.threads, (thread) =>
    sum(linesOf(thread), (line) => (isAdded(way, period, line, thread) ? amountOf(line) : 0)),
  );
}

/** Why a line's `last_token_usage` is not simply the usage of a request of the thread's own, by the line's source. */
export function causesIn({ counter, counts, inheritance }: Thread<"counts">): Map<Source, CounterCause | null> {
  const causes = new Map<Source, CounterCause | null>();
  // The step of a copied request stands at its `token_usage_record`, where it has one.
  for (const { source, requests } of inheritance ? counts : [])
    if (requests.length === 0) causes.set(source, "inherited");
  for (const { source, cause, inLast } of counter?.steps ?? []) if (inLast !== 0) causes.set(source, cause);
  return causes;
}

function* entriesOf(way: LineSum, period: Period, thread: Thread<"counts">): Generator<Entry> {
  const causes = causesIn(thread);
  const isRecorded = (request: Request) => requestInPeriod(period, request, thread);
  const withoutLine = new Set(requestsOf(thread.turns).filter(isRecorded));
  for (const line of linesOf(thread)) {
    const { source, requests } = line;
    const recorded = sum(requests, (request) => (withoutLine.delete(request) ? tokensOf(request) : 0));
    if (isAdded(way, period, line, thread)) {
      const own = sum(requests, tokensOf);
      if (own !== recorded) yield { code: "written-later", tokens: own - recorded, source };
      if (own !== amountOf(line)) yield { code: causes.get(source) ?? null, tokens: amountOf(line) - own, source };
    } else if (recorded > 0) {
      yield { code: way.skipped.get(line) ?? "written-later", tokens: -recorded, source };
    }
  }
  for (const request of withoutLine) {
    const { source, onlyInTotal } = request;
    yield { code: onlyInTotal ? "only-in-total" : "outside-counter", tokens: -tokensOf(request), source };
  }
}

/** `recorded` is the usage of the same threads in the period. */
export function lineFigure(way: LineSum, period: Period, recorded: number): Figure {
  const entries = way.threads.flatMap((thread) => [...entriesOf(way, period, thread)]);
  return account(way.name, lineValue(way, period), recorded, entries);
}

export const sumOfLast = (threads: readonly Thread<"counts">[]): LineSum => ({
  name: "sum-of-last",
  threads,
  skipped: new Map(),
});

/** The lines whose `total` or `last` usage is the same as on the line before them in their file. */
export function repeatsOf(lines: readonly CountLine[], field: "total" | "last"): CountLine[] {
  return lines.filter((line, index) => {
    const before = lines[index - 1];
    return before?.source.file === line.source.file && sameUsage(before[field], line[field]);
  });
}

function withoutRepeats(name: WayName, field: "total" | "last", threads: readonly Thread<"counts">[]): LineSum {
  const repeats = threads.flatMap((thread) => repeatsOf(linesOf(thread), field));
  return { name, threads, skipped: new Map(repeats.map((line) => [line, "taken-for-repeat"])) };
}

/** What a script does once its author has noticed that Codex writes a `token_count` twice. */
export const scriptSums = (threads: readonly Thread<"counts">[]): LineSum[] => [
  withoutRepeats("sum-of-new", "total", threads),
  withoutRepeats("sum-of-distinct", "last", threads),
];
