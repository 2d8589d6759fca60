import { createRequire } from "node:module";
import type { Worker } from "node:worker_threads";
import { InspectError } from "../../../support/errors.ts";
import { WORKER_LIMITS } from "../../../support/workers.ts";
import type { BatchSink } from "../fast/splitter.ts";
import type { Fault } from "../feed.ts";
import { COUNTERS, Receiver, RING_BYTES } from "./channel.ts";
import { FIRST_WANTED, IS_READY, type Orders } from "./errands.ts";

/** A file, and about how long reading and scanning it takes. */
export interface Errand {
  file: string;
  ms: number;
}

/** What the scout allocates is little and short-lived. */
const YOUNG_GENERATION_MB = 2;

const sharedNumbers = (length: number) => new Int32Array(new SharedArrayBuffer(4 * length));

/**
 * A second thread that reads, unpacks and scans files ahead of the main one, which is left with decoding and counting.
 * It is told the files in the order in which they will probably be wanted. One that is wanted out of turn is read
 * as if there were no scout, so a wrong guess costs only time.
 */
export class Scout {
  private readonly worker: Worker;
  private readonly receiver: Receiver;
  private readonly status = sharedNumbers(2);
  private readonly errands: Map<string, { number: number; ms: number }>;
  /** The number of the file whose packets come next. */
  private arriving = 0;
  private firstWanted = 0;

  /** `onReady` is called once, when the thread is found to have started. */
  constructor(
    errands: readonly Errand[],
    private onReady: (() => void) | null = null,
  ) {
    const { MessageChannel, Worker } = process.getBuiltinModule("node:worker_threads");
    const { port1, port2 } = new MessageChannel();
    const shared = { ring: new SharedArrayBuffer(RING_BYTES), counters: sharedNumbers(COUNTERS) };
    const files = errands.map(({ file }) => file);
    this.errands = new Map(errands.map(({ file, ms }, number) => [file, { number, ms }]));
    this.receiver = new Receiver({ ...shared, port: port1 });
    this.worker = new Worker(createRequire(import.meta.url).resolve("#scout"), {
      workerData: { files, channel: { ...shared, port: port2 }, status: this.status } satisfies Orders,
      transferList: [port2],
      execArgv: [],
      resourceLimits: { ...WORKER_LIMITS, maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
    });
    // A scout that cannot start is never ready, and the files are read without it.
    this.worker.on("error", () => {}).unref();
  }

  /** True once its last file has been asked for. */
  get isDone(): boolean {
    return this.firstWanted >= this.errands.size;
  }

  /** Gives up the files before this one. True if the scout has this one, and `deliver` must be called next. */
  turnTo(file: string): boolean {
    const errand = this.errands.get(file);
    if (!errand || errand.number < this.firstWanted) return false;
    // A scout that is still starting is waited for no longer than it takes to do without it.
    const isReady = Atomics.wait(this.status, IS_READY, 0, Math.floor(errand.ms)) !== "timed-out";
    this.firstWanted = errand.number + 1;
    Atomics.store(this.status, FIRST_WANTED, isReady ? errand.number : this.firstWanted);
    if (!isReady) return false;
    this.onReady?.();
    this.onReady = null;
    while (this.arriving < errand.number) if ("ending" in this.receiver.receive()) this.arriving++;
    return true;
  }

  /** Gives the file's lines to the sink, and ends as `feedFile` would have. */
  deliver(sink: BatchSink, onBytes?: (bytes: number) => void): Fault {
    for (;;) {
      const packet = this.receiver.receive();
      onBytes?.(packet.bytesRead);
      if ("batch" in packet) {
        sink.take(packet.batch);
        continue;
      }
      this.arriving++;
      const { ending } = packet;
      if ("fault" in ending) return ending.fault;
      throw ending.expected ? new InspectError(ending.error) : new Error(ending.error);
    }
  }

  dismiss(): void {
    this.errands.clear();
    void this.worker.terminate();
  }
}
