// Runs a task over many families on all processors, and gives the outcomes in order. The main thread works too, and does
// again whatever a worker did not finish, so a worker that cannot start, fails or dies costs only time.
import { on } from "node:events";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import type { MessagePort, Worker } from "node:worker_threads";
import { Catalog, type Headers, type Listed } from "../codex/catalog.ts";
import { isAddressSpaceShort } from "../files/wasm.ts";
import { type Need, readsCalls } from "../model/needs.ts";
import { sum } from "../model/usage.ts";
import { largest } from "../support/collections.ts";
import type { Progress } from "./read/thread.ts";
import { type Job, type Outcome, type Task, TaskRunner } from "./task.ts";

/** Work is measured in the bytes of a plain file that would take as long to count. */
const MB = 2 ** 20;
const BYTES_FOR_A_FILE = 64 * 1024;

/** A worker takes about as long to start as this much takes to count. Reading the calls takes four times as long. */
const WORK_FOR_A_WORKER = 48 * MB;
const CALLS_WEIGHT = 4;

/** Each takes some 50 MB, and past this many the main thread cannot keep up with their results. */
const MOST_WORKERS = 7;

/** Small families travel together, since a message costs as much as one of them. */
const WORK_IN_A_BATCH = 2 * MB;

/** A worker has its next batches at hand while the main thread is busy. */
const BATCHES_FOR_A_WORKER = 4;

/** Results wait in memory for their turn, so work goes no further ahead than this. */
const MOST_BATCHES_AHEAD = 32;

/** What a worker allocates is short-lived, so a small young generation saves memory and costs no time. */
const YOUNG_GENERATION_MB = 16;

/** What a worker is started with. */
interface WorkerSetup {
  taskName: string;
  job: Job;
  paths: readonly string[];
  headers: Headers;
}

interface Batch<Result> {
  threadIds: string[];
  bytes: number;
  work: number;
  isTaken: boolean;
  outcomes: Outcome<Result>[] | null;
}

function batchesOf<Result>(catalog: Catalog, starts: readonly Listed[]): Batch<Result>[] {
  const batches: Batch<Result>[] = [];
  for (const start of starts) {
    let batch = batches.at(-1);
    if (!batch || batch.work >= WORK_IN_A_BATCH) {
      batch = { threadIds: [], bytes: 0, work: 0, isTaken: false, outcomes: null };
      batches.push(batch);
    }
    batch.threadIds.push(start.threadId);
    for (const { path } of [start, ...catalog.childrenOf(start.threadId)]) {
      batch.bytes += catalog.statOf(path)?.size ?? 0;
      batch.work += BYTES_FOR_A_FILE + catalog.unpackedBytesOf(path);
    }
  }
  return batches;
}

async function runBatch<Result>(runner: TaskRunner<unknown, Result>, threadIds: readonly string[]) {
  const outcomes: Outcome<Result>[] = [];
  for (const id of threadIds) outcomes.push(await runner.run(id));
  return outcomes;
}

export class Pool<Result> {
  private readonly runner: TaskRunner<unknown, Result>;
  private readonly batches: Batch<Result>[];
  /** The first batch that has not been given yet. */
  private next = 0;
  private readonly workers: Worker[] = [];
  /** The workers that are ready and alive, each with its batches in the order in which it answers. */
  private readonly queues = new Map<Worker, Batch<Result>[]>();
  private wake = () => {};

  constructor(
    private readonly catalog: Catalog,
    starts: readonly Listed[],
    private readonly task: Task<Need, unknown, Result>,
    private readonly job: Job,
    private readonly progress?: Progress,
  ) {
    this.runner = new TaskRunner(catalog, task, job, progress);
    this.batches = batchesOf(catalog, starts);
  }

  /** One for each start, in their order. */
  async *outcomes(): AsyncGenerator<Outcome<Result>, void> {
    const { batches } = this;
    this.progress?.expect(sum(batches, ({ bytes }) => bytes));
    try {
      this.startWorkers();
      for (const batch of batches) {
        // Alone, the main thread keeps no more than one family in memory.
        if (this.workers.length === 0) for (const id of batch.threadIds) yield await this.runner.run(id);
        else yield* await this.finish(batch);
        this.next++;
      }
    } finally {
      for (const worker of this.workers) void worker.terminate();
    }
  }

  private async finish(batch: Batch<Result>): Promise<Outcome<Result>[]> {
    while (!batch.outcomes) {
      const own = this.take();
      this.handOut();
      if (own) own.outcomes = await runBatch(this.runner, own.threadIds);
      else await this.news();
    }
    this.handOut();
    return batch.outcomes.splice(0);
  }

  /** Waits until a worker has answered or died. */
  private news(): Promise<void> {
    return new Promise((resolve) => {
      this.wake = resolve;
    });
  }

  private take(): Batch<Result> | undefined {
    const batch = this.batches.slice(this.next, this.next + MOST_BATCHES_AHEAD).find(({ isTaken }) => !isTaken);
    if (batch) batch.isTaken = true;
    return batch;
  }

  private handOut(): void {
    for (const [worker, queue] of this.queues) {
      while (sum(queue, ({ work }) => work) < BATCHES_FOR_A_WORKER * WORK_IN_A_BATCH) {
        const batch = this.take();
        if (!batch) return;
        queue.push(batch);
        worker.postMessage(batch.threadIds);
      }
    }
  }

  private startWorkers(): void {
    const { batches, task, job, catalog } = this;
    if (task.name === null || isAddressSpaceShort()) return;
    const shareable = sum(batches, ({ work }) => work) - largest(batches, ({ work }) => work);
    const thatPay = Math.floor((shareable * (readsCalls(task.needs) ? CALLS_WEIGHT : 1)) / WORK_FOR_A_WORKER);
    const workerData: WorkerSetup = { taskName: task.name, job, paths: catalog.paths, headers: catalog.headers };
    try {
      for (let left = Math.min(MOST_WORKERS, availableParallelism() - 1, thatPay); left > 0; left--)
        this.startWorker(workerData);
    } catch {
      // The system has no more threads or file descriptors to give.
    }
  }

  private startWorker(workerData: WorkerSetup): void {
    const { Worker } = process.getBuiltinModule("node:worker_threads");
    const resourceLimits = { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB };
    const worker = new Worker(createRequire(import.meta.url).resolve("#worker"), { workerData, resourceLimits });
    const queue: Batch<Result>[] = [];
    this.workers.push(worker);
    worker.on("message", (outcomes: Outcome<Result>[]) => {
      this.queues.set(worker, queue);
      const batch = queue.shift();
      if (batch) batch.outcomes = outcomes;
      this.progress?.advance(batch?.bytes ?? 0);
      this.handOut();
      this.wake();
    });
    // If the fault is not the worker's own, the main thread meets it again, and reports it.
    worker.on("error", () => {});
    worker.on("exit", () => {
      this.queues.delete(worker);
      for (const batch of queue) batch.isTaken = false;
      this.wake();
    });
  }
}

/** What a worker does. Its first message is empty, and says that it is ready. */
export async function serve(port: MessagePort, setup: WorkerSetup, task: Task): Promise<void> {
  const catalog = new Catalog(setup.paths);
  for (const [path, header] of setup.headers) {
    catalog.known.set(path, header);
    await catalog.entry(path);
  }
  const runner = new TaskRunner(catalog, task, setup.job);
  port.postMessage([]);
  for await (const [threadIds] of on(port, "message")) port.postMessage(await runBatch(runner, threadIds));
}
