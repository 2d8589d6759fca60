import { availableParallelism } from "node:os";
import type { Worker } from "node:worker_threads";
import type { Catalog, Headers, Listed } from "../../codex/files/catalog.ts";
import { isCompressed } from "../../codex/files/home.ts";
import { sum } from "../../model/usage.ts";
import { largest } from "../../support/collections.ts";
import { WORKER_LIMITS } from "../../support/workers.ts";
import { bytesOf } from "../family.ts";
import type { Progress } from "../threads.ts";
import { type Digested, digestInTurn } from "./digests.ts";
import { bytesRead, type Job, jobOf, type Results, work } from "./jobs.ts";

/** A worker takes about as long to start as this much takes to read. */
const BYTES_FOR_A_WORKER = 48 * 1024 * 1024;

/** Each file takes about as long as this many more bytes. */
const BYTES_FOR_A_FILE = 64 * 1024;

/** Each costs some 40 MB, and past this many the disk is the limit. */
const MOST_WORKERS = 3;

/** What a worker allocates is short-lived, so a small young generation saves memory and costs no time. */
const YOUNG_GENERATION_MB = 8;

/** A message to a worker: a job, and the headers that the main thread has read. */
export interface Order {
  job: Job;
  headers: Headers;
}

const weightOf = (catalog: Catalog, path: string): number =>
  BYTES_FOR_A_FILE + (catalog.statOf(path)?.size ?? 0) * (isCompressed(path) ? 12 : 1);

function workersFor(catalog: Catalog, paths: readonly string[]): number {
  const weigh = (path: string) => weightOf(catalog, path);
  const weight = sum(paths, weigh);
  const spareProcessors = availableParallelism() - 1;
  return Math.min(MOST_WORKERS, spareProcessors, Math.floor((weight - largest(paths, weigh)) / BYTES_FOR_A_WORKER));
}

/** The main thread, and as many worker threads as pay for the files that are to be read. */
export class Crew {
  private readonly workers: Worker[];

  constructor(
    private readonly catalog: Catalog,
    paths: readonly string[],
  ) {
    const options = {
      workerData: catalog.paths,
      resourceLimits: { ...WORKER_LIMITS, maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
    };
    this.workers = Array.from({ length: workersFor(catalog, paths) }, () => {
      const { Worker } = process.getBuiltinModule("node:worker_threads");
      return new Worker(new URL("./worker.cjs", import.meta.url), options);
    });
  }

  /** Reads the headers of some files, so that the catalog need not. */
  async readHeaders(paths: readonly string[]): Promise<void> {
    for (const [path, header] of await this.share(jobOf("headers", paths)))
      if (header !== undefined) this.catalog.known.set(path, header);
  }

  /** Digests the families of some root threads. Workers take the largest first, so that all finish at about the same time. */
  digest(roots: readonly Listed[], progress?: Progress): Promise<Map<string, Digested>> {
    const { catalog } = this;
    const filesOf = (root: Listed) => [root, ...catalog.childrenOf(root.threadId)];
    progress?.expect(bytesOf(catalog, roots.flatMap(filesOf)));
    if (this.workers.length === 0) return digestInTurn(catalog, roots, progress);
    const families = roots.map((root) => ({
      id: root.threadId,
      weight: sum(filesOf(root), ({ path }) => weightOf(catalog, path)),
    }));
    const ids = families.sort((a, b) => b.weight - a.weight).map(({ id }) => id);
    const job = jobOf("families", ids);
    let reported = 0;
    return this.share(job, () => {
      const read = bytesRead(job);
      progress?.advance(read - reported);
      reported = read;
    });
  }

  dismiss(): void {
    for (const worker of this.workers) void worker.terminate();
  }

  /** Ends as soon as every item has its result, without waiting for a worker that is still starting. */
  private share<Kind extends keyof Results>(job: Job<Kind>, onRead?: () => void): Promise<Map<string, Results[Kind]>> {
    const results = new Map<string, Results[Kind]>();
    return new Promise((resolve, reject) => {
      function add(some: Map<string, Results[Kind]>): void {
        for (const [item, result] of some) results.set(item, result);
        if (results.size === job.items.length) resolve(results);
      }
      for (const worker of this.workers) {
        worker.removeAllListeners("message").on("message", add).on("error", reject);
        worker.postMessage({ job, headers: this.catalog.headers } satisfies Order);
      }
      work(job, this.catalog, onRead).then(add, reject);
    });
  }
}
