import { describe, expect, test } from "vitest";
import { parseExpected } from "../src/analysis/explain/expect.ts";
import { json, output, unwrapped } from "./support/cli.js";
import { add, EXAMPLE, example, fileWith, linesOf, recording, signal } from "./support/files.js";
import { Rollout } from "./support/rollout.js";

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

// What the real screens showed for 131,000 tokens, of which 20,000 were reasoning.
test.each([
  ["0.47.0", 61, null],
  ["0.77.0", 52, 54],
  ["0.98.0", 52, null],
  ["0.177.3", 74, null],
])("context left on Codex %s", async (version, percent, status) => {
  const [{ contextLeft, figures }] = (await json("explain", signal(`${version}-tui-formula`, "home"))).threads;
  expect([contextLeft.percent, contextLeft.status?.percent ?? null]).toEqual([percent, status]);
  expect(figures.find(({ name }) => name === "tokens-used").value).toBe(78_500);
});

test("a model with a window of 272,000 compacts while 6% is shown", async () => {
  const [{ contextLeft }] = (await json("explain", signal("0.98.0-tui-formula", "home"))).threads;
  expect(contextLeft.compactsAt).toEqual({ tokens: 244_800, percent: 6 });
});

describe("usage replay", () => {
  const replays = async (folder, capture) => {
    const { threads, sound } = await json("explain", signal(folder, "home"), "--with", signal(folder, capture));
    expect(sound).toBe(true);
    return threads.flatMap(({ replay }) => replay.captured);
  };

  test.each(["0.144.6-replay", "0.177.3-replay"])("%s: each is given to the turn that Codex named", async (folder) => {
    expect(await replays(folder, "connection-a.jsonl")).toEqual([]);
    for (const [capture, turns] of [
      ["b", [2]],
      ["mid-turn", [2]],
      ["cold", [3, null]],
      ["exclude-turns", []],
    ]) {
      const found = await replays(folder, `connection-${capture}.jsonl`);
      expect(found.map(({ turnIndex }) => turnIndex)).toEqual(turns);
      for (const replay of found) expect(replay).toMatchObject({ by: "turn-id", turnId: replay.namedTurnId });
    }
  });

  test("without turn ids the turn is found by position", async () => {
    expect(await replays("0.177.3-replay-legacy", "connection-a.jsonl")).toMatchObject([
      { namedTurnId: "rollout-9", turnIndex: 2, by: "position" },
    ]);
    const [{ replay }] = (await json("explain", signal("0.177.3-replay-legacy", "home"))).threads;
    expect(replay.next).toMatchObject({ turnIndex: 2, by: "position", tokens: 131_000 });
  });

  test("the sum of a late client's updates is reconciled, and a replay is no request", async () => {
    // Turns of 20,000, 25,000 and 30,000. The client attached after the second.
    const capture = signal("0.177.3-replay", "connection-b.jsonl");
    const [{ figures, recorded }] = (await json("explain", signal("0.177.3-replay", "home"), "--with", capture))
      .threads;
    expect([recorded, figures.at(-1)]).toMatchObject([
      75_000,
      {
        name: "app-server-sum",
        value: 55_000,
        steps: [
          { code: "usage-replay", tokens: 25_000 },
          { code: "no-update", tokens: -45_000 },
        ],
      },
    ]);
    expect((await json(capture)).usage.total).toBe(30_000);
  });
});

test("many findings of one kind are folded, and --verbose lists them", async () => {
  const rollout = new Rollout().chat([100, 10], [100, 10]);
  for (let turn = 0; turn < 9; turn++) rollout.turn().answer().end();
  const file = fileWith(rollout);
  const [folded, verbose] = [await output("explain", file), await output("explain", file, "--verbose")];
  expect([folded, verbose].map((text) => text.match(/note\[unrecorded-request\]/g).length)).toEqual([1, 9]);
  expect(unwrapped(folded)).toContain(`--> ${file}:13 note: 8 more like it, at lines 19, 25`);
});

test("Markdown holds no prompt, output, folder or file name", async () => {
  const file = fileWith(`${linesOf(EXAMPLE).join("\n")}\n{"torn": "secret`, "secret-project.jsonl");
  const markdown = await output("explain", file, "--format", "markdown", "--expect", "1", "--verbose");
  expect(markdown).toContain("torn-line");
  expect(markdown).not.toMatch(/secret|discount|\/home|\.jsonl|case-/);
});

test("an app server's updates reconcile with the rollout that it wrote", async () => {
  expect((await json("explain", EXAMPLE, "--with", example("app-server.jsonl"))).sound).toBe(true);
});

test("the earliest compaction stands only in the running total", async () => {
  const [{ figures, unrecorded }] = (await json("explain", recording("0.34.0-compact-local-manual"))).threads;
  expect([figures[0].steps, unrecorded]).toMatchObject([
    [{ code: "only-in-total", tokens: 790 }],
    [{ phase: "compact" }],
  ]);
});
