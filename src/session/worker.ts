import { parentPort, workerData } from "node:worker_threads";
import { Catalog } from "../codex/files/catalog.ts";
import { runJob } from "./survey/digests.ts";
import type { WorkerData } from "./survey/parallel.ts";
import { tuneForLongRead } from "./tuning.ts";

async function work({ job, paths, headers }: WorkerData): Promise<void> {
  const catalog = new Catalog(paths);
  catalog.knownHeader = (path) => headers.get(path);
  for (const path of headers.keys()) await catalog.entry(path);
  parentPort?.postMessage(await runJob(job, catalog));
}

tuneForLongRead();
void work(workerData);
