// The entry of a LaneThread.
import { parentPort, workerData } from "node:worker_threads";
import { entryOf } from "../../support/collections.ts";
import { Lane } from "./lane.ts";
import type { LaneOrder, LaneReport, LaneSetup } from "./lane-thread.ts";
import { SpanRecorder } from "./recorder.ts";
import { routeThrough } from "./route.ts";

const report = (message: LaneReport) => parentPort?.postMessage(message);

async function serve(setup: LaneSetup): Promise<void> {
  const destination = { ...setup.destination, url: new URL(setup.destination.url) };
  const route = await routeThrough(
    destination.url,
    setup.proxy === null ? null : new URL(setup.proxy),
    setup.certificates,
  );
  const recorder = new SpanRecorder(setup.resource);
  const lanes = new Map<number, Lane>();
  const tries = new Map<number, AbortController>();

  parentPort?.on("message", async (order: LaneOrder) => {
    if (order.is === "abort") return tries.get(order.lane)?.abort();
    const lane = entryOf(lanes, order.lane, () => new Lane(destination, route, recorder));
    const ended = new AbortController();
    tries.set(order.lane, ended);
    const answer = lane.send(order.spans, order.timeoutMs, ended.signal);
    // They are encoded by now, and a retry brings its own copy. Held until the answer, they would triple the collector's work.
    order.spans.length = 0;
    report({ is: "answer", lane: order.lane, answer: await answer });
  });
  report({ is: "ready" });
}

void serve(workerData);
