import { expect, test } from "vitest";
import { ESCALATED, ran, ToolTurn } from "../../ledger/tools/support.js";
import { json, output } from "../../support/cli.js";
import { fileWith, recording } from "../../support/files.js";
import { Rollout } from "../../support/rollout.js";

test("a wait is drawn and timed apart from the running", async () => {
  const file = new ToolTurn().at(2).calls("c1", ESCALATED).at(99).result("c1", ran(20)).finish();
  const text = await output("trace", file);
  expect(text).toContain("Time: model 3.0s, tools 20.0s, waiting for you 1m17s\n");
  expect(text).toMatch(/^ {2}exec_command make +~20\.0s +·{20,}░{4,6}\n +· waited for you: 1m17s$/m);
  expect(await output(file, "--turn", "1")).toMatch(/exec_command make +\d+ +~20\.0s\n +waited for you +~1m17s$/m);
});

test("a call that never ran says so, and one without a result has no time", async () => {
  const turn = new ToolTurn().calls("c1").calls("c2", { cmd: "ls" }).result("c1", "exec command rejected by user");
  const text = await output("trace", fileWith(turn));
  expect(text).toMatch(/exec_command make .*\n +✗ never ran: rejected$/m);
  expect(text).toMatch(/exec_command ls +\? /);
});

test("a new context window is an install with no compaction before it, in every view", async () => {
  const folder = recording("0.177.3-new-context");
  expect(await output("trace", folder, "--turn", "2")).toMatch(/new history .*\n +no summary was made.*\n +2\.2 model/);
  expect(await output(folder)).toMatch(/^ +\+ new window$/m);
  const { turns } = (await json(folder)).threads[0];
  expect(turns[1].compactions).toMatchObject([{ installed: true, request: null }]);
});

/** Turn N has N calls of a second each, and in turn 12 the fifth takes ten minutes more. */
function longSession() {
  const rollout = new Rollout();
  let requests = 0;
  for (let turn = 1; turn <= 30; turn++) {
    rollout.turn(`Step ${turn}.`);
    for (let call = 1; call <= turn; call++) {
      const isSlow = turn === 12 && call === 5;
      requests++;
      rollout.call(`c${requests}`, isSlow ? "make" : "ls").count([10 * requests, requests], [10, 1]);
      rollout.wait(isSlow ? 600 : 0).result(`c${requests}`);
    }
    rollout.end();
  }
  return fileWith(rollout);
}

test("a long session gives the total first, then its slowest turns and the longest steps of the slowest", async () => {
  const file = longSession();
  const text = await output("trace", file);
  // A turn takes 4 s and 3 s for each of its calls: 30 × 4 + 465 × 3 + 600 = 2,115 s.
  expect(text.split("\n")[2]).toMatch(/^30 turns took 35m15s: /);
  expect(text).toMatch(/The 8 slowest turns:\n.*\n +12 +Step 12\. +10m40s .*\n +30 /);
  expect(text).toMatch(/waited to start: 9m52s.*8 steps are left out/s);
  expect([text.split("\n").length <= 48, text.includes("SafetyBuffering")]).toEqual([true, false]);

  const rowsIn = async (...flags) =>
    (await output("trace", file, ...flags)).match(/^ {2}(\d+\.\d+ model|exec_command)/gm).length;
  expect([
    await rowsIn("--verbose"),
    await rowsIn("--limit", "3"),
    await rowsIn("--turn", "30"),
    await rowsIn("--turn", "2"),
  ]).toEqual([930, 3, 40, 4]);
  expect(await json("trace", file, "--limit", "5")).toMatchObject({ spans: { length: 5 }, omitted: { spans: 955 } });
});
