import { parentPort, workerData } from "node:worker_threads";
import { Catalog } from "../codex/files/catalog.ts";
import type { Order } from "./survey/crew.ts";
import { work } from "./survey/jobs.ts";

const catalog = new Catalog(workerData);

parentPort?.on("message", async ({ job, headers }: Order) => {
  for (const [path, header] of headers) {
    catalog.known.set(path, header);
    await catalog.entry(path);
  }
  const results = await work(job, catalog);
  if (results.size > 0) parentPort?.postMessage(results);
});
