import { expect, test } from "vitest";
import { json, output, unwrapped } from "../../support/cli.js";
import { EXAMPLE, fileWith, folderWith, recording } from "../../support/files.js";
import { Rollout, spawnedBy } from "../../support/rollout.js";

test("unrecorded requests are listed once, and --verbose adds the finding of each", async () => {
  const rollout = new Rollout().chat([100, 10], [100, 10]);
  for (let turn = 0; turn < 9; turn++) rollout.turn().answer().end();
  const file = fileWith(rollout);
  const [folded, verbose] = [await output("explain", file), await output("explain", file, "--verbose")];
  expect([folded, verbose].map((text) => text.split("note[unrecorded-request]").length - 1)).toEqual([0, 9]);
  expect(unwrapped(folded)).toContain("9 responses that were dropped or had no usage (lines 13, 19, 25 and 6 more)");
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

test("what nobody asked about waits for --verbose", async () => {
  const [plain, verbose] = [await output("explain", EXAMPLE), await output("explain", EXAMPLE, "--verbose")];
  for (const words of ["on-top", "sum-of-last", "Usage replay", "compaction starts"])
    expect([plain.includes(words), verbose.includes(words)], words).toEqual([false, true]);
  expect(plain).toContain("SafetyBuffering notices: not captured.");
});

test("a large family fits two screens, and --limit also shortens the JSON", async () => {
  const root = new Rollout().chat([100, 10], [100, 10]);
  const children = Array.from({ length: 60 }, (_, n) => new Rollout(spawnedBy(root.id), n + 1).chat([5, n], [5, n]));
  const folder = folderWith(Object.fromEntries([root, ...children].map((one) => [one.name, one])));
  const text = await output("explain", folder);
  expect([text.split("\n").length < 48, text.includes("50 more threads; --limit 0 lists all.")]).toEqual([true, true]);
  const { threads, omitted } = await json("explain", folder, "--limit", "5");
  expect([threads.length, omitted]).toEqual([5, { threads: 56 }]);
  expect(await json("explain", folder)).not.toHaveProperty("omitted");
});
