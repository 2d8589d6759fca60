import fc from "fast-check";
import { expect, test } from "vitest";
import { Filler } from "../../../src/codex/redact/filler.ts";
import { guessTokens } from "../../../src/codex/rollout/items/tokens.ts";

const anyText = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.string({ unit: "binary-ascii", size: "large" }),
  fc.lorem({ maxCount: 200 }),
);

const sizes = (text) => [text.length, Buffer.byteLength(text), Buffer.byteLength(JSON.stringify(text))];

test.each(["name", "prose", "code"])("%s filler has the text's characters, bytes, and bytes in JSON", (kind) => {
  const filler = new Filler();
  fc.assert(
    fc.property(anyText, (text) => {
      expect(sizes(filler[kind](text))).toEqual(sizes(text));
    }),
    { numRuns: 300 },
  );
});

test("equal texts get equal filler, and different ones of one length do not", () => {
  const filler = new Filler();
  const texts = Array.from({ length: 1000 }, (_, index) => `task ${String(index).padStart(4, "0")}`);
  for (const kind of ["name", "prose", "digits"]) {
    const replaced = texts.map((text) => filler[kind](text));
    expect(new Set(replaced).size).toBe(texts.length);
    expect(texts.map((text) => filler[kind](text))).toEqual(replaced);
  }
});

test("a guess at a text cannot be checked against its filler", () => {
  expect(new Filler().name("hunter2")).toBe(new Filler().name("letmein"));
  // Neither the lengths of the words nor the places of the line breaks show.
  expect(new Filler().prose("we fire\nthe boss")).toBe(new Filler().prose("keep\nall of them"));
});

test.each([
  ["prose", "The discount is applied twice when the cart holds more than one item. ".repeat(30)],
  ["code", "function total(cart) {\n  return cart.items.reduce((sum, { price }) => sum + price, 0);\n}\n".repeat(30)],
  ["hashes", "9f2a2a2 e18a4ee 7322c5e 70d41f2 ".repeat(50)],
  ["a padded table", `name${" ".repeat(60)}size\n`.repeat(50)],
  ["Japanese", "割引が二回適用されています。".repeat(40)],
])("filler for %s weighs within a fiftieth of its tokens", (_, text) => {
  expect(Math.abs(guessTokens(new Filler().prose(text)) / guessTokens(text) - 1)).toBeLessThan(0.02);
});

test("the numbers of a session's scripts stay apart, even short ones", () => {
  const filler = new Filler();
  for (const word of "abcdefghijk") filler.name(word);
  expect(new Set(Array.from({ length: 100 }, (_, id) => filler.digits(String(id)))).size).toBe(100);
});

test("a number becomes a JSON number of the same length", () => {
  const filler = new Filler();
  for (const written of ["7", "42", "-1.5e10", "4111111111111111"]) {
    expect(filler.digits(written)).toMatch(new RegExp(`^(?!0.)\\d{${written.length}}$`));
  }
});
