import { inPeriod, type Period } from "../../../model/period.ts";
import type { Settings } from "../../../model/request.ts";
import type { Time } from "../../../model/source.ts";
import { sameUsage, sum, type Usage } from "../../../model/usage.ts";
import { account, type Entry, type Figure } from "../account.ts";
import type { StepCode, WayName } from "../codes.ts";
import type { CountedLine, CountedRequest, CountedThread } from "../counted.ts";

/** What is added up of a request or a line: its tokens, one kind of them, or its price. */
export type UsageMeasure = (usage: Usage, settings: Settings, at: Time) => number;

/**
 * Most tools add up the `last_token_usage` of some of the `token_count` lines, each on the day of its timestamp. They
 * differ in which lines they skip.
 */
export interface LineSum {
  name: WayName;
  threads: readonly CountedThread[];
  /** Each skipped line, with the step that says why, for the case that it was a real request. */
  skipped: ReadonlyMap<CountedLine, StepCode>;
  /** Left out, the total is added up. */
  measure?: UsageMeasure;
}

/** Some providers leave the total at zero. */
const totalTokens: UsageMeasure = (usage) => usage.total || usage.input + usage.output;

export const isAdded = ({ skipped }: LineSum, period: Period, line: CountedLine, thread: CountedThread): boolean =>
  inPeriod(period, line.at ?? thread.createdAt) && !skipped.has(line);

export const measured = (measure: UsageMeasure, { usage, settings, at }: CountedRequest): number =>
  usage ? measure(usage, settings, at) : 0;

/** A line is measured at its request's time, so that the two have one price. */
export const measuredLine = (measure: UsageMeasure, { last, settings, requests, at }: CountedLine): number =>
  measure(last, settings, requests[0]?.at ?? at);

export function lineValue(way: LineSum, period: Period): number {
  const { threads, measure = totalTokens } = way;
  return sum(threads, (thread) =>
    sum(thread.lines, (line) => (isAdded(way, period, line, thread) ? measuredLine(measure, line) : 0)),
  );
}

/** What each line adds beyond the requests of the period, and the requests that no line adds. */
export function lineEntries(way: LineSum, period: Period): Entry[] {
  const { measure = totalTokens } = way;
  const entries: Entry[] = [];
  const amountOf = (request: CountedRequest) => measured(measure, request);
  for (const thread of way.threads) {
    const withoutLine = new Set(thread.requests.filter(({ at }) => inPeriod(period, at)));
    for (const line of thread.lines) {
      const { source, requests } = line;
      const recorded = sum(requests, (request) => (withoutLine.delete(request) ? amountOf(request) : 0));
      if (isAdded(way, period, line, thread)) {
        const [own, written] = [sum(requests, amountOf), measuredLine(measure, line)];
        if (own !== recorded) entries.push({ code: "written-later", tokens: own - recorded, source });
        if (own !== written) entries.push({ code: line.cause, tokens: written - own, source });
      } else if (recorded > 0) {
        entries.push({ code: way.skipped.get(line) ?? "written-later", tokens: -recorded, source });
      }
    }
    for (const request of withoutLine) {
      const { source, onlyInTotal } = request;
      entries.push({ code: onlyInTotal ? "only-in-total" : "outside-counter", tokens: -amountOf(request), source });
    }
  }
  return entries;
}

/** `recorded` is the total of the same threads in the period. */
export function lineFigure(way: LineSum, period: Period, recorded: number): Figure {
  const { measure, threads } = way;
  const entries = lineEntries(way, period);
  if (measure && threads[0]) {
    const part = sum(threads, ({ requests }) =>
      sum(requests, (one) => (inPeriod(period, one.at) ? measured(measure, one) : 0)),
    );
    entries.unshift({ code: "other-tokens", tokens: part - recorded, source: threads[0].source });
  }
  return account(way.name, lineValue(way, period), recorded, entries);
}

export const sumOfLast = (threads: readonly CountedThread[]): LineSum => ({
  name: "sum-of-last",
  threads,
  skipped: new Map(),
});

/** The lines whose `total` or `last` usage is the same as on the line before them in their file. */
export function repeatsOf(lines: readonly CountedLine[], field: "total" | "last"): CountedLine[] {
  return lines.filter((line, index) => {
    const before = lines[index - 1];
    return before?.source.file === line.source.file && sameUsage(before[field], line[field]);
  });
}

function withoutRepeats(name: WayName, field: "total" | "last", threads: readonly CountedThread[]): LineSum {
  const repeats = threads.flatMap((thread) => repeatsOf(thread.lines, field));
  return { name, threads, skipped: new Map(repeats.map((line) => [line, "taken-for-repeat"])) };
}

/** What a script does once its author has noticed that Codex writes a `token_count` twice. */
export const scriptSums = (threads: readonly CountedThread[]): LineSum[] => [
  withoutRepeats("sum-of-new", "total", threads),
  withoutRepeats("sum-of-distinct", "last", threads),
];
