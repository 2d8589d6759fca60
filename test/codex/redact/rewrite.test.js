import fc from "fast-check";
import { expect, test } from "vitest";
import { rewrite } from "../../../src/codex/redact/rewrite.ts";

/** Replaces every string with the keys that lead to it. */
const pathRule = (path) => ({
  string: () => path,
  number: (written) => written,
  field: (key) => ({ key: key.toUpperCase(), rule: pathRule(`${path}/${key}`) }),
  whole: () => null,
});

const unchanged = {
  string: (value) => value,
  number: (written) => written,
  field: (key) => ({ key, rule: unchanged }),
  whole: () => null,
};

test("every value gets the rule of its place, also after an empty or a nested one", () => {
  expect(rewrite('{"a":[{"b":"x"},{},"y",[]],"c":{"d":"\\\\","e":"\\"}"},"f":"z"}', pathRule(""))).toBe(
    '{"A":[{"B":"/a/b"},{},"/a",[]],"C":{"D":"/c/d","E":"/c/e"},"F":"/f"}',
  );
});

test("an object or an array can be replaced as a whole, whatever its strings hold", () => {
  const closed = { ...unchanged, whole: (container, written) => JSON.stringify(`${container} ${written().length}`) };
  const outermost = { ...unchanged, field: (key) => ({ key, rule: closed }) };
  expect(rewrite('{"a":{"b":["}\\"]"]},"c":[[1]],"d":2}', outermost)).toBe('{"a":"object 14","c":"array 5","d":2}');
});

test("blanks and the spelling of numbers stay", () => {
  const json = '{ "used": 5.0, "big": 12345678901234567890, "on": [true, false, null] }\r';
  expect(rewrite(json, unchanged)).toBe(json);
});

test("a rule that changes nothing gives any JSON back", () => {
  fc.assert(fc.property(fc.json({ stringUnit: "binary" }), (json) => rewrite(json, unchanged) === json));
});

test("deep nesting and a string of many escapes do not overflow the stack", () => {
  const json = `${"[".repeat(50_000)}"${"\\n".repeat(2_000_000)}"${"]".repeat(50_000)}`;
  expect(rewrite(json, unchanged) === json).toBe(true);
});
