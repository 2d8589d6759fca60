import fc from "fast-check";
import { expect, test } from "vitest";
import { turnFinder } from "../../../src/analysis/context/steps.ts";

test("a request's turn is found in whatever order it is asked for, and a stranger has none", () => {
  const sizes = fc.array(fc.nat(4), { maxLength: 6 });
  fc.assert(
    fc.property(sizes, fc.array(fc.nat(30)), fc.boolean(), (counts, places, inOrder) => {
      const turns = counts.map((length, turn) => ({ requests: Array.from({ length }, () => ({ turn })) }));
      const requests = turns.flatMap((turn) => turn.requests);
      const asked = (inOrder ? places.toSorted((a, b) => a - b) : places).map((place) => requests[place] ?? {});
      const turnOf = turnFinder({ turns });
      expect(asked.map((request) => turns.indexOf(turnOf(request)))).toEqual(asked.map(({ turn }) => turn ?? -1));
    }),
    { seed: 1 },
  );
});
