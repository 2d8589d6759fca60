import { expect, test } from "vitest";
import { costOf } from "../../../src/analysis/cost/cost.ts";
import { createPricer } from "../../../src/analysis/cost/prices.ts";
import { UNKNOWN_SETTINGS } from "../../../src/model/request.ts";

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
