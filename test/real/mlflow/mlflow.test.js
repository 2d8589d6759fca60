// Exports to a real MLflow and reads the traces back. Needs Linux, `unshare`, `ip`, and Python 3.10 or later with `venv`.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { BIN } from "../../support/cli.js";
import { add, EXAMPLE, EXAMPLE_CHILD, fileWith, folderWith, ROOT, readJson, readText } from "../../support/files.js";
import { runIsolated } from "../../support/isolated.js";
import { Rollout, START } from "../../support/rollout.js";

const VERSION = "3.18.0";
const EXAMPLE_ID = "01a2af0e-0de0-7803-8713-bb0ee3f50491";
const EXAMPLE_TOKENS = 217_348;

function installMlflow() {
  const folder = path.join(ROOT, ".cache", `mlflow-${VERSION}`);
  const program = (name) => path.join(folder, "bin", name);
  if (!fs.existsSync(program("pip"))) execFileSync("python3", ["-m", "venv", folder], { stdio: "inherit" });
  execFileSync(program("pip"), ["install", "--quiet", "--no-compile", `mlflow==${VERSION}`], { stdio: "inherit" });
  return program("mlflow");
}

let held;
let growing;

beforeAll(() => {
  const example = Object.fromEntries([EXAMPLE, EXAMPLE_CHILD].map((file) => [path.basename(file), readText(file)]));
  growing = new Rollout({}, Math.floor((Date.now() - START) / 1000) - 600).turn("Go on.", { model: "house" });
  growing.call("c1").count([500_000, 100_000], [500_000, 100_000]).result("c1").call("c2");
  const inMidTurn = { [growing.name]: String(growing) };
  growing.result("c2").answer().count([750_000, 150_000], [250_000, 50_000]).end();
  const prices = fileWith(JSON.stringify({ house: { input: 2, output: 10 } }), "prices.json");
  const period = ["--since", "2026-01-01", "--user", "ada", "--prices", prices];
  const steps = [
    { name: "export", files: example, args: period },
    { name: "repeat", files: {}, args: [...period, "--again", "--protocol", "http/protobuf"] },
    { name: "running", files: inMidTurn, args: period },
    { name: "growth", files: { [growing.name]: String(growing) }, args: [...period, "--protocol", "http/protobuf"] },
  ];
  const scratch = folderWith();
  const setup = { mlflow: process.env.MLFLOW_BIN ?? installMlflow(), inspect: BIN, scratch, steps };
  runIsolated(path.join(import.meta.dirname, "scenario.js"), fileWith(JSON.stringify(setup)), 600_000);
  held = readJson(path.join(scratch, "result.json"));
});

const metadataOf = (traces, name) => traces.map(({ trace_metadata }) => trace_metadata[`mlflow.trace.${name}`]);
const totalOf = (traces, name, field) => add(metadataOf(traces, name).map((json) => JSON.parse(json)[field]));
const tokensIn = (traces) => totalOf(traces, "tokenUsage", "total_tokens");
const ofGrowing = (traces) =>
  traces.filter(({ trace_metadata }) => trace_metadata["mlflow.trace.session"] === growing.id);

test("each turn is a trace with its tokens, its session and its user, also after a repeat", () => {
  for (const traces of [held.export, held.repeat]) {
    expect([tokensIn(traces), metadataOf(traces, "session"), metadataOf(traces, "user")]).toEqual([
      EXAMPLE_TOKENS,
      Array(6).fill(EXAMPLE_ID),
      Array(6).fill("ada"),
    ]);
  }
});

test("a turn that was sent while it ran ends as one trace, with each request once", () => {
  expect([tokensIn(held.running), tokensIn(held.growth)]).toEqual([EXAMPLE_TOKENS + 600_000, EXAMPLE_TOKENS + 900_000]);
  expect(ofGrowing(held.growth)).toMatchObject([{ state: "OK", trace_metadata: { "mlflow.trace.user": "ada" } }]);
});

test("MLflow shows our cost, even for a model that it has no price for", () => {
  expect(totalOf(ofGrowing(held.growth), "cost", "total_cost")).toBeCloseTo(0.75 * 2 + 0.15 * 10, 9);
});
