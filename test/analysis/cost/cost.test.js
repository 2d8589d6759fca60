import { calcPrice } from "@pydantic/genai-prices";
import fc from "fast-check";
import { expect, test } from "vitest";
import { costOf, usdOf } from "../../../src/analysis/cost/cost.ts";
import { createPricer } from "../../../src/analysis/cost/prices.ts";
import { UNKNOWN_SETTINGS } from "../../../src/model/request.ts";
import { costCell, costNote } from "../../../src/views/kit/columns.ts";

// gpt-5.4 costs $2.50 for a million tokens of input, and $5 in a request with more than 272,000.
test.each([
  [null, 5.000_005],
  ["interrupted", 5.000_005],
  ["migration", 2.500_002_5],
])("the long-context rate applies to one request, not to the sum that a migration left: %s", (onlyInTotal, usd) => {
  const usage = {
    input: 1_000_001,
    cachedInput: 0,
    cacheWriteInput: 0,
    output: 0,
    reasoningOutput: 0,
    total: 1_000_001,
  };
  const request = { usage, settings: { ...UNKNOWN_SETTINGS, model: "gpt-5.4" }, endedAt: null, onlyInTotal };
  expect(costOf([request], createPricer(new Map())).usd).toBeCloseTo(usd, 9);
});

test("whatever the model, tier, time and size, the cost is what the price library works out", () => {
  const pricer = createPricer(new Map());
  const request = fc.record({
    model: fc.constantFrom(
      "gpt-5",
      "gpt-5.4",
      "gpt-5.6-sol",
      "o3",
      "claude-sonnet-4-5",
      "gemini-2.5-pro",
      "deepseek-chat",
    ),
    serviceTier: fc.constantFrom(null, "priority", "flex"),
    endedAt: fc.nat(2 * 365 * 24 * 60).map((minutes) => Date.parse("2025-01-01") + minutes * 60_000),
    tokens: fc.tuple(fc.nat(200_000), fc.nat(200_000), fc.nat(50_000), fc.nat(50_000)),
  });
  fc.assert(
    fc.property(request, ({ model, serviceTier, endedAt, tokens: [plain, cachedInput, cacheWriteInput, output] }) => {
      const input = plain + cachedInput + cacheWriteInput;
      const usage = { input, cachedInput, cacheWriteInput, output, reasoningOutput: 0, total: input + output };
      const { total_price: usd } = calcPrice(
        {
          input_tokens: input,
          cache_read_tokens: cachedInput,
          cache_write_tokens: cacheWriteInput,
          output_tokens: output,
        },
        model,
        { timestamp: new Date(endedAt), priceContext: serviceTier ? { service_tier: serviceTier } : undefined },
      );
      const settings = { ...UNKNOWN_SETTINGS, model, serviceTier };
      expect(costOf([{ usage, settings, endedAt }], pricer).usd).toBeCloseTo(usd, 9);
    }),
    { numRuns: 500 },
  );
});

const requestTo = (model) => ({
  usage: { input: 1000, cachedInput: 0, cacheWriteInput: 0, output: 0, reasoningOutput: 0, total: 1000 },
  settings: { ...UNKNOWN_SETTINGS, model },
  endedAt: null,
});

test("gpt-reserve takes the price of the model that it is, unless the user's list names it", () => {
  const luna = ["gpt-5.6-luna", { input: 2, output: 0 }];
  const usd = (...list) => usdOf(requestTo("gpt-reserve"), createPricer(new Map(list)));
  expect(usd()).toBe(calcPrice({ input_tokens: 1000 }, "gpt-5.6-luna").total_price);
  expect(usd(luna)).toBe(0.002);
  expect(usd(luna, ["gpt-reserve", { input: 3, output: 0 }])).toBe(0.003);
});

test("a cost that leaves a model out is marked as a lower bound, and the note names the model", () => {
  const pricer = createPricer(new Map([["known", { input: 2000, output: 0 }]]));
  const cost = (...models) => costOf(models.map(requestTo), pricer);
  expect([cost("known"), cost("known", "secret"), cost("secret")].map(costCell)).toEqual([
    "$2.00",
    "$2.00+",
    "unpriced",
  ]);
  expect(costNote(cost("known", "secret"))).toContain(
    "for secret, so a cost with + leaves out 1,000 tokens (50% of all)",
  );
  expect(usdOf(requestTo("secret"), pricer)).toBeNull();
});
