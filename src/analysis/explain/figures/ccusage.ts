import type { CountLine } from "../../../model/counter.ts";
import type { FindingCode } from "../../../model/findings.ts";
import type { Thread } from "../../../model/thread.ts";
import { hasParts } from "../../../model/usage.ts";
import { groupBy } from "../../../support/collections.ts";
import type { StepCode } from "../codes.ts";
import { causesIn, type LineSum, linesOf, repeatsOf } from "./lines.ts";

/** Which `token_count` lines ccusage 20.0.24 skips. docs/ccusage.md has the rules, and how they were found. */

type Skipped = Map<CountLine, StepCode>;
type LineTest = (line: CountLine) => boolean;

/** Codex writes a copy of a parent's history all at once, so ccusage takes lines this close together for one. */
const BURST_MS = 1000;

const COMPRESSED = /\.(zst|gz)$/;

/** We recover whole records from such lines. A parser that takes a line at a time cannot. */
const UNPARSABLE: FindingCode[] = ["torn-line", "joined-records", "nul-bytes"];

function follows(before: CountLine | undefined, line: CountLine | undefined): boolean {
  const gap = (line?.at ?? Number.NaN) - (before?.at ?? Number.NaN);
  return gap >= 0 && gap <= BURST_MS;
}

const leading = (lines: readonly CountLine[], test: (line: CountLine, index: number) => boolean): CountLine[] => {
  const end = lines.findIndex((line, index) => !test(line, index));
  return lines.slice(0, end === -1 ? lines.length : end);
};

/**
 * The lines at the start of a fork's or subagent's file that ccusage takes for its parent's. It compares them with the
 * parent's file from that file's first request on. Where that finds nothing, it goes by their timestamps.
 */
function takenForCopy(lines: readonly CountLine[], usable: readonly CountLine[], isKnownCopy: LineTest): CountLine[] {
  const [first] = usable;
  if (first && isKnownCopy(first) && first.total.total === first.last.total) return leading(usable, isKnownCopy);
  if (!follows(lines[0], lines[1])) return [];
  return leading(usable, (line, index) => follows(usable[index - 1] ?? lines[0], line));
}

function skipInFile(skipped: Skipped, thread: Thread, all: readonly CountLine[], file: string, hasParent: boolean) {
  const skip = (lines: readonly CountLine[], code: StepCode) => {
    for (const line of lines) if (!skipped.has(line)) skipped.set(line, code);
  };
  const kept = () => all.filter((line) => !skipped.has(line));
  const damaged = new Set(
    thread.findings.flatMap(({ code, source }) =>
      UNPARSABLE.includes(code) && source.file === file ? source.line : [],
    ),
  );
  if (COMPRESSED.test(file)) skip(all, "compressed-file");
  skip(
    all.filter(({ source }) => damaged.has(source.line)),
    "damaged-line",
  );
  const lines = kept();
  skip(repeatsOf(lines, "total"), "taken-for-repeat");
  skip(
    lines.filter(({ last }) => !hasParts(last)),
    "stale-last",
  );
  if (thread.parentId === null || (thread.relation !== "fork" && thread.relation !== "subagent")) return;
  const causes = causesIn(thread);
  const isKnownCopy: LineTest = ({ source }) => hasParent && causes.get(source) === "inherited";
  skip(takenForCopy(lines, kept(), isKnownCopy), "taken-for-copy");
}

/** Lines with the same timestamp and usage count once, whichever files they stand in. A thread's own line is kept. */
function skipDuplicates(skipped: Skipped, threads: readonly Thread[]): void {
  const kept = threads.flatMap((thread) => linesOf(thread).filter((line) => !skipped.has(line)));
  for (const atOnce of groupBy(kept, ({ at }) => at).values()) {
    if (atOnce.length === 1) continue;
    for (const alike of groupBy(atOnce, ({ last }) => Object.values(last).join()).values()) {
      const [, ...others] = alike.sort((a, b) => b.requests.length - a.requests.length);
      for (const line of others) skipped.set(line, "taken-for-repeat");
    }
  }
}

/** `known` has every thread that was read, by id. A parent that is not among them is taken to be in the Codex home. */
export function ccusageSum(threads: readonly Thread[], known: ReadonlyMap<string | null, Thread>): LineSum {
  const skipped: Skipped = new Map();
  for (const thread of threads) {
    const hasParent =
      !thread.findings.some(({ code }) => code === "parent-not-found") &&
      !COMPRESSED.test(known.get(thread.parentId)?.source.file ?? "");
    for (const [file, lines] of groupBy(linesOf(thread), ({ source }) => source.file))
      skipInFile(skipped, thread, lines, file, hasParent);
  }
  skipDuplicates(skipped, threads);
  return { name: "ccusage", threads, skipped };
}
