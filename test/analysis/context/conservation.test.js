import fc from "fast-check";
import { expect, test } from "vitest";
import { cacheMisses } from "../../../src/analysis/context/cache/misses.ts";
import { analyseContext } from "../../../src/analysis/context/context.ts";
import { apportion } from "../../../src/analysis/context/items/sizing.ts";
import { pollingRuns } from "../../../src/analysis/context/polling.ts";
import { add, linesOf, RECORDINGS, rolloutsIn, textOf } from "../../support/files.js";
import { runs } from "../../support/runs.js";
import { Billed, threadOf, words } from "./support.js";

const diagnosesOf = (thread) => ({
  misses: cacheMisses(thread).map(({ request, missedTokens, cause, cachedUpTo }) => [
    request.source.line,
    missedTokens,
    cause,
    cachedUpTo.part,
  ]),
  polls: pollingRuns(thread).map(({ source, inputTokens }) => [source.line, inputTokens]),
});

async function expectToAddUp(rollout) {
  const thread = await threadOf(rollout);
  const { samples, items, totals, compactions, uncached } = analyseContext(thread);
  expect(samples.map(({ tokens }) => add(tokens))).toEqual(samples.map(({ request }) => request.usage.input));
  expect([samples.length, add(items.map((item) => item.carriedTokens))]).toEqual([
    totals.recordedRequests,
    totals.usage.input,
  ]);
  for (const { kept, nextInput } of compactions) expect(add(kept.map(({ tokens }) => tokens))).toBe(nextInput ?? 0);
  const { uncachedTokens, ...parts } = uncached;
  expect([uncachedTokens, add(Object.values(parts))]).toEqual(
    Array(2).fill(totals.usage.input - totals.usage.cachedInput),
  );
  const figures = [
    ...samples.flatMap(({ tokens }) => tokens),
    ...items.map((item) => item.carriedTokens),
    ...Object.values(parts),
  ];
  expect(figures.filter((figure) => !(Number.isInteger(figure) && figure >= 0))).toEqual([]);
  expect(diagnosesOf(await threadOf(rollout, ["history"]))).toEqual(diagnosesOf(thread));
}

test.each(RECORDINGS)("everything adds up, wherever the file ends: $name", async ({ folder }) => {
  const cutShort = (file, cut) =>
    expectToAddUp(textOf(linesOf(file).filter((_, index, all) => index === 0 || index < all.length - cut)));
  await fc.assert(fc.asyncProperty(fc.constantFrom(...rolloutsIn(folder)), fc.nat(30), cutShort), { numRuns: 4 });
});

const STEPS = {
  run: (rollout, input, cached, size) => rollout.run(input, cached, { output: words(size) }),
  reason: (rollout, input, cached, size) => rollout.run(input, cached, { reasoning: size }),
  search: (rollout, input, cached) => rollout.search().run(input, cached),
  prompt: (rollout, _, __, size) => rollout.answer().end().turn(words(size)),
  rollBack: (rollout) => rollout.end().event("thread_rolled_back", { num_turns: 1 }).turn(),
  compact: (rollout) => rollout.compacted(),
};

test("everything adds up, whatever the input does", async () => {
  const step = fc.tuple(
    fc.constantFrom("run", "run", ...Object.keys(STEPS)),
    fc.integer({ min: -8000, max: 9000 }),
    fc.nat(10),
    fc.nat(500),
  );
  const property = fc.asyncProperty(fc.array(step, { maxLength: 30, size: "max" }), (steps) => {
    const rollout = new Billed().turn();
    let input = 9000;
    for (const [name, change, cachedTenths, size] of steps) {
      input = Math.max(1, input + change);
      STEPS[name](rollout, input, Math.floor((input * cachedTenths) / 10), size);
    }
    return expectToAddUp(rollout);
  });
  await fc.assert(property, { numRuns: runs(150) });
});

test("shares are whole numbers that add up", () => {
  const weights = fc.array(fc.double({ min: 0, max: 1e6, noNaN: true }), { minLength: 1 });
  fc.assert(
    fc.property(fc.nat(1e9), weights, (total, some) => {
      const shares = apportion(total, some);
      expect([add(shares), shares.every((share) => Number.isInteger(share) && share >= 0)]).toEqual([total, true]);
    }),
  );
});
