import { parentPort, workerData } from "node:worker_threads";
import { Observer } from "./observer.ts";
import { CaptureStore } from "./store.ts";
import type { ObserverCommand, ObserverReply, ObserverSetup } from "./thread.ts";

const { daemon, stateFolder }: ObserverSetup = workerData;
const reply = (message: ObserverReply) => parentPort?.postMessage(message);
const store = new CaptureStore(stateFolder, (reason) =>
  reply({ is: "problem", message: `cannot keep a capture: ${reason}` }),
);
const observer = new Observer(daemon, store, reply);
let attachment: { stop: AbortController; ended: Promise<void> } | null = null;

async function obey(command: ObserverCommand): Promise<void> {
  if (command.to === "checkpoint") {
    await observer.checkpoint(command.threadIds);
  } else if (command.to === "attach") {
    const stop = new AbortController();
    attachment ??= { stop, ended: observer.run(stop.signal) };
  } else {
    const last = attachment;
    attachment = null;
    last?.stop.abort();
    await last?.ended;
  }
}

parentPort?.on("message", ({ id, command }: { id: number; command: ObserverCommand }) =>
  obey(command).then(() => reply({ is: "done", id })),
);
