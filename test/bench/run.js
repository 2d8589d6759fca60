// npm run bench -- [--runs N] [--megabytes N] [--only sessions|scaling|small|export] [HOME[,HOME_A_TENTH_THE_SIZE] ...]
// Needs Linux, GNU time and `unshare`. See docs/performance.md.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { markdownTable } from "markdown-table";
import { startReceiver } from "../support/otlp.js";
import { manySessions, manyTurns, SHAPES } from "./homes.js";
import { alternate, once, summary } from "./measure.js";

const text = (fallback) => ({ type: "string", default: fallback });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: text("7"), megabytes: text("1000"), only: text("sessions,scaling,small,export") },
});
const runs = Number(values.runs);
const fewerRuns = Math.ceil(runs / 3);
const here = (file) => fileURLToPath(new URL(file, import.meta.url));
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "inspect-bench-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));

const env = { HOME: scratch, INSPECT_STATE_DIR: scratch };
const node = (...args) => ({ command: [process.execPath, ...args], env });
const inspect = (...args) => node(here("../../bin/inspect.js"), ...args);
const seconds = (result) => `${result.seconds.toFixed(2)} s`;
const memory = (result) => `${Math.round(result.megabytes)} MB`;
const ratio = (a, b) => (a.seconds / b.seconds).toFixed(2);
const show = (rows) => console.log(`${markdownTable(rows)}\n`);

function built(name, build) {
  const home = path.join(scratch, name);
  return { home, result: build(home) };
}

const homes = () =>
  positionals.length > 0
    ? positionals
        .map((given) => given.split(","))
        .map(([large, small]) => ({ name: path.basename(large), large, small }))
    : Object.entries(SHAPES).map(([name, build]) => {
        const sized = (share) =>
          built(`${name}-${share}`, (home) => build(home, (values.megabytes * 1e6) / share)).home;
        return { name, large: sized(1), small: sized(10) };
      });

/** Its native program and not the launcher, in a network namespace with nothing in it. */
function ccusageIn() {
  const prefix = here("../../.cache/ccusage");
  execFileSync("npm", ["install", "--prefix", prefix, "--no-audit", "--no-fund", "ccusage@20.0.24"], {
    stdio: "ignore",
  });
  const binary = path.join(prefix, `node_modules/@ccusage/ccusage-linux-${process.arch}/bin/ccusage`);
  fs.chmodSync(binary, 0o755);
  const isolated = ["unshare", "--net", ...(process.getuid() === 0 ? [] : ["--map-root-user"])];
  return (home) => ({
    command: [...isolated, binary, "codex", "session", "--json", "--offline"],
    env: { ...env, CODEX_HOME: home },
    keep: true,
  });
}

async function sessions(all) {
  const ccusage = ccusageIn();
  const rows = [["Home", "sessions", "ccusage", "Ratio", "Reading alone", "Our memory", "Its memory", "Same total"]];
  for (const { name, large } of all) {
    const programs = [
      { ...inspect("sessions", large, "--json"), keep: true },
      ccusage(large),
      node(here("floor.js"), large),
    ];
    await alternate(programs, 1);
    const [ours, theirs, floor] = await alternate(programs, runs);
    const same = JSON.parse(ours.stdout).usage.total === JSON.parse(theirs.stdout).totals.totalTokens;
    rows.push([
      name,
      seconds(ours),
      seconds(theirs),
      ratio(ours, theirs),
      seconds(floor),
      memory(ours),
      memory(theirs),
      same ? "yes" : "no",
    ]);
  }
  show(rows);
}

async function scaling(all) {
  const commands = {
    sessions: ["sessions"],
    report: [],
    explain: ["explain"],
    context: ["context"],
    export: ["export", "--out", "-"],
  };
  const rows = [["Time, its ratio to a tenth's, memory", ...Object.keys(commands)]];
  for (const { name, large, small } of all.filter((home) => home.small)) {
    const row = [name];
    for (const home of [large, small]) await once(node(here("floor.js"), home));
    for (const command of Object.values(commands)) {
      const [whole, tenth] = await alternate([inspect(...command, large), inspect(...command, small)], fewerRuns);
      row.push(`${whole.seconds.toFixed(1)} s, ${(whole.seconds / tenth.seconds).toFixed(1)}×, ${memory(whole)}`);
    }
    rows.push(row);
  }
  show(rows);
}

async function small() {
  const turns = built("turns", (home) => manyTurns(home, 4000)).home;
  const { home, result: id } = built("sessions", (folder) => manySessions(folder, 10_000));
  const example = inspect(here("../../examples/restart"));
  const pairs = {
    "Table of 4,000 turns ÷ JSON": [inspect(turns), inspect(turns, "--json"), runs],
    "Table of 10,000 sessions ÷ JSON": [
      inspect("sessions", home, "--limit", "0"),
      inspect("sessions", home, "--json"),
      runs,
    ],
    "Report on a small session ÷ `node -e 0`": [example, node("-e", "0"), 5 * runs],
    "The same by id among 10,000 files ÷ by path": [
      { ...inspect(id), env: { ...env, CODEX_HOME: home } },
      example,
      runs,
    ],
  };
  const rows = [["Comparison", "First", "Second", "Ratio"]];
  for (const [name, [first, second, times]] of Object.entries(pairs)) {
    const [a, b] = await alternate([first, second], times);
    rows.push([name, `${a.seconds.toFixed(3)} s`, `${b.seconds.toFixed(3)} s`, ratio(a, b)]);
  }
  show(rows);
}

/** The receiver shares the processors, parses every span and answers every twentieth request with 503. */
async function deliverOnce(home) {
  const receiver = await startReceiver((response, n) => n % 20 === 0 && response.writeHead(503).end());
  const sent = await once({ ...inspect("export", home, "--endpoint", receiver.address), keep: true });
  receiver.close();
  const arrived = new Set(receiver.spans.map(({ traceId, spanId }) => traceId + spanId)).size;
  return { ...sent, arrived, refused: Math.floor(receiver.requests.length / 20) };
}

async function delivery(home = built("spans", (folder) => manyTurns(folder, 8600)).home) {
  const results = [];
  for (let run = 0; run < runs; run++) results.push(await deliverOnce(home));
  const [report] = await alternate([inspect(home)], runs);
  const sent = summary(results);
  const arrived = Math.min(...results.map((result) => result.arrived));
  show([
    ["Spans sent", "Fewest arrived", "503 answers", "Time", "Spans a second", "Memory", "The report's memory"],
    [
      sent.stdout.split(" ")[0],
      arrived,
      results[0].refused,
      seconds(sent),
      Math.round(arrived / sent.seconds),
      memory(sent),
      memory(report),
    ].map(String),
  ]);
}

console.log(
  `Node ${process.version}, ${os.availableParallelism()} processors (${os.cpus()[0].model}), medians of ${runs} runs, and of ${fewerRuns} for scaling\n`,
);
const wanted = (part) => values.only.split(",").includes(part);
const all = wanted("sessions") || wanted("scaling") ? homes() : [];
if (wanted("sessions")) await sessions(all);
if (wanted("scaling")) await scaling(all);
if (wanted("small")) await small();
if (wanted("export")) await delivery(values.only === "export" ? positionals[0] : undefined);
