import path from "node:path";
import { expect, test } from "vitest";
import { json } from "../../../support/cli.js";
import { folderWith, readText, recording, rolloutsIn } from "../../../support/files.js";
import { CCUSAGE_HOMES } from "../ccusage-homes.js";

async function ccusageIn(home) {
  const { period } = await json("explain", home, "--since", "2020-01-01");
  const { value, steps, unexplained } = period.ways.find(({ figure }) => figure.name === "ccusage").figure;
  return { total: value, steps: Object.fromEntries(steps.map(({ code, tokens }) => [code, tokens])), unexplained };
}

test.each(CCUSAGE_HOMES)("$rule", async ({ files, total, steps }) => {
  expect(await ccusageIn(folderWith(files))).toEqual({ total, steps, unexplained: 0 });
});

// What ccusage 20.0.24 printed for recordings of a real Codex.
test.each([
  ["0.177.3-fork", 42_088, "taken-for-copy"],
  ["0.177.3-history-paginated", 27_223, "taken-for-copy"],
  ["0.177.3-compact-remote-auto", 67_107, "outside-counter"],
  ["0.177.3-kill-resume", 28_925, "outside-counter"],
  ["0.177.3-incomplete", 21_477, "stale-last"],
  ["0.77.0-review", 27_562, "review-copy"],
])("%s: --expect finds its %i", async (name, total, code) => {
  const plain = rolloutsIn(recording(name)).map((file) => [path.basename(file, ".gz"), readText(file)]);
  const home = folderWith(Object.fromEntries(plain));
  expect(await ccusageIn(home)).toMatchObject({ total, steps: { [code]: expect.any(Number) }, unexplained: 0 });
  const { matches } = (await json("explain", home, "--expect", String(total))).expect;
  expect(matches.map(({ figure }) => figure.name)).toContain("ccusage");
});

test("a fork that is named alone is counted as if ccusage had its parent's file", async () => {
  const { files } = CCUSAGE_HOMES.find(({ rule }) => rule.startsWith("a fork's copy"));
  const [{ figures }] = (await json("explain", path.join(folderWith(files), Object.keys(files)[1]))).threads;
  expect(figures.find(({ name }) => name === "ccusage")).toMatchObject({ value: 1000, steps: [] });
});

// What ccusage 20.0.24 printed for this recording, whose compactions it misses.
test.each([
  ["ccusage-input", 316],
  ["ccusage-cache-read", 22_912],
  ["ccusage-cache-create", 10_624],
  ["ccusage-output", 33_255],
])("--expect finds the column %s", async (name, value) => {
  const plain = rolloutsIn(recording("0.177.3-compact-remote-auto")).map((file) => [
    path.basename(file, ".gz"),
    readText(file),
  ]);
  for (const args of [[], ["--since", "2026-12"]]) {
    const { matches } = (
      await json("explain", folderWith(Object.fromEntries(plain)), "--expect", String(value), ...args)
    ).expect;
    const { steps, unexplained } = matches.find(({ figure }) => figure.name === name).figure;
    expect([steps.map(({ code }) => code), unexplained]).toEqual([["other-tokens", "outside-counter"], 0]);
  }
});
