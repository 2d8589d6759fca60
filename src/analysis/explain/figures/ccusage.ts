import type { FindingCode } from "../../../model/findings.ts";
import { hasParts, sameUsage } from "../../../model/usage.ts";
import { entryOf, groupBy } from "../../../support/collections.ts";
import type { StepCode, WayName } from "../codes.ts";
import type { CountedLine, CountedThread } from "../counted.ts";
import { type LineSum, repeatsOf, type UsageMeasure } from "./lines.ts";

// Which `token_count` lines ccusage 20.0.24 skips. The rules come from its documentation and from running it, and the
// benchmark's section `explain-ccusage` asks the real program again.

type Skipped = Map<CountedLine, StepCode>;
type LineTest = (line: CountedLine, index: number) => boolean;

/** Codex writes a copy of a parent's history all at once, so ccusage takes lines this close together for one. */
const BURST_MS = 1000;

const COMPRESSED = /\.(zst|gz)$/;

/** We recover whole records from such lines. A parser that takes a line at a time cannot. */
const UNPARSABLE: FindingCode[] = ["torn-line", "joined-records", "nul-bytes"];

/** One file as ccusage reads it, before it looks for copies. */
interface FileLines {
  /** The `token_count` lines that it can parse. */
  parsed: CountedLine[];
  /** Those of them that it takes for requests. */
  requests: CountedLine[];
  skipped: Skipped;
}

function readFile(thread: CountedThread, file: string, lines: readonly CountedLine[]): FileLines {
  const skipped: Skipped = new Map();
  const damaged = new Set(
    thread.findings
      .filter(({ code, source }) => UNPARSABLE.includes(code) && source.file === file)
      .map(({ source }) => source.line),
  );
  const isCompressed = COMPRESSED.test(file);
  for (const line of lines) {
    if (isCompressed) skipped.set(line, "compressed-file");
    else if (damaged.has(line.source.line)) skipped.set(line, "damaged-line");
  }
  const parsed = lines.filter((line) => !skipped.has(line));
  for (const line of parsed) if (!hasParts(line.last)) skipped.set(line, "stale-last");
  for (const line of repeatsOf(parsed, "total")) skipped.set(line, "taken-for-repeat");
  return { parsed, requests: parsed.filter((line) => !skipped.has(line)), skipped };
}

function leading(lines: readonly CountedLine[], test: LineTest): CountedLine[] {
  const end = lines.findIndex((line, index) => !test(line, index));
  return lines.slice(0, end === -1 ? lines.length : end);
}

function follows(before: CountedLine | undefined, line: CountedLine | undefined): boolean {
  const gap = (line?.at ?? Number.NaN) - (before?.at ?? Number.NaN);
  return gap >= 0 && gap <= BURST_MS;
}

const openingBurst = ({ parsed, requests }: FileLines): CountedLine[] =>
  follows(parsed[0], parsed[1])
    ? leading(requests, (line, index) => follows(requests[index - 1] ?? parsed[0], line))
    : [];

/** It takes the parent from a file's first line, so a thread whose file was appended to another's has none. */
const namesParent = ({ headerNamesParent, relation, source }: CountedThread): boolean =>
  headerNamesParent && source.line === 1 && (relation === "fork" || relation === "subagent");

/** The model that ccusage takes for a line before the file's first `turn_context`. */
const FALLBACK_MODEL = "gpt-5";

/** Of a line that was copied with a parent's history, the model is not known here. It is then that of its original. */
function byModel(alike: CountedLine[]): CountedLine[][] {
  if (alike.some(({ cause }) => cause === "inherited")) return [alike];
  return [...groupBy(alike, ({ settings }) => settings.model ?? FALLBACK_MODEL).values()];
}

/** Lines with the same timestamp, usage and model count once, whichever files they stand in. A thread's own is kept. */
function duplicates(lines: readonly CountedLine[]): CountedLine[] {
  const times = Float64Array.from(lines, ({ at }) => at ?? 0).sort();
  const shared = new Set(times.filter((time, index) => time === times[index - 1]));
  const atOnce = lines.filter(({ at }) => shared.has(at ?? 0));
  return [
    ...groupBy(
      atOnce,
      ({ at, last }) => `${at} ${last.input} ${last.cachedInput} ${last.output} ${last.reasoningOutput}`,
    ).values(),
  ]
    .flatMap(byModel)
    .flatMap((alike) => alike.sort((a, b) => b.requests.length - a.requests.length).slice(1));
}

/** Its columns beside the total. Its input leaves out both cached input and cache writes. */
const COLUMNS: [WayName, UsageMeasure][] = [
  ["ccusage-input", ({ input, cachedInput, cacheWriteInput }) => Math.max(0, input - cachedInput - cacheWriteInput)],
  ["ccusage-cache-read", ({ cachedInput }) => cachedInput],
  ["ccusage-cache-create", ({ cacheWriteInput }) => cacheWriteInput],
  ["ccusage-output", ({ output }) => output],
  ["ccusage-reasoning", ({ reasoningOutput }) => reasoningOutput],
];

export const ccusageColumns = (total: LineSum): LineSum[] =>
  COLUMNS.map(([name, measure]) => ({ ...total, name, measure }));

/** Counts as ccusage does, in a Codex home that holds some threads. */
export class Ccusage {
  private readonly threads: ReadonlyMap<string | null, CountedThread>;
  private readonly files = new Map<CountedThread, FileLines[]>();

  constructor(threads: readonly CountedThread[]) {
    this.threads = new Map(threads.map((thread) => [thread.id, thread]));
  }

  sum(threads: readonly CountedThread[]): LineSum {
    const skipped: Skipped = new Map();
    for (const thread of threads) {
      for (const file of this.filesOf(thread)) {
        for (const [line, code] of file.skipped) skipped.set(line, code);
        for (const line of this.takenForCopy(thread, file)) skipped.set(line, "taken-for-copy");
      }
    }
    const kept: CountedLine[] = [];
    for (const { lines } of threads) for (const line of lines) if (!skipped.has(line)) kept.push(line);
    for (const line of duplicates(kept)) skipped.set(line, "taken-for-repeat");
    return { name: "ccusage", threads, skipped };
  }

  private filesOf(thread: CountedThread): FileLines[] {
    return entryOf(this.files, thread, () =>
      [...groupBy(thread.lines, ({ source }) => source.file)].map(([file, lines]) => readFile(thread, file, lines)),
    );
  }

  /** The first requests that equal the parent's first ones. If there are none, those that were written in a burst. */
  private takenForCopy(thread: CountedThread, file: FileLines): CountedLine[] {
    if (!namesParent(thread)) return [];
    const matched = leading(file.requests, this.equalsParents(thread, file));
    return matched.length > 0 ? matched : openingBurst(file);
  }

  private equalsParents(thread: CountedThread, { requests: [first] }: FileLines): LineTest {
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
    return ({ cause }) => exists && first?.total.total === first?.last.total && cause === "inherited";
  }
}
