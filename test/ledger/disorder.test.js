import fc from "fast-check";
import { expect, test } from "vitest";
import { durationMs, threadTotals } from "../../src/model/totals.ts";
import { add, fileWith, linesOf, RECORDINGS, rolloutsIn, textOf } from "../support/files.js";
import { runs } from "../support/runs.js";
import { sessionIn } from "./load.js";

const FILES = RECORDINGS.flatMap(({ folder }) => rolloutsIn(folder));

function intervalsOf({ turns }) {
  const installs = turns
    .flatMap((turn) => [...turn.compactions, ...turn.newWindows])
    .flatMap(({ install }) => install ?? []);
  return [...turns, ...turns.flatMap(({ requests }) => requests), ...installs];
}

test("whichever two lines are swapped, any needs give the same totals, no duration is negative and the steps add up", async () => {
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...FILES), fc.nat(), fc.nat(), async (file, from, to) => {
      const lines = linesOf(file);
      const [a, b] = [from, to].map((index) => 1 + (index % (lines.length - 1)));
      const swapped = lines.with(a, lines[b]).with(b, lines[a]);
      const changed = fileWith(textOf(swapped));
      const [{ threads }, lean] = [await sessionIn(changed, ["history", "calls"]), await sessionIn(changed, [])];
      expect(threads.map(threadTotals)).toEqual(lean.threads.map(threadTotals));
      for (const thread of threads) {
        expect(
          intervalsOf(thread)
            .filter((interval) => durationMs(interval) < 0)
            .map(({ source }) => source),
        ).toEqual([]);
        if (!thread.counter) continue;
        const { steps, finalTotal, sumOfLast } = thread.counter;
        const { total } = threadTotals(thread).usage;
        expect(total + add(steps.map(({ inTotal }) => inTotal.total))).toBe(finalTotal.total);
        expect(total + add(steps.map(({ inLast }) => inLast))).toBe(sumOfLast);
      }
    }),
    { seed: 1, numRuns: runs(300) },
  );
});
