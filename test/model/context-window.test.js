import { expect, test } from "vitest";
import { contextLeft, explainContextLeft } from "../../src/model/context-window.ts";
import { CURRENT_TRAITS } from "../../src/model/origin.ts";

// Of a window of 112,000 tokens, 100,000 can be filled.
const size = (tokens, traits, window = 112_000) => ({
  tokens,
  reasoningTokens: 10_000,
  window,
  screen: { ...CURRENT_TRAITS.screen, ...traits },
});

test.each([
  ["today's formula rounds", size(52_400), 60],
  ["the first 12,000 tokens are free", size(5000), 100],
  ["it never falls below zero", size(200_000), 0],
  ["early versions cut the percentage", size(52_400, { roundsDown: true }), 59],
  ["and leave reasoning out", size(52_400, { leavesOutReasoning: true }), 70],
  ["a window within the baseline has nothing left", size(5000, {}, 12_000), 0],
  ["without a window it is unknown", size(5000, {}, null), null],
])("%s", (_, context, percent) => {
  expect(contextLeft(context)).toBe(percent);
});

test("/status and the default limit go by the raw window", () => {
  expect(explainContextLeft(size(56_000, { statusUsesRawWindow: true }, 95_000))).toMatchObject({
    percent: 47,
    status: { window: 100_000, percent: 50 },
    compactsAt: { tokens: 90_000, percent: 6 },
  });
});
