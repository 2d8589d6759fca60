import { expect, test } from "vitest";
import { ESCALATED, ran, ToolTurn } from "../../ledger/tools/support.js";
import { json, output } from "../../support/cli.js";
import { fileWith, recording } from "../../support/files.js";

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
