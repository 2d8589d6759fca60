import fc from "fast-check";
import { expect, test } from "vitest";
import { ranked } from "../../../src/analysis/context/shares.ts";
import { add } from "../../support/files.js";

test("a ranking keeps what sorting everything would, and counts the rest", () => {
  const most = fc.constantFrom(0, 1, 3, Number.POSITIVE_INFINITY);
  fc.assert(
    fc.property(fc.array(fc.nat(20), { maxLength: 40, size: "max" }), most, (amounts, limit) => {
      const rows = amounts.map((tokens, index) => ({ tokens, index }));
      const sorted = rows.toSorted((a, b) => b.tokens - a.tokens);
      const rest = sorted.slice(limit).map(({ tokens }) => tokens);
      expect(ranked(rows, limit, ({ tokens }) => tokens)).toEqual({
        rows: sorted.slice(0, limit),
        rest: { rows: rest.length, tokens: add(rest) },
      });
    }),
  );
});
