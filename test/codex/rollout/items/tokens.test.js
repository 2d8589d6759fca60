import fc from "fast-check";
import { expect, test } from "vitest";
import { guessTokensInJson } from "../../../../src/codex/rollout/items/json-tokens.ts";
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

test("the guess is the same from a text and from its JSON, whatever follows it", () => {
  const text = fc.string({
    unit: fc.constantFrom(...'antuZ09  "\\/\n\t\ré日😀', "=".repeat(40)),
    maxLength: 200,
    size: "max",
  });
  fc.assert(
    fc.property(text, text, (value, more) => {
      const bytes = Buffer.from(JSON.stringify([value, more]));
      expect(guessTokensInJson(bytes, 2, bytes.length)).toBe(guessTokens(value));
    }),
    { numRuns: 500 },
  );
});

test.each(["\u001b[0m one two three four", "one two three four \u001b[0m"])(
  "there is no guess from JSON with a character's number: %j",
  (text) => {
    const bytes = Buffer.from(JSON.stringify(text));
    expect(guessTokensInJson(bytes, 1, bytes.length)).toBeNull();
  },
);
