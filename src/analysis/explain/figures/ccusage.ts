import type { CountLine } from "../../../model/counter.ts";
import type { FindingCode } from "../../../model/findings.ts";
import type { Thread } from "../../../model/thread.ts";
import { hasParts, sameUsage } from "../../../model/usage.ts";
import { entryOf, groupBy } from "../../../support/collections.ts";
import type { StepCode } from "../codes.ts";
import { causesIn, type LineSum, linesOf, repeatsOf } from "./lines.ts";

/** Which `token_count` lines ccusage 20.0.24 skips. docs/ccusage.md has the rules, and how they were found. */

type Skipped = Map<CountLine, StepCode>;
type LineTest = (line: CountLine, index: number) => boolean;

/** Codex writes a copy of a parent's history all at once, so ccusage takes lines this close together for one. */
const BURST_MS = 1000;

const COMPRESSED = /\.(zst|gz)$/;

/** We recover whole records from such lines. A parser that takes a line at a time cannot. */
const UNPARSABLE: FindingCode[] = ["torn-line", "joined-records", "nul-bytes"];

/** One file as ccusage reads it, before it looks for copies. */
interface FileLines {
  /** The `token_count` lines that it can parse. */
  parsed: CountLine[];
  /** Those of them that it takes for requests. */
  requests: CountLine[];
  skipped: Skipped;
}

function readFile(thread: Thread<"counts">, file: string, lines: readonly CountLine[]): FileLines {
  const skipped: Skipped = new Map();
  const damaged = new Set(
    thread.findings
      .filter(({ code, source }) => UNPARSABLE.includes(code) && source.file === file)
      .map(({ source }) => source.line),
  );
  for (const line of lines) {
    if (COMPRESSED.test(file)) skipped.set(line, "compressed-file");
    else if (damaged.has(line.source.line)) skipped.set(line, "damaged-line");
  }
  const parsed = lines.filter((line) => !skipped.has(line));
  for (const line of parsed) if (!hasParts(line.last)) skipped.set(line, "stale-last");
  for (const line of repeatsOf(parsed, "total")) skipped.set(line, "taken-for-repeat");
  return { parsed, requests: parsed.filter((line) => !skipped.has(line)), skipped };
}

function leading(lines: readonly CountLine[], test: LineTest): CountLine[] {
  const end = lines.findIndex((line, index) => !test(line, index));
  return lines.slice(0, end === -1 ? lines.length : end);
}

function follows(before: CountLine | undefined, line: CountLine | undefined): boolean {
  const gap = (line?.at ?? Number.NaN) - (before?.at ?? Number.NaN);
  return gap >= 0 && gap <= BURST_MS;
}

const openingBurst = ({ parsed, requests }: FileLines): CountLine[] =>
  follows(parsed[0], parsed[1])
    ? leading(requests, (line, index) => follows(requests[index - 1] ?? parsed[0], line))
    : [];

/** It takes the parent from a file's first line, so a thread whose file was appended to another's has none. */
const namesParent = ({ parentId, relation, source }: Thread<"counts">): boolean =>
  parentId !== null && source.line === 1 && (relation === "fork" || relation === "subagent");

/** Lines with the same timestamp and usage count once, whichever files they stand in. A thread's own line is kept. */
function duplicates(lines: readonly CountLine[]): CountLine[] {
  return [...groupBy(lines, ({ at }) => at).values()]
    .filter((atOnce) => atOnce.length > 1)
    .flatMap((atOnce) => [...groupBy(atOnce, ({ last }) => Object.values(last).join()).values()])
    .flatMap((alike) => alike.sort((a, b) => b.requests.length - a.requests.length).slice(1));
}

/** Counts as ccusage does, in a Codex home that holds some threads. */
export class Ccusage {
  private readonly threads: ReadonlyMap<string | null, Thread<"counts">>;
  private readonly files = new Map<Thread<"counts">, FileLines[]>();

  constructor(threads: readonly Thread<"counts">[]) {
    this.threads = new Map(threads.map((thread) => [thread.id, thread]));
  }

  sum(threads: readonly Thread<"counts">[]): LineSum {
    const skipped: Skipped = new Map();
    for (const thread of threads) {
      for (const file of this.filesOf(thread)) {
        for (const [line, code] of file.skipped) skipped.set(line, code);
        for (const line of this.takenForCopy(thread, file)) skipped.set(line, "taken-for-copy");
      }
    }
    const kept = threads.flatMap((thread) => linesOf(thread).filter((line) => !skipped.has(line)));
    for (const line of duplicates(kept)) skipped.set(line, "taken-for-repeat");
    return { name: "ccusage", threads, skipped };
  }

  private filesOf(thread: Thread<"counts">): FileLines[] {
    return entryOf(this.files, thread, () =>
      [...groupBy(linesOf(thread), ({ source }) => source.file)].map(([file, lines]) => readFile(thread, file, lines)),
    );
  }

  /** The first requests that equal the parent's first ones. If there are none, those that were written in a burst. */
  private takenForCopy(thread: Thread<"counts">, file: FileLines): CountLine[] {
    if (!namesParent(thread)) return [];
    const matched = leading(file.requests, this.equalsParents(thread, file));
    return matched.length > 0 ? matched : openingBurst(file);
  }

  private equalsParents(thread: Thread<"counts">, { requests: [first] }: FileLines): LineTest {
    const parent = this.threads.get(thread.parentId);
    if (parent) {
      const parents = this.filesOf(parent)[0]?.requests ?? [];
      return (line, index) => {
        const same = parents[index];
        return same !== undefined && (same.at ?? 0) <= (thread.createdAt ?? 0) && sameUsage(same.last, line.last);
      };
    }
    // The parent was not read. If its file exists, it begins as any copy of it does whose running total starts at zero.
    const exists = !thread.findings.some(({ code }) => code === "parent-not-found");
    const causes = causesIn(thread);
    return ({ source }) => exists && first?.total.total === first?.last.total && causes.get(source) === "inherited";
  }
}
