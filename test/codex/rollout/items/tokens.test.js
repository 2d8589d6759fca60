import { expect, test } from "vitest";
import { guessTokens } from "../../../../src/codex/rollout/items/tokens.ts";

test.each([
  ["", 0],
  ["one two three", 3],
  ["fetchUserName", 3],
  ["internationalisations", 3],
  ["1234567", 3],
  ["line 12", 3],
  ["a.b", 2.3],
  ["a\nb", 3],
  ["    return", 2],
  ["日本語です", 3],
  ["7".repeat(300), 100],
  ["a".repeat(700), 100],
])("%j is guessed at %d tokens", (text, tokens) => {
  expect(guessTokens(text)).toBeCloseTo(tokens, 0);
});
