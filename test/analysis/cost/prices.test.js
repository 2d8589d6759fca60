import { describe, expect, test } from "vitest";
import { inspect, json, output, unwrapped } from "../../support/cli.js";
import { fileWith } from "../../support/files.js";
import { Rollout, START } from "../../support/rollout.js";

/** The bundled data has the tiers' rates from 2026-10-12 on. */
const NOVEMBER = (Date.parse("2026-11-02T10:00:00Z") - START) / 1000;

function chat(tokens, { model = "gpt-5.4", tier, provider, seconds = NOVEMBER } = {}) {
  const rollout = new Rollout({ model_provider: provider }, seconds);
  if (tier) rollout.event("thread_settings_applied", { thread_settings: { service_tier: tier } });
  return rollout.chat(tokens, tokens, { model });
}

const costOf = async (rollout, ...args) => (await json(fileWith(rollout), "--cost", ...args)).cost;
const prices = (list) => ["--prices", fileWith(JSON.stringify(list))];
const SMALL = [100_000, 10_000, 80_000];
const LONG = [300_000, 10_000, 200_000];

describe("the bundled prices", () => {
  // For a million tokens of input, cached input and output, gpt-5.4 costs $2.50, $0.25 and $15; past 272,000 of input
  // $5, $0.50 and $22.50; at priority $5, $0.50 and $30; at flex $1.25, $0.13 and $7.50.
  test.each([
    [SMALL, undefined, 0.05 + 0.02 + 0.15],
    [LONG, undefined, 0.5 + 0.1 + 0.225],
    [SMALL, "default", 0.05 + 0.02 + 0.15],
    [SMALL, "priority", 0.1 + 0.04 + 0.3],
    [SMALL, "fast", 0.1 + 0.04 + 0.3],
    [SMALL, "flex", 0.025 + 0.0104 + 0.075],
  ])("%j at tier %s", async (tokens, tier, usd) => {
    expect(await costOf(chat(tokens, { tier }))).toMatchObject({
      usd: expect.closeTo(usd, 9),
      tieredAtStandardRates: 0,
    });
  });

  test.each([
    ["before its rates are known", { tier: "priority", seconds: 0 }],
    ["that the data lacks", { tier: "turbo" }],
    ["at Azure", { tier: "priority", provider: "azure" }],
  ])("a tier %s is priced at standard rates, and the report says so", async (_, settings) => {
    const rollout = chat(SMALL, settings);
    expect(await costOf(rollout)).toMatchObject({ usd: expect.closeTo(0.22, 9), tieredAtStandardRates: 1 });
    expect(unwrapped(await output(fileWith(rollout), "--cost"))).toContain("Standard rates stand in for 1 of");
  });

  test("cache writes have their own price where the data has one, and are plain input elsewhere", async () => {
    const withWrites = (model) =>
      String(chat([100_000, 0], { model })).replaceAll('"output_tokens"', '"cache_write_input_tokens":40000,$&');
    // gpt-6.1-sol costs $2 for input and $2.50 for cache writes.
    expect((await costOf(withWrites("gpt-6.1-sol"))).usd).toBeCloseTo(0.12 + 0.1, 9);
    expect((await costOf(withWrites("gpt-5.4"))).usd).toBeCloseTo(0.25, 9);
  });

  test("a proxy that the data does not know is priced as the model's maker", async () => {
    expect((await costOf(chat(SMALL, { provider: "office-gateway" }))).usd).toBeCloseTo(0.22, 9);
  });

  test.each(["ollama", "lmstudio", "oss"])("a model under %s costs nothing", async (provider) => {
    for (const model of ["gpt-oss-20b", "my-own:7b"])
      expect(await costOf(chat(SMALL, { model, provider }))).toMatchObject({
        usd: 0,
        complete: true,
        localTokens: 110_000,
      });
  });
});

describe("a model without a price", () => {
  const mixed = chat(SMALL).chat([101_000, 10_000, 80_000], [1000, 0], { model: "gpt-99" });

  test("makes the cost a lower bound, and the report says how to price it", async () => {
    expect(await costOf(mixed)).toMatchObject({ complete: false, unpricedTokens: 1000, unpricedModels: ["gpt-99"] });
    const report = await output(fileWith(mixed), "--cost");
    expect(report.match(/^ *Total.*/m)[0]).toContain("$0.22+");
    expect(unwrapped(report)).toMatch(/--prices FILE.*"gpt-99"/);
  });

  test("is priced by a list, also one saved with a byte order mark", async () => {
    const file = fileWith('\ufeff{"gpt-99": {"input": 10, "output": 50}}');
    expect(await costOf(mixed, "--prices", file)).toMatchObject({ usd: expect.closeTo(0.23, 9), complete: true });
  });

  test("can be priced as `unknown` if the rollout names none", async () => {
    const rollout = chat([1000, 0], { model: null });
    expect((await costOf(rollout, ...prices({ unknown: { input: 10, output: 0 } }))).usd).toBeCloseTo(0.01, 9);
  });
});

describe("a price list", () => {
  const list = {
    "gpt-5.4": {
      input: 10,
      cachedInput: 1,
      output: 100,
      longContext: { above: 100_000, input: 20, output: 200 },
      tiers: { priority: { input: 30, output: 300, longContext: { above: 200_000, input: 40, output: 0 } } },
    },
  };

  test.each([
    [SMALL, undefined, 0.2 + 0.08 + 1, 0],
    [LONG, undefined, 6 + 2, 0],
    [SMALL, "priority", 3 + 3, 0],
    [SMALL, "fast", 3 + 3, 0],
    [LONG, "priority", 12, 0],
    [SMALL, "flex", 0.2 + 0.08 + 1, 1],
    [SMALL, "constructor", 0.2 + 0.08 + 1, 1],
  ])("prices %j at tier %s", async (tokens, tier, usd, tieredAtStandardRates) => {
    const cost = await costOf(chat(tokens, { tier }), ...prices(list));
    expect(cost).toMatchObject({ usd: expect.closeTo(usd, 9), tieredAtStandardRates });
  });

  test("can put a price on a local model", async () => {
    expect((await costOf(chat(SMALL, { provider: "ollama" }), ...prices(list))).usd).toBeCloseTo(1.28, 9);
  });

  test.each([
    ["gpt-99,10", "is not valid JSON"],
    ['{"gpt-99": {"input": 1, "output": 1},}', "at position 37"],
    ["[]", "is not a price list"],
    ['{"m": {"input": 1}}', "m needs input and output"],
    ['{"m": {"input": "10", "output": 1}}', "m.input must be a number"],
    ['{"m": {"input": 1, "output": -1}}', "m.output must be a number"],
    ['{"m": {"input": 1, "output": 1, "cached": 1}}', "m.cached is no field"],
    ['{"m": {"input": 1, "output": 1, "tiers": []}}', "m.tiers must give rates by tier"],
    ['{"m": {"input": 1, "output": 1, "tiers": {"flex": 0.5}}}', "m.tiers.flex needs input and output"],
    ['{"m": {"input": 1, "output": 1, "longContext": {"input": 2, "output": 2}}}', "m.longContext needs above"],
  ])("refuses %s", async (text, message) => {
    const { status, stderr } = await inspect(fileWith(chat(SMALL)), "--prices", fileWith(text));
    expect([status, unwrapped(stderr)]).toEqual([1, expect.stringContaining(message)]);
  });
});
