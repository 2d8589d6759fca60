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

const poll = (seconds) => `sleep ${seconds}; gh run view`;

test("a run of polls is named with its first call and its input", async () => {
  const { polling } = await contextOf(running(["make", poll(10), poll(30), poll(120), "ls"]));
  expect(polling).toMatchObject([{ tool: "exec_command", requests: 3, inputTokens: 150_300, source: { line: 9 } }]);
});

test.each([
  ["two calls in turn", running(["sleep 5", "gh run view", "sleep 9", "gh run view", "sleep 9", "gh run view"]), [6]],
  ["two runs", running(["a", "a", "a", "b", "b", "b", "b"]), [3, 4]],
  ["a call made only twice", running(["a", "b", "a", "b", "b"]), []],
  ["reads that each add much", running([poll(1), poll(1), poll(1)], 1001), []],
  ["calls that ask for different things", running(["gh pr view 36", "gh pr view 37", "gh pr view 38"]), []],
  ["calls in different turns", running(["a", "a", null, "a", "a"]), []],
  ["a long script that is tried again", running([words(80), words(80), words(80)]), []],
])("%s, whatever else is read", async (_, rollout, lengths) => {
  for (const needs of [["history"], ALL_NEEDS]) {
    expect(pollingRuns(await threadOf(rollout, needs)).map(({ requests }) => requests.length)).toEqual(lengths);
  }
});
