import { describe, expect, test } from "vitest";
import { parseExpected } from "../../../src/analysis/explain/expect.ts";
import { json } from "../../support/cli.js";
import { add, EXAMPLE, fileWith, folderWith, RECORDINGS } from "../../support/files.js";
import { Rollout } from "../../support/rollout.js";

describe("--expect", () => {
  test.each([
    ["4,522,155", 4_522_155, 0],
    ["4522155", 4_522_155, 0],
    ["4.522.155", 4_522_155, 0],
    ["4 522 155", 4_522_155, 0],
    ["4.5M", 4_500_000, 50_000],
    ["4,5m", 4_500_000, 50_000],
    ["4.52M", 4_520_000, 5000],
    ["131K", 131_000, 500],
  ])("reads %s", (text, value, tolerance) => {
    expect(parseExpected(text)).toMatchObject({ value, tolerance });
  });

  test.each(["", "many", "-5", "4.5", "4,522K", "1,23,456"])("refuses %j", (text) => {
    expect(parseExpected(text)).toBeNull();
  });

  // The example's bill: 201,973 in the root, of which 25,588 for the compaction, and 15,375 in the subagent.
  test.each([
    ["201,973", "recorded", { threads: 1 }],
    ["176K", "final-total", { threads: 1 }],
    ["217348", "tree-total", { threads: 1 }],
    ["191,760", "final-total", { threads: 2 }],
    ["79,009", "recorded", { turn: 4 }],
    ["56,221", "final-total", { afterTurn: 2 }],
  ])("finds %s", async (number, name, over) => {
    const [match] = (await json("explain", EXAMPLE, "--expect", number)).expect.matches;
    expect(match).toMatchObject({ over, figure: { name, unexplained: 0 } });
    expect(match.recorded + add(match.figure.steps.map(({ tokens }) => tokens))).toBe(match.figure.value);
  });

  test("keeps to the precision typed", async () => {
    const { matches, nearest } = (await json("explain", EXAMPLE, "--expect", "176.0K")).expect;
    expect([matches, nearest[0].figure.value]).toEqual([[], 176_385]);
  });
});

describe("a script that skips repeats", () => {
  // Three requests of 110, 110 and 220. The first token_count is written twice.
  const rollout = new Rollout().turn().count([100, 10], [100, 10]).count([100, 10], [100, 10]);
  rollout.answer().count([200, 20], [100, 10]).answer().count([400, 40], [200, 20]).end();

  test("by their last usage loses a request that is as large as the one before", async () => {
    const { matches } = (await json("explain", fileWith(rollout), "--expect", "330")).expect;
    expect(matches).toMatchObject([
      { figure: { name: "sum-of-distinct", steps: [{ code: "taken-for-repeat", tokens: -110 }], unexplained: 0 } },
    ]);
  });

  test("by their running total still counts a fork's copy", async () => {
    const fork = new Rollout({ forked_from_id: rollout.id }, 60).copy(rollout.lines).chat([1400, 40], [1000, 0]);
    const folder = folderWith({ [rollout.name]: rollout, [fork.name]: fork });
    const [{ figure }] = (await json("explain", folder, "--expect", String(440 + 440 + 1000))).expect.matches;
    expect(figure).toMatchObject({ name: "final-total", unexplained: 0 });
    const { matches } = (await json("explain", folder, "--since", "2026-03", "--expect", "1880")).expect;
    expect(matches).toMatchObject([{ figure: { name: "sum-of-new", steps: [{ code: "inherited", tokens: 440 }] } }]);
  });
});

test("a sum of requests that no way of counting gives is no match", async () => {
  const rollout = new Rollout().chat([100, 0], [100, 0]).chat([1100, 0], [1000, 0]).chat([11_100, 0], [10_000, 0]);
  expect((await json("explain", fileWith(rollout), "--expect", "10100")).expect.matches).toEqual([]);
});

test("a total without the compactions is found", async () => {
  const { folder, truth } = RECORDINGS.find(({ name }) => name === "0.125.0-compact-local-manual");
  const samples = add(truth.requests.map(({ purpose, usage }) => (purpose === "sample" ? usage.total : 0)));
  const { matches } = (await json("explain", folder, "--expect", String(samples))).expect;
  expect(matches).toMatchObject([{ figure: { name: "without-compactions", unexplained: 0 } }]);
});
