import { once } from "node:events";
import { availableParallelism } from "node:os";
import type { Catalog, Headers, Listed } from "../../codex/files/catalog.ts";
import { isCompressed } from "../../codex/files/home.ts";
import { sum } from "../../model/usage.ts";
import { bytesOf } from "../family.ts";
import type { Progress } from "../threads.ts";
import { type Digested, type Job, KIBIBYTES_READ, runJob } from "./digests.ts";

/** A worker takes about as long to start as this much takes to read. */
const BYTES_FOR_A_WORKER = 48 * 1024 * 1024;

/** A byte of an archive takes about as long as this many plain ones, and opening a file as long as reading this much. */
const ARCHIVE_WEIGHT = 12;
const BYTES_FOR_A_FILE = 64 * 1024;

/** Each costs some 40 MB, and past this many the disk is the limit. */
const MOST_WORKERS = 3;

/** What a worker allocates is short-lived, so a small young generation saves memory and costs no time. */
const YOUNG_GENERATION_MB = 8;

export interface WorkerData {
  job: Job;
  paths: readonly string[];
  headers: Headers;
}

async function runWorker(job: Job, { paths, headers }: Catalog): Promise<Map<string, Digested>> {
  const { Worker } = await import("node:worker_threads");
  const workerData: WorkerData = { job, paths, headers };
  const worker = new Worker(new URL("./worker.cjs", import.meta.url), {
    workerData,
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
  });
  const [digested] = await once(worker, "message");
  return digested;
}

/** Digests the families of some root threads, on as many processors as pay. */
export async function digestInParallel(
  catalog: Catalog,
  roots: readonly Listed[],
  progress?: Progress,
): Promise<Map<string, Digested>> {
  const weightOf = (file: Listed) =>
    BYTES_FOR_A_FILE + bytesOf(catalog, [file]) * (isCompressed(file.path) ? ARCHIVE_WEIGHT : 1);
  const families = roots
    .map((root) => [root, ...catalog.childrenOf(root.threadId)] as const)
    .map((files) => ({ id: files[0].threadId, bytes: bytesOf(catalog, files), weight: sum(files, weightOf) }))
    .sort((a, b) => b.weight - a.weight);
  const job: Job = { threadIds: families.map(({ id }) => id), counters: new Int32Array(new SharedArrayBuffer(8)) };
  const weight = sum(families, (family) => family.weight);
  const sharable = weight - (families[0]?.weight ?? 0);
  const workers = Math.min(MOST_WORKERS, availableParallelism() - 1, Math.floor(sharable / BYTES_FOR_A_WORKER));
  if (workers === 0 && weight > BYTES_FOR_A_WORKER) (await import("../tuning.ts")).tuneForLongRead();

  progress?.expect(sum(families, ({ bytes }) => bytes));
  let reported = 0;
  function report(): void {
    const read = Atomics.load(job.counters, KIBIBYTES_READ) * 1024;
    progress?.advance(read - reported);
    reported = read;
  }
  const parts = await Promise.all([
    ...Array.from({ length: workers }, () => runWorker(job, catalog)),
    runJob(job, catalog, report),
  ]);
  return new Map(parts.flatMap((part) => [...part]));
}
