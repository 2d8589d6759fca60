// npm run bench -- [--runs N] [--megabytes N] [--only SECTION,...] [--baseline COMMIT] [HOME[,HOME_A_TENTH_THE_SIZE] ...]
// Runs each file in sections/, whose default export gets the object below. See docs/performance.md.
// Needs Linux, GNU time, `unshare` and `zstd`.
import { execSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { markdownTable } from "markdown-table";
import { SHAPES } from "./homes.js";

const here = (file) => fileURLToPath(new URL(file, import.meta.url));
const sections = fs.readdirSync(here("sections")).map((file) => path.basename(file, ".js"));
const text = (fallback) => ({ type: "string", default: fallback });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: text("7"), megabytes: text("1000"), only: text(sections.join(",")), baseline: { type: "string" } },
});
const wanted = values.only.split(",");
if (!wanted.every((name) => sections.includes(name))) {
  console.error(`--only takes some of ${sections.join(", ")}`);
  process.exit(2);
}

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "inspect-bench-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));
process.on("SIGINT", () => process.exit(1));

const env = { HOME: scratch, INSPECT_STATE_DIR: scratch, INSPECT_CACHE_DIR: path.join(scratch, "cache") };
const node = (...args) => ({ command: [process.execPath, ...args], env });
const inputs = new Map();

/** Calls `build` with a new folder, once for each name. Gives the folder as `home`, and what `build` gave as `result`. */
function built(name, build) {
  const home = path.join(scratch, name);
  if (!inputs.has(name)) inputs.set(name, { home, result: build(home) });
  return inputs.get(name);
}

/** Builds another commit of this project. Gives a function like `inspect`, with a cache of its own. */
function baselineOf(commit) {
  const { home } = built("baseline", (folder) => {
    fs.mkdirSync(folder);
    execSync('git archive "$COMMIT" | tar -x -C "$FOLDER" && cd "$FOLDER" && npm ci', {
      cwd: here("../.."),
      env: { ...process.env, COMMIT: commit, FOLDER: folder },
      stdio: "ignore",
    });
  });
  const ownCache = { ...env, INSPECT_CACHE_DIR: path.join(home, "cache") };
  return (...args) => ({ ...node(path.join(home, "bin/inspect.js"), ...args), env: ownCache });
}

function exampleHome(name, build) {
  const sized = (share) => built(`${name}-${share}`, (home) => build(home, (values.megabytes * 1e6) / share)).home;
  return {
    name,
    get large() {
      return sized(1);
    },
    get small() {
      return sized(10);
    },
  };
}

const exampleHomes = Object.entries(SHAPES).map(([name, build]) => exampleHome(name, build));
const givenHomes = positionals
  .map((given) => given.split(",").map((home) => path.resolve(home)))
  .map(([large, small]) => ({ name: path.basename(large), large, small }));

const bench = {
  runs: Number(values.runs),
  /** For programs that take many seconds. */
  fewerRuns: Math.ceil(values.runs / 3),
  megabytes: Number(values.megabytes),
  scratch,
  env,
  /** These two give a program for `once` and `alternate` in measure.js. */
  node,
  inspect: (...args) => node(here("../../bin/inspect.js"), ...args),
  /** The same as `inspect` for the commit that `--baseline` names, or null. */
  baseline: values.baseline ? baselineOf(values.baseline) : null,
  built,
  /** Those on the command line, or else the shapes of homes.js, each built when it is first used. */
  homes: givenHomes.length > 0 ? givenHomes : exampleHomes,
  exampleHomes,
  hasGivenHomes: givenHomes.length > 0,
  /** Prints a table, whose first row is its titles. */
  show: (rows) => console.log(`${markdownTable(rows.map((row) => row.map(String)))}\n`),
};

console.log(
  `Node ${process.version}, ${os.availableParallelism()} processors (${os.cpus()[0].model}), medians of ${bench.runs} runs, or of ${bench.fewerRuns} for slow programs\n`,
);
for (const name of wanted) {
  console.log(`## ${name}\n`);
  await (await import(`./sections/${name}.js`)).default(bench);
}
