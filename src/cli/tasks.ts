// The entry of the pool's worker threads, and the tasks that they can load.
import { parentPort, workerData } from "node:worker_threads";
import { serve } from "../session/pool.ts";
import type { Task } from "../session/task.ts";

/** By their names. A new task needs a line here, or else it runs on the main thread alone. */
const TASKS: Record<string, () => Promise<Task>> = {
  outline: async () => (await import("../session/session.ts")).OUTLINE_TASK,
  context: async () => (await import("./context/task.ts")).CONTEXT_TASK,
  spans: async () => (await import("./export/plans.ts")).spansTask(false),
  pricedSpans: async () => (await import("./export/plans.ts")).spansTask(true),
  digest: async () => (await import("./sessions/digests.ts")).DIGEST_TASK,
  "turn-details": async () => (await import("./sessions/rollouts.ts")).TURN_DETAILS_TASK,
  explain: async () => (await import("./explain/tasks.ts")).PERIOD_TASK,
  bill: async () => (await import("./explain/tasks.ts")).BILL_TASK,
  savings: async () => (await import("./savings/task.ts")).SAVINGS_TASK,
};

const load = TASKS[workerData.taskName];
if (parentPort && load) void load().then((task) => parentPort && serve(parentPort, workerData, task));
