// npm run check:codex -- [VERSION | PATH] [--only TEXT] [--older VERSION | PATH]. See docs/contributing.md.
import { execFile } from "node:child_process";
import fs from "node:fs";
import { availableParallelism } from "node:os";
import path from "node:path";
import { parseArgs, promisify } from "node:util";
import { installCodex } from "../support/install-codex.js";
import { differences } from "./compare.js";
import { scenarios } from "./scenarios/index.js";

const NOT_POSSIBLE = 3;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: "string", default: "" }, older: { type: "string" } },
});
const [release = "latest"] = positionals;
const binaryOf = (given) => (fs.existsSync(given) ? path.resolve(given) : installCodex(given));
const binaries = ["--codex", binaryOf(release), ...(values.older ? ["--older", binaryOf(values.older)] : [])];
const root = path.join(import.meta.dirname, "../..");
const recordings = path.join(root, ".cache/recordings");

const node = (script, ...args) =>
  promisify(execFile)(process.execPath, [path.join(root, script), ...args], { maxBuffer: 2 ** 28 });

async function check(name) {
  const out = path.join(recordings, name);
  let recorder;
  try {
    recorder = await node("test/recorder/record.js", ...binaries, "--scenario", name, "--seed", "1", "--out", out);
  } catch ({ code, stderr }) {
    return { verdict: code === NOT_POSSIBLE ? "skipped" : "not recorded", remarks: stderr.split("\n", 1) };
  }
  const truth = JSON.parse(fs.readFileSync(path.join(out, "truth.json"), "utf8"));
  const wrong = await node("bin/inspect.js", path.join(out, "home"), "--json", "--no-captures").then(
    ({ stdout }) => differences(JSON.parse(stdout), truth),
    ({ stderr }) => [stderr.trim()],
  );
  const offScript = recorder.stderr.split("\n").filter((line) => line.startsWith("warning:"));
  return { verdict: wrong.length > 0 ? "wrong" : "right", remarks: [...wrong, ...offScript] };
}

const queue = Object.keys(scenarios).filter((name) => name.includes(values.only));
const counts = { right: 0, wrong: 0, "not recorded": 0, skipped: 0 };

async function work() {
  for (let name = queue.shift(); name; name = queue.shift()) {
    const { verdict, remarks } = await check(name);
    counts[verdict]++;
    console.log([`${verdict.padEnd(13)}${name}`, ...remarks].join(`\n${" ".repeat(15)}`));
  }
}

fs.rmSync(recordings, { recursive: true, force: true });
await Promise.all(Array.from({ length: availableParallelism() }, work));
const summary = Object.entries(counts).map(([verdict, count]) => `${count} ${verdict}`);
console.log(`\n${summary.join(", ")}. The recordings are in ${path.relative(".", recordings)}.`);
process.exitCode = counts.right > 0 && counts.wrong + counts["not recorded"] === 0 ? 0 : 1;
