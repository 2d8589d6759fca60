import { describe, expect, test } from "vitest";
import { parseDollars, parseExpected } from "../../../src/analysis/explain/expect.ts";
import { json, output, unwrapped } from "../../support/cli.js";
import { add, EXAMPLE, fileWith, folderWith, RECORDINGS } from "../../support/files.js";
import { Rollout, START } from "../../support/rollout.js";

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

test("a true bill is led to the compactions that left no usage, and to no way that is merely near", async () => {
  const { folder, truth } = RECORDINGS.find(({ name }) => name === "0.125.0-compact-remote-auto");
  const total = (requests) => add(requests.map(({ usage }) => usage.total));
  const [billed, gap] = [total(truth.requests), total(truth.requests.filter(({ recorded }) => !recorded))];
  const { nearest, unrecorded } = (await json("explain", folder, "--expect", String(billed))).expect;
  expect([nearest, unrecorded]).toMatchObject([[], { gap, requests: 2, covers: true }]);
  const text = unwrapped(await output("explain", folder, "--expect", String(billed)));
  expect(text).toMatch(/more than the [\d,]+ recorded\. 2 requests left no usage.* 2 compactions/);
  expect(text).not.toContain("nearest");
});

test("the terminal offers a nearest way only within one per cent", async () => {
  expect(await output("explain", EXAMPLE, "--expect", "176,000")).toContain("176,385 (+385)");
  expect(await output("explain", EXAMPLE, "--expect", "170,000")).not.toContain("nearest");
});

describe("a number that is larger than the session", () => {
  const sessions = [0, 0.1, 5, 40].map((days, n) =>
    new Rollout({}, days * 86_400).chat([10 ** (n + 2), 0], [10 ** (n + 2), 0]),
  );
  const pathOf = ({ name }) => `sessions/${name.slice(8, 18).replaceAll("-", "/")}/${name}`;
  const explain = (number) => {
    const home = folderWith(Object.fromEntries(sessions.map((one) => [pathOf(one), one])));
    return json("explain", `${home}/${pathOf(sessions[0])}`, "--timezone", "UTC", "--expect", number);
  };

  test.each([
    ["1,100", "2026-03-02"],
    ["11,100", "2026-03"],
    ["111K", "home"],
  ])("%s is found for %s", async (number, around) => {
    expect((await explain(number)).expect.matches[0]).toMatchObject({ over: { around }, figure: { name: "recorded" } });
  });

  test("is not found in a sum of other sessions", async () => {
    expect((await explain("10,100")).expect.matches).toEqual([]);
  });
});

describe("in dollars", () => {
  test.each([
    ["$22.27", 22_270_000, 5000],
    ["$1,204.1", 1_204_100_000, 50_000],
    ["22 USD", 22_000_000, 500_000],
  ])("reads %s", (text, value, tolerance) => {
    expect(parseDollars(text)).toMatchObject({ value, tolerance });
  });

  test("a bare number is no dollars", () => {
    expect(parseDollars("22.27")).toBeNull();
  });

  // ccusage 20.0.24 printed $0.25 for this request in May 2026, and $0.02 in August.
  test.each([
    ["2026-05-01", "$0.25"],
    ["2026-08-09", "$0.02"],
  ])("a guardian's request on %s is ccusage's %s", async (day, dollars) => {
    const rollout = new Rollout({}, (Date.parse(day) - START) / 1000).chat([1e5, 0], [1e5, 0], {
      model: "codex-auto-review",
    });
    const [{ recorded, figure }] = (await json("explain", fileWith(rollout), "--expect", dollars)).expect.matches;
    expect([recorded, figure]).toMatchObject([
      0,
      { name: "ccusage-cost", unit: "usd", steps: [{ code: "stand-in-model" }], unexplained: 0 },
    ]);
  });
});
