import { expect, test } from "vitest";
import { pollingRuns } from "../../../src/analysis/context/polling.ts";
import { ALL_NEEDS } from "../../../src/model/needs.ts";
import { Billed, contextOf, threadOf, words } from "./support.js";

/** One turn that runs these commands, one a request. `null` begins a new turn. */
function running(commands, growth = 50) {
  const rollout = new Billed().turn();
  commands.forEach((cmd, index) => {
    if (cmd === null) rollout.end().turn();
    else rollout.run(50_000 + index * growth, 0, { cmd });
  });
  return rollout.end();
}

function waiting(...calls) {
  const rollout = new Billed().turn();
  for (const [name, args] of calls)
    rollout
      .item("function_call", { name, arguments: JSON.stringify(args), call_id: "c" })
      .bill(50_000)
      .result("c");
  return rollout.end();
}

function goalTurns(count) {
  const rollout = new Billed();
  for (let input = 50_000; input < 50_000 + 2000 * count; input += 2000)
    rollout
      .begin()
      .message("user", "<goal_context>")
      .run(input, 0)
      .answer()
      .bill(input + 50)
      .end();
  return rollout;
}

const poll = (seconds) => `sleep ${seconds}; gh run view`;

test("a run of polls is named with its first call and its input", async () => {
  const { polling } = await contextOf(running(["make", poll(10), poll(30), poll(120), "ls"]));
  expect(polling).toMatchObject([{ tool: "exec_command", requests: 3, inputTokens: 150_300, source: { line: 9 } }]);
});

test.each([
  ["two calls in turn", running(["sleep 5", "gh run view", "sleep 9", "gh run view", "sleep 9", "gh run view"]), [6]],
  ["calls in any order", running(["a", "b", "b", "a", "b", "a", "a"]), [7]],
  ["two runs with work between them", running(["a", "a", "a", "c", "b", "b", "b", "b"]), [3, 4]],
  ["calls made only twice", running(["a", "b", "a", "b"]), []],
  ["searches that differ only outside ASCII", running(["rg 门", "rg 窗", "rg 墙"]), []],
  ["waits of several kinds", waiting(["wait_agent", {}], ["list_agents", {}], ["write_stdin", { chars: "" }]), [3]],
  ["subagents that get the same task", waiting(...Array(3).fill(["spawn_agent", { message: "Look." }])), []],
  ["different input to a process", waiting(...["a", "b", "c"].map((chars) => ["write_stdin", { chars }])), []],
  ["one call in each turn of a goal, with the answers between", goalTurns(3), [5]],
  ["reads that each add much", running([poll(1), poll(1), poll(1)], 1021), []],
  ["calls that ask for different things", running(["gh pr view 36", "gh pr view 37", "gh pr view 38"]), []],
  ["calls in different turns", running(["a", "a", null, "a", "a"]), []],
  ["a long script that is tried again", running([words(80), words(80), words(80)]), []],
])("%s, whatever else is read", async (_, rollout, lengths) => {
  for (const needs of [["history"], ALL_NEEDS]) {
    expect(pollingRuns(await threadOf(rollout, needs)).map(({ requests }) => requests.length)).toEqual(lengths);
  }
});
