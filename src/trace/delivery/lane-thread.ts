import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { WORKER_LIMITS } from "../../support/workers.ts";
import type { PlannedSpan } from "../span.ts";
import type { Answer } from "./answer.ts";
import type { Destination } from "./destination.ts";
import type { Certificates, Route } from "./route.ts";

/** What the thread is started with. A URL cannot be passed to a thread, so each is given as text. */
export interface LaneSetup {
  destination: Omit<Destination, "url"> & { url: string };
  proxy: string | null;
  certificates: Certificates;
  resource: Readonly<Record<string, string>>;
}

export type LaneOrder =
  { is: "send"; lane: number; spans: PlannedSpan[]; timeoutMs: number } | { is: "abort"; lane: number };

export type LaneReport = { is: "ready" } | { is: "answer"; lane: number; answer: Answer };

const YOUNG_GENERATION_MB = 24;

/** Lanes on a second thread (lane-worker.ts), which encodes and sends while the main one reads the next session. */
export class LaneThread {
  /** False while the thread starts, and once it has ended. */
  isReady = false;
  private readonly worker: Worker;
  private readonly waiting = new Map<number, (answer: Answer) => void>();

  constructor(destination: Destination, { proxy, certificates }: Route, resource: LaneSetup["resource"]) {
    const setup: LaneSetup = {
      destination: { ...destination, url: destination.url.href },
      proxy: proxy?.href ?? null,
      certificates,
      resource,
    };
    this.worker = new Worker(createRequire(import.meta.url).resolve("#lanes"), {
      workerData: setup,
      execArgv: [],
      resourceLimits: { ...WORKER_LIMITS, maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
    });
    this.worker.on("message", (report: LaneReport) => {
      if (report.is === "ready") this.isReady = true;
      else this.waiting.get(report.lane)?.(report.answer);
    });
    // If the thread fails, its batches count as unanswered, and the sender tries them again without it.
    this.worker.on("error", () => {});
    this.worker.on("exit", () => {
      this.isReady = false;
      for (const resolve of this.waiting.values()) resolve({ is: "silence", lastReply: null });
    });
  }

  /** Does what `Lane.send` does, on the lane with this number. */
  async send(lane: number, spans: PlannedSpan[], timeoutMs: number, signal: AbortSignal): Promise<Answer> {
    const abort = () => this.order({ is: "abort", lane });
    signal.addEventListener("abort", abort);
    this.order({ is: "send", lane, spans, timeoutMs });
    const answer = await new Promise<Answer>((resolve) => this.waiting.set(lane, resolve));
    this.waiting.delete(lane);
    signal.removeEventListener("abort", abort);
    return answer;
  }

  close(): void {
    void this.worker.terminate();
  }

  private order(order: LaneOrder): void {
    this.worker.postMessage(order);
  }
}
