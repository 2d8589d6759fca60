import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonLines } from "../../../src/views/kit/json.ts";

const printed = (value) => [...jsonLines(value)].join("\n");

test("the pieces join to what JSON.stringify writes", () => {
  const property = fc.property(fc.jsonValue({ maxDepth: 6 }), (value) => {
    expect(printed(value)).toBe(JSON.stringify(value, null, 2));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("a generator is written as a list", () => {
  const lazy = { none: [].values(), threads: [{ items: [{ a: 1 }, { a: 2 }].values() }] };
  expect(printed(lazy)).toBe(JSON.stringify({ none: [], threads: [{ items: [{ a: 1 }, { a: 2 }] }] }, null, 2));
});

test("the controls that JSON allows and a terminal obeys are escaped, in keys too", () => {
  const value = { "\u009b": ["\u007f\u0085"] };
  expect(printed(value)).not.toMatch(/[\u007f-\u009f]/);
  expect(JSON.parse(printed(value))).toEqual(value);
});

test.each([255, 256, 257, 512, 600])("a list of %i rows is written as JSON.stringify writes it", (length) => {
  const document = { rows: Array.from({ length }, (_, n) => (n % 7 ? { n, source: { line: n } } : undefined)), end: 1 };
  expect([...jsonLines(document)].join("\n")).toBe(JSON.stringify(document, null, 2));
});
