import { expect, test } from "vitest";
import { inspect, json, output } from "../../support/cli.js";
import { EXAMPLE } from "../../support/files.js";

test("--turn narrows JSON to a turn and its children, and names a turn that is not there", async () => {
  const { usage, threads } = await json(EXAMPLE, "--turn", "5");
  expect([usage.total, threads[0].turns[0].requests[0].toolCalls[0].name]).toEqual([33_041 + 15_375, "spawn_agent"]);
  expect(await inspect(EXAMPLE, "--turn", "7")).toMatchObject({
    status: 1,
    stderr: "error: there is no turn 7: the thread has 6 turns\n",
  });
});

test("a request has one number in JSON, in the turn's table and in the waterfall", async () => {
  const numbers = ["4.1", "4.2", "4.3", "4.4", "4.5"];
  const { threads } = await json(EXAMPLE, "--turn", "4");
  expect(threads[0].turns[0].requests.map(({ number }) => number)).toEqual(numbers);
  for (const command of [[], ["trace"]])
    expect((await output(...command, EXAMPLE, "--turn", "4")).match(/(?<=^ *)4\.\d(?= )/gm)).toEqual(numbers);
});
