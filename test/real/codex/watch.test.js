// Attaches `inspect watch` to a real Codex. Needs Linux, `unshare`, `ip`, and root or unprivileged user namespaces.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { BIN, exec } from "../../support/cli.js";
import { folderWith, ROOT, readJson, readText } from "../../support/files.js";
import { byId, spansOfLines } from "../../support/otlp.js";

const CODEX = "@openai/codex@0.177.3";

const notice = (reason, extra) => ({ use_cases: ["cyber"], reasons: [reason], ...extra });
const TURNS = [
  [{ usage: [9000, 100], notices: [notice("first", { retry_model: "from-event" })] }],
  [{ usage: [9200, 50] }],
  [
    { usage: [9300, 60], notices: [notice("twice"), notice("twice")], calls: true },
    { usage: [9500, 70], notices: [notice("last", { retry_model: null })] },
  ],
];

/** The native program, and not the launcher around it. */
function install() {
  const prefix = path.join(ROOT, ".cache/codex");
  execFileSync("npm", ["install", "--prefix", prefix, "--no-audit", "--no-fund", CODEX], { stdio: "ignore" });
  const files = fs.readdirSync(prefix, { recursive: true }).map((file) => path.join(prefix, file));
  return files.find((file) => file.includes("vendor") && path.basename(file) === "codex" && fs.statSync(file).isFile());
}

let run;
let report;

beforeAll(async () => {
  const scratch = folderWith();
  const namespaces = [
    "--net",
    "--pid",
    "--fork",
    "--kill-child",
    "--mount-proc",
    ...(process.getuid() === 0 ? [] : ["--map-root-user"]),
  ];
  const scenario = [
    path.join(ROOT, "test/real/codex/scenario.js"),
    JSON.stringify({ codex: install(), inspect: BIN, scratch, turns: TURNS }),
  ];
  execFileSync("unshare", [...namespaces, process.execPath, ...scenario], { timeout: 90_000, killSignal: "SIGKILL" });
  run = readJson(path.join(scratch, "result.json"));
  report = JSON.parse((await exec(["--json"], run.env)).stdout);
});

const eventsOf = ({ stdout }, type) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter((event) => event.type === type);

test("every notice that the mock sent is shown live, and is found later in its turn and request", () => {
  const offer = ({ retry_model }) => (retry_model === undefined ? "from-header" : retry_model);
  const sent = run.sent.flatMap(({ turnId, total, notices }) =>
    notices.map((one) => [turnId, one.reasons, offer(one), total]),
  );
  expect(sent.length).toBe(4);
  for (const watcher of run.watchers) {
    expect(
      eventsOf(watcher, "notice").map(({ turnId, reasons, fasterModel }) => [turnId, reasons, fasterModel]),
    ).toEqual(sent.map((one) => one.slice(0, 3)));
  }
  const { turns } = report.threads[0];
  expect(
    turns.flatMap(({ id, notices, requests }) =>
      notices.map(({ reasons, fasterModel, request }) => [id, reasons, fasterModel, requests[request - 1].usage.total]),
    ),
  ).toEqual(sent);
  expect(turns.slice(1).map((turn) => turn.noticeCoverage)).toEqual(["full", "full"]);
});

test("two watchers keep each notice once", () => {
  expect(
    readText(path.join(run.env.INSPECT_STATE_DIR, "captures", `${report.threads[0].id}.jsonl`)).match(
      /"type":"notice"/g,
    ).length,
  ).toBe(4);
});

test("live totals equal the bill and a later inspect", () => {
  const totals = (turns) => turns.map((turn) => turn.usage.total);
  expect(totals(report.threads[0].turns)).toEqual([9100, 9250, 18_930]);
  for (const watcher of run.watchers) {
    expect([watcher.status, totals(eventsOf(watcher, "turn").map(({ turn }) => turn))]).toEqual([
      0,
      [9100, 9250, 18_930],
    ]);
  }
});

test("--export sent the spans that a later export sends", async () => {
  expect(byId(run.spans)).toEqual(byId(spansOfLines((await exec(["export", "--out", "-"], run.env)).stdout)));
});
