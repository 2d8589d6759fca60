import { once } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { ThreadSummary } from "../analysis/sessions/summary.ts";
import { type Catalog, chooseFiles } from "../codex/files/catalog.ts";
import { sum } from "../model/usage.ts";
import { groupBy, maxBy } from "../support/collections.ts";
import { startingPoints } from "./families.ts";
import { bytesOf } from "./family.ts";
import { type Job, KIBIBYTES_READ, type Summaries, summariseGroups } from "./summaries.ts";
import type { Progress } from "./threads.ts";

/** A worker takes about as long to start as this much takes to read. */
const BYTES_FOR_A_WORKER = 48 * 1024 * 1024;

/** Each costs some 40 MB, and past this many the disk is the limit. */
const MOST_WORKERS = 3;

/** What a worker allocates is short-lived, so a small young generation saves memory and costs no time. */
const YOUNG_GENERATION_MB = 8;

async function runWorker(job: Job): Promise<Summaries> {
  const worker = new Worker(new URL("./worker.cjs", import.meta.url), {
    workerData: job,
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
  });
  const [summaries] = await once(worker, "message");
  return summaries;
}

const requestsIn = ({ slices }: ThreadSummary): number => sum(slices, ({ totals }) => totals.recordedRequests);

/** Sums up every thread in a catalog, on as many processors as pay. */
export async function survey(
  catalog: Catalog,
  settings: Pick<Job, "timeZone" | "prices">,
  progress?: Progress,
): Promise<Summaries> {
  const entries = await startingPoints(catalog);
  const sized = [...groupBy(entries, (entry) => entry.threadId).values()]
    .map((group) => chooseFiles(group))
    .map((files) => ({ files, bytes: bytesOf(files.paths) }))
    .sort((a, b) => b.bytes - a.bytes);
  const bytes = sum(sized, (group) => group.bytes);
  const job: Job = {
    ...settings,
    entries,
    groups: sized.map(({ files }) => files),
    counters: new Int32Array(new SharedArrayBuffer(8)),
  };
  const sharable = bytes - (sized[0]?.bytes ?? 0);
  const workers = Math.min(MOST_WORKERS, availableParallelism() - 1, Math.floor(sharable / BYTES_FOR_A_WORKER));

  if (workers === 0 && bytes > BYTES_FOR_A_WORKER) (await import("./tuning.ts")).tuneForLongRead();
  progress?.expect(bytes);
  let reported = 0;
  const report = () => {
    const read = Atomics.load(job.counters, KIBIBYTES_READ) * 1024;
    progress?.advance(read - reported);
    reported = read;
  };
  const parts = await Promise.all([
    ...Array.from({ length: workers }, () => runWorker(job)),
    summariseGroups(job, report),
  ]);

  // A thread can stand both in a file of its own and in a joined one.
  const copies = groupBy(
    parts.flatMap((part) => part.threads),
    (thread) => thread.id,
  );
  const threads = [...copies.values()]
    .map((group) => maxBy(group, requestsIn) ?? group[0])
    .sort((a, b) => (a.file < b.file ? -1 : 1));
  const findings = [
    ...catalog.findings,
    ...parts.flatMap((part) => part.findings),
    ...threads.flatMap((thread) => thread.findings),
  ];
  return { threads, findings };
}
