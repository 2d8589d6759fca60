import { expect, test } from "vitest";
import { output, unwrapped } from "../../support/cli.js";
import { EXAMPLE, fileWith, recording } from "../../support/files.js";
import { Rollout } from "../../support/rollout.js";

test("many findings of one kind are folded, and --verbose lists them", async () => {
  const rollout = new Rollout().chat([100, 10], [100, 10]);
  for (let turn = 0; turn < 9; turn++) rollout.turn().answer().end();
  const file = fileWith(rollout);
  const [folded, verbose] = [await output("explain", file), await output("explain", file, "--verbose")];
  expect([folded, verbose].map((text) => text.match(/note\[unrecorded-request\]/g).length)).toEqual([1, 9]);
  expect(unwrapped(folded)).toContain(`--> ${file}:13 note: 8 more like it, at lines 19, 25`);
});

test("a number of ccusage's is said to be that, with what it misses", async () => {
  expect(unwrapped(await output("explain", EXAMPLE, "--expect", "176,385"))).toMatch(
    /This is how ccusage 20 counts: .* Here it misses requests only in a token_usage_record\./,
  );
});

test("the command that the answer ends with opens the line of its first step", async () => {
  const [, place] = /inspect show (.+)\n$/.exec(await output("explain", EXAMPLE));
  expect(await output("show", place)).toContain("token_usage_record");
});

test("every line but a path fits 80 columns", async () => {
  const lines = (await output("explain", recording("0.177.3-showcase"), "--verbose")).split("\n");
  expect(lines.filter((line) => line.length > 80 && !line.includes(".jsonl"))).toEqual([]);
});
