import fs from "node:fs";
import path from "node:path";
import Ajv from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { eventually, json, start } from "../support/cli.js";
import { EXAMPLE, example, folderWith, RECORDINGS, ROOT, readText } from "../support/files.js";
import { Rollout, START } from "../support/rollout.js";
import { runs } from "../support/runs.js";

const validators = {};

/** A published schema allows the fields of later releases. Here a field that it lacks is a fault. */
function faultsIn(name, document) {
  const schema = JSON.parse(readText(path.join(ROOT, `docs/schemas/${name}.json`)), (_, value) =>
    value?.type === "object" && value.properties ? { ...value, additionalProperties: false } : value,
  );
  validators[name] ??= new Ajv({ allowUnionTypes: true }).compile(schema);
  return validators[name](document) ? [] : validators[name].errors;
}

const SESSION = example("session");
const ALL_TIME = ["--since", "2020-01-01"];
const CAPTURE = ["--with", example("app-server.jsonl")];

test.each([
  ["report", [SESSION, "--cost", "--content", "--limit", "2", ...CAPTURE, "--with", example("bundle")]],
  ["report", [SESSION, "--turn", "4", ...CAPTURE]],
  ["limits", ["limits", SESSION, "--limit", "1"]],
  ["savings", ["savings", SESSION, "--try", "tool_output_token_limit=100"]],
  ["sessions", ["sessions", SESSION, "--cost", "--content", "--limit", "1"]],
  ...["turn", "request", "day,model"].map((by) => ["sessions", ["sessions", SESSION, "--by", by]]),
  ["explain", ["explain", SESSION, "--expect", "176K", ...CAPTURE]],
  ["explain", ["explain", SESSION, "--expect", "1234", ...ALL_TIME]],
  ["explain", ["explain", SESSION, "--bill", example("bill.json")]],
  ["context", ["context", SESSION, "--cost", "--content", "--limit", "2"]],
  ["trace", ["trace", SESSION, "--content", "--limit", "30", ...CAPTURE]],
  ["show", ["show", `${EXAMPLE}:88`, "--context", "3"]],
  ["show", ["show", `${EXAMPLE}:88`, "--content"]],
])("the example's document fits the schema of %s: %#", async (name, args) => {
  expect(faultsIn(name, await json(...args))).toEqual([]);
});

const step = Math.ceil(RECORDINGS.length / runs(RECORDINGS.length));

test.each(RECORDINGS.filter((_, index) => index % step === 0))("every document of $name fits", async ({ folder }) => {
  expect(faultsIn("report", await json(folder))).toEqual([]);
  for (const name of ["limits", "savings", "sessions", "explain", "context", "trace"])
    expect(faultsIn(name, await json(name, folder))).toEqual([]);
});

test("a turn that watch prints fits", async () => {
  const home = folderWith({ "sessions/.keep": "" });
  const watcher = start("watch", "--json", "--content", { env: { CODEX_HOME: home } });
  await eventually(() => watcher.stderr.text).toContain("Watching");
  const rollout = new Rollout({}, (Date.now() - START) / 1000).chat([100, 10], [100, 10]);
  fs.writeFileSync(path.join(home, "sessions", rollout.name), String(rollout));
  await eventually(() => watcher.stdout.text).toContain("\n");
  expect(faultsIn("watch", JSON.parse((await watcher.stop()).stdout))).toEqual([]);
});

test("a schema refuses a wrong document", async () => {
  expect(faultsIn("report", { ...(await json(SESSION)), usage: { total: "many" } })).not.toEqual([]);
});
