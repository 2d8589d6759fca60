// Runs inside new network and process namespaces: starts MLflow, exports to it, and writes down what it then holds.
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

execFileSync("ip", ["link", "set", "lo", "up"]);
if (Object.keys(os.networkInterfaces()).some((name) => name !== "lo")) throw new Error("the network is not isolated");

const { mlflow, inspect, scratch, steps } = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
const ADDRESS = "http://127.0.0.1:5000";
const env = {
  PATH: `${path.dirname(mlflow)}:${process.env.PATH}`,
  HOME: scratch,
  CODEX_HOME: path.join(scratch, "codex"),
  INSPECT_STATE_DIR: path.join(scratch, "state"),
  INSPECT_CACHE_DIR: path.join(scratch, "cache"),
  MLFLOW_DISABLE_TELEMETRY: "true",
  MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false",
  // Otherwise it fetches prices.
  MLFLOW_MODEL_CATALOG_URI: "",
};
const options = "server --host 127.0.0.1 --port 5000 --workers 1 --backend-store-uri sqlite:///mlflow.db".split(" ");
const server = spawn(mlflow, options, { env, cwd: scratch, stdio: ["ignore", "ignore", "inherit"] });

while (!(await fetch(`${ADDRESS}/health`).catch(() => null))?.ok) {
  if (server.exitCode !== null) throw new Error("MLflow did not start");
  await sleep(500);
}

async function storedTraces() {
  const locations = [{ type: "MLFLOW_EXPERIMENT", mlflow_experiment: { experiment_id: "0" } }];
  const response = await fetch(`${ADDRESS}/api/3.0/mlflow/traces/search`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ locations, max_results: 500 }),
  });
  return (await response.json()).traces;
}

const held = {};
fs.mkdirSync(path.join(env.CODEX_HOME, "sessions"), { recursive: true });
for (const { name, files, args } of steps) {
  for (const [file, text] of Object.entries(files)) fs.writeFileSync(path.join(env.CODEX_HOME, "sessions", file), text);
  const target = ["--endpoint", ADDRESS, "--header", "x-mlflow-experiment-id=0", "--timeout", "120"];
  execFileSync(process.execPath, [inspect, "export", ...args, ...target], { env });
  held[name] = await storedTraces();
}
fs.writeFileSync(path.join(scratch, "result.json"), JSON.stringify(held));
// This is the namespace's first process, so MLflow ends with it.
process.exit(0);
