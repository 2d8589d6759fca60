import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type { DaemonAddress } from "../../codex/daemon/address.ts";
import type { ObserverEvent } from "../../model/capture.ts";
import { WORKER_LIMITS } from "../../support/workers.ts";

export interface ObserverSetup {
  daemon: DaemonAddress;
  stateFolder: string;
}

export type Command = { to: "attach" | "detach" } | { to: "checkpoint"; threadIds: readonly string[] };
export type Reply = ObserverEvent | { is: "done"; id: number };

/**
 * Runs the observer in a thread of its own. It must unsubscribe the moment a turn ends, and the main thread can stand
 * still for long: while it reads a large rollout, or while `less` or Ctrl-S holds up what it prints.
 */
export class ObserverThread {
  private readonly worker: Worker;
  private readonly waiting = new Map<number, () => void>();
  private lastId = 0;
  private ended = false;

  constructor(setup: ObserverSetup, onEvent: (event: ObserverEvent) => void) {
    this.worker = new Worker(createRequire(import.meta.url).resolve("#observer"), {
      workerData: setup,
      resourceLimits: WORKER_LIMITS,
    })
      .on("message", (reply: Reply) => (reply.is === "done" ? this.waiting.get(reply.id)?.() : onEvent(reply)))
      .on("error", ({ message }) => onEvent({ is: "problem", message: `notices are no longer captured: ${message}` }))
      .on("exit", () => {
        this.ended = true;
        for (const resolve of this.waiting.values()) resolve();
      });
  }

  async tell(command: Command): Promise<void> {
    if (this.ended) return;
    const id = ++this.lastId;
    await new Promise<void>((resolve) => {
      this.waiting.set(id, resolve);
      this.worker.postMessage({ id, command });
    });
    this.waiting.delete(id);
  }

  async close(): Promise<void> {
    await this.tell({ to: "detach" });
    await this.worker.terminate();
  }
}
