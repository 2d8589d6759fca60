import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type { DaemonAddress } from "../../codex/daemon/address.ts";
import type { ObserverEvent } from "../../model/capture.ts";

/**
 * V8 would set aside 512 MB of address space for the thread's compiled code, and ends the whole process if `ulimit -v`
 * forbids that. The observer compiles a few megabytes.
 */
const WORKER_LIMITS = { codeRangeSizeMb: 32 };

export interface ObserverSetup {
  daemon: DaemonAddress;
  stateFolder: string;
}

export type ObserverCommand = { to: "attach" | "detach" } | { to: "checkpoint"; threadIds: readonly string[] };
export type ObserverReply = ObserverEvent | { is: "done"; id: number };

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
      .on("message", (reply: ObserverReply) => (reply.is === "done" ? this.waiting.get(reply.id)?.() : onEvent(reply)))
      .on("error", ({ message }) => onEvent({ is: "problem", message: `notices are no longer captured: ${message}` }))
      .on("exit", () => {
        this.ended = true;
        for (const resolve of this.waiting.values()) resolve();
      });
  }

  async tell(command: ObserverCommand): Promise<void> {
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

/** A suspended process cannot unsubscribe, so Ctrl-Z disconnects first. Gives the function that undoes this. */
export function detachWhileSuspended(observer: ObserverThread): () => void {
  async function suspend(): Promise<void> {
    await observer.tell({ to: "detach" });
    process.kill(process.pid, "SIGSTOP");
  }
  const resume = () => observer.tell({ to: "attach" });
  process.on("SIGTSTP", suspend).on("SIGCONT", resume);
  return () => process.off("SIGTSTP", suspend).off("SIGCONT", resume);
}
