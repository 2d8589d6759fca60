import fc from "fast-check";
import { expect, test } from "vitest";
import { GrowingMisses } from "../../../../src/analysis/context/cache/growing.ts";
import { cacheMisses } from "../../../../src/analysis/context/cache/misses.ts";
import { requestsOf } from "../../../../src/model/totals.ts";
import { linesOf, RECORDINGS, rolloutsIn } from "../../../support/files.js";
import { statesOf } from "../../../support/growing.js";
import { Rollout } from "../../../support/rollout.js";
import { runs } from "../../../support/runs.js";

const told = ({ request, missedTokens, cause, pauseMs }) => [request.source.line, missedTokens, cause, pauseMs];
const byLine = (misses) => misses.map(told).sort(([a], [b]) => a - b);
const found = (growing, thread) => byLine(requestsOf(thread.turns).map(growing.of(thread)).filter(Boolean));

function expectSameAfterEachLine(lines, every = 1) {
  const growing = new GrowingMisses();
  let line = 0;
  for (const thread of statesOf(lines))
    if (++line % every === 0) expect(found(growing, thread)).toEqual(byLine(cacheMisses(thread)));
}

/** Each takes the rollout, and the totals and turn ids so far. */
function stepsWith(usage) {
  const gain = ({ totals }, from = totals.at(-1)) => {
    totals.push(usage.map((tokens, part) => tokens + (from[part] ?? 0)));
    return totals.at(-1);
  };
  return {
    chat: (rollout, past) => rollout.chat(gain(past), usage),
    request: (rollout, past) => rollout.reasoning().answer().count(gain(past), usage),
    recorded: (rollout, past) => rollout.answer().usageRecord(`r${rollout.time}`, usage).count(gain(past), usage),
    begin: (rollout, past) => past.turnIds.push(rollout.turn().turnId),
    endOldest: (rollout, past) => rollout.end({ turn_id: past.turnIds.shift() }),
    unpaid: (rollout) => rollout.answer(),
    interrupted: (rollout, past) => gain(past) && rollout.turn().call(`c${rollout.time}`).abort(),
    restart: (rollout, past) => rollout.chat(gain(past, []), usage),
    rewind: (rollout, past) => rollout.chat(gain(past, past.totals.at(-3)), usage),
    rollback: (rollout) => rollout.event("thread_rolled_back", { num_turns: 1 }),
    compact: (rollout) => rollout.compacted(),
    pause: (rollout) => rollout.wait(7200),
  };
}

const step = fc.record({
  kind: fc.constantFrom("chat", "chat", "chat", ...Object.keys(stepsWith([]))),
  input: fc.noBias(fc.integer({ min: 10_000, max: 40_000 })),
  cachedShare: fc.constantFrom(0, 0.3, 0.6, 1),
  reasoning: fc.constantFrom(0, 3000),
});

test("the misses of a growing thread are those of the whole, whatever is written to it", () => {
  const steps = fc.array(step, { minLength: 10, maxLength: 25 });
  const property = fc.property(steps, fc.constantFrom(1, 7), (all, every) => {
    const [rollout, past] = [new Rollout(), { totals: [[0, 0, 0, 0]], turnIds: [] }];
    for (const { kind, input, cachedShare, reasoning } of all)
      stepsWith([input, 4000, Math.floor(input * cachedShare), reasoning])[kind](rollout, past);
    expectSameAfterEachLine(rollout.lines, every);
  });
  fc.assert(property, { numRuns: runs(150) });
});

test("the same holds for every recording", () => {
  for (const { folder } of RECORDINGS) for (const file of rolloutsIn(folder)) expectSameAfterEachLine(linesOf(file));
});

test("old turns are not gone over again, even after one in which Codex was killed", () => {
  const rollout = new Rollout().turn().answer().count([10_000, 10], [10_000, 10]);
  for (const turn of [2, 3, 4, 5]) rollout.chat([turn * 10_000, turn * 10], [10_000, 10]);
  const growing = new GrowingMisses();
  const thread = [...statesOf(rollout.lines)].at(-1);
  const missed = (misses) => misses.map(([, tokens]) => tokens);
  expect(missed(found(growing, thread))).toEqual([10_000, 10_000, 10_000, 10_000]);

  for (const request of requestsOf(thread.turns)) request.usage = { ...request.usage, cachedInput: 1000 };
  expect(missed(found(growing, thread))).toEqual([10_000, 10_000, 10_000, 9000]);
});
