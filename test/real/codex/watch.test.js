// Attaches `inspect watch` to a real Codex. Needs Linux, `unshare`, `ip`, and root or unprivileged user namespaces.
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { TESTED_VERSION } from "../../../src/codex/daemon/client.ts";
import { BIN, exec } from "../../support/cli.js";
import { folderWith, ROOT, readJson, readText } from "../../support/files.js";
import { installCodex } from "../../support/install-codex.js";
import { runIsolated } from "../../support/isolated.js";
import { byId, spansOfLines } from "../../support/otlp.js";

const notice = (reason, extra) => ({ use_cases: ["cyber"], reasons: [reason], ...extra });
const TURNS = [
  [{ usage: [9000, 100], notices: [notice("first", { retry_model: "from-event" })] }],
  [{ usage: [9200, 50] }],
  [
    { usage: [9300, 60], notices: [notice("twice"), notice("twice")], calls: true },
    { usage: [9500, 70], notices: [notice("last", { retry_model: null })] },
  ],
];

let codex;
let run;
let report;

function play(scenario, replies, extra) {
  const scratch = folderWith();
  const setup = JSON.stringify({ scenario, codex, inspect: BIN, scratch, replies, ...extra });
  runIsolated(path.join(ROOT, "test/real/codex/scenario.js"), setup, 90_000);
  return readJson(path.join(scratch, "result.json"));
}

beforeAll(async () => {
  codex = process.env.CODEX_BIN ?? installCodex(TESTED_VERSION);
  run = play("notices", TURNS.flat(), { turns: TURNS.length });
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
  // Subscribing races with the turn's first request, so on a busy machine a turn may be "partial".
  expect(turns.map((turn) => turn.noticeCoverage)).not.toContain("none");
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

test("watchers that connected first leave no name in the user's requests, and know the Codex version", () => {
  for (const { originator, userAgent } of run.sent) {
    expect(originator).toBe("test_client");
    expect(userAgent).toMatch(/^test_client\/.*\(test_client; 1\.0\.0\)$/);
  }
  for (const { stderr } of run.watchers) expect(stderr).not.toContain("warning");
});

test("a resume's sandbox and approval policy hold after a turn that was watched", () => {
  const { rollout } = play("sandbox", [{ usage: [9000, 100] }, { usage: [9200, 50] }]);
  const records = rollout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const contexts = records.filter(({ type }) => type === "turn_context").map(({ payload }) => payload);
  expect(contexts.map((context) => [context.sandbox_policy.type, context.approval_policy])).toEqual([
    ["danger-full-access", "never"],
    ["read-only", "on-request"],
  ]);
});

test("attaching starts no turn in an idle thread whose goal is active", () => {
  const endless = { usage: [0, 0], hangs: true };
  expect(play("goal", [endless, endless]).requestsWhileWatched).toBe(0);
});
