// The entry of the scout's thread.
import { workerData } from "node:worker_threads";
import { runErrands } from "../codex/rollout/scout/errands.ts";

void runErrands(workerData);
