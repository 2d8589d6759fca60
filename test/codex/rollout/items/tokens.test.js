import fc from "fast-check";
import { expect, test } from "vitest";
import { guessTokens, guessTokensInJson } from "../../../../src/codex/rollout/items/tokens.ts";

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

test("the guess is the same from a text and from its JSON, however that is escaped", () => {
  const text = fc.string({ unit: fc.constantFrom(...'antuZ09  "\\/\n\t\r\u001bé日😀'), maxLength: 200, size: "max" });
  const inAscii = (json) => json.replace(/[^ -~]|Z/g, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`);
  fc.assert(
    fc.property(text, fc.constantFrom(String, inAscii), (value, rewritten) => {
      const bytes = Buffer.from(`${rewritten(JSON.stringify(value))},"more":"text"}`);
      expect(guessTokensInJson(bytes, 1, bytes.length)).toBe(guessTokens(value));
    }),
  );
});
