import { expect, test } from "vitest";
import { Counter } from "../../../src/ledger/counter/counter.ts";
import { count, moment, usage } from "../events.js";

const FIRST = count([100, 10]);
const SECOND = count([300, 30], [200, 20]);
const BASELINE = (counter) => counter.expectBaseline();
const recorded =
  (tokens) =>
  (counter, { source }) => {
    const request = { usage: usage(tokens), source };
    counter.record(request, request.usage);
  };

/** Takes `token_count` events, and functions that do something else to the counter. Steps are [cause, in total, in last]. */
function follow(events, { awaitsUsage = true } = {}) {
  const counter = new Counter();
  const verdicts = events.flatMap((event, index) => {
    if (typeof event !== "function") return counter.count(event, moment(index + 1), awaitsUsage);
    event(counter, moment(index + 1));
    return [];
  });
  const steps = counter.steps.map(({ cause, inTotal, inLast }) => [cause, inTotal.total, inLast]);
  return { counter, verdict: verdicts.at(-1), is: verdicts.map(({ is }) => is), steps };
}

test.each([
  ["extends the chain", count([700, 70], [400, 40]), "request", []],
  ["has the usage of the one before", count([500, 50], [200, 20]), "request", []],
  ["repeats the last", SECOND, "repeat", [["repeated-count", 0, 220]]],
  ["repeats an earlier one", FIRST, "repeat", [["repeated-count", 0, 110]]],
  ["repeats a total with another last usage", count([300, 30], [5, 5]), "repeat", [[null, 0, 10]]],
  ["starts again from zero", count([400, 40]), "request", [["counter-restart", -330, 0]]],
  ["goes on from an earlier total", count([500, 50], [400, 40]), "request", [["counter-rewind", -220, 0]]],
  ["goes on from an unknown total", count([705, 70], [400, 40]), "request", [[null, 5, 0]]],
  ["is an estimate", count([300, 30], 75), "estimate", [["context-estimate", 0, 75]]],
  ["is all zeros", count([300, 30], 0), "empty", []],
  ["fills the window", count(100_000, 99_670), "overflow", [["overflow-fill", 99_670, 99_670]]],
])("a token_count that %s", (_, third, is, steps) => {
  expect(follow([FIRST, SECOND, third])).toMatchObject({ is: ["request", "request", is], steps });
});

test("a total that only differs in its cached tokens breaks the chain", () => {
  expect(follow([FIRST, count([300, 30, 50], [200, 20])]).steps).toEqual([[null, 0, 0]]);
});

test("going on from another branch is a second writer", () => {
  expect(follow([FIRST, SECOND, count([150, 15], [50, 5]), count([700, 70], [400, 40])]).steps).toEqual([
    ["counter-rewind", -220, 0],
    ["second-writer", 165, 0],
  ]);
});

test("an overflow's fill, written again, is a repeat", () => {
  const fill = count(100_000, 99_890);
  expect(follow([FIRST, fill, fill]).is).toEqual(["request", "overflow", "repeat"]);
});

test("an estimate with an older total leaves the chain where it was", () => {
  expect(follow([FIRST, SECOND, count([100, 10], 75), count([700, 70], [400, 40])]).steps).toEqual([
    ["context-estimate", 0, 75],
  ]);
});

test("a first token_count that is an estimate gives the total to go on from", () => {
  expect(follow([count([900, 90], 75), count([1000, 100], [100, 10])]).steps).toEqual([
    ["inherited", 990, 0],
    ["context-estimate", 0, 75],
  ]);
});

test("after another file, a first token_count is a request only if a response waits for it", () => {
  expect(follow([BASELINE, SECOND])).toMatchObject({
    verdict: { is: "request", mayRepeatParent: true },
    steps: [["inherited", 110, 0]],
  });
  expect(follow([BASELINE, SECOND], { awaitsUsage: false })).toMatchObject({
    is: ["repeat"],
    steps: [
      ["inherited", 330, 0],
      ["inherited", 0, 220],
    ],
  });
});

test("only the first token_count after another file can go on from it", () => {
  expect(follow([BASELINE, FIRST, count([705, 70], [400, 40])]).steps).toEqual([[null, 225, 0]]);
});

test.each([
  ["to zero", count([400, 40]), -330],
  ["by a repeat", FIRST, -220],
  ["by an estimate", count([100, 10], 75), -220],
])("a revert takes the total back %s", (_, first, tokens) => {
  const { steps, verdict } = follow([FIRST, SECOND, BASELINE, first]);
  expect([steps[0], verdict.mayRepeatParent ?? false]).toEqual([["counter-rewind", tokens, 0], false]);
});

test("a token_count takes in the newest records, and those before them are outside the counter", () => {
  expect(follow([FIRST, recorded([50, 5]), recorded([200, 20]), SECOND])).toMatchObject({
    verdict: { is: "recorded", requests: [{ usage: { total: 220 } }] },
    steps: [["outside-counter", -55, -55]],
  });
  expect(follow([FIRST, recorded([200, 20]), FIRST])).toMatchObject({
    is: ["request", "repeat"],
    steps: [
      ["repeated-count", 0, 110],
      ["outside-counter", -220, -220],
    ],
  });
});

test("a record is matched when the total has jumped, by its usage or by the total before it", () => {
  expect(follow([FIRST, recorded([200, 20]), count([305, 30], [200, 20])])).toMatchObject({
    is: ["request", "recorded"],
    steps: [[null, 5, 0]],
  });
  expect(follow([FIRST, SECOND, recorded([400, 40]), count([500, 50], [100, 10])])).toMatchObject({
    verdict: { is: "recorded" },
    steps: [
      ["counter-rewind", -220, 0],
      ["stale-last", 0, -330],
    ],
  });
  expect(follow([FIRST, recorded([50, 5]), SECOND]).verdict.is).toBe("request");
});

test.each([
  ["the request before's", [FIRST, SECOND], [200, 20], "stale-last"],
  ["an estimate", [FIRST, SECOND], 75, "stale-last"],
  ["the line before's", [FIRST, SECOND, FIRST], [100, 10], "stale-last"],
  ["from before this file", [count([300, 30], 75)], [7, 7], "stale-last"],
  ["no earlier one", [FIRST, SECOND], [7, 7], null],
])("a last usage that is not its record's, but %s", (_, before, last, cause) => {
  const { steps } = follow([...before, recorded([400, 40]), count([700, 70], last)]);
  expect(steps.at(-1)).toEqual([cause, 0, usage(last).total - 440]);
});

test("one token_count can take in two records", () => {
  const { steps } = follow([FIRST, recorded([50, 5]), recorded([150, 15]), count([300, 30], [150, 15])]);
  expect(steps).toEqual([["stale-last", 0, -55]]);
});

test("a provider's odd numbers keep their total, but an altered line is not taken for them", () => {
  expect(follow([count([100, 10, 0, 50, 160])])).toMatchObject({
    verdict: { usage: { input: 100, output: 60, total: 160 } },
    steps: [["odd-usage", 0, 0]],
  });
  expect(follow([FIRST, count([300, 30], [200, 20, 0, 0, 221])])).toMatchObject({
    verdict: { usage: { total: 220 } },
    steps: [
      [null, -1, 0],
      [null, 1, 1],
    ],
  });
});

test.each([
  ["a request", [FIRST], count([700, 70], [400, 40]), 220],
  ["an estimate", [FIRST], count([300, 30], 75), 220],
  ["a request with its record", [FIRST, recorded([400, 40])], count([700, 70], [400, 40]), 220],
  ["nothing", [FIRST], SECOND, null],
  ["a record that is not yet in the total", [FIRST, recorded([200, 20])], count([700, 70], [400, 40]), null],
  ["another writer's total", [FIRST, SECOND, count([150, 15], [50, 5])], count([700, 70], [400, 40]), null],
  ["a total from another file", [BASELINE], SECOND, null],
  ["less output than before", [FIRST], count([700, 45], [400, 40]), null],
])("the gain before %s", (_, before, next, tokens) => {
  expect(follow(before).counter.gainBefore(next)?.total ?? null).toBe(tokens);
});

test("a repeat of a total that holds a gain is a repeat, and one of a total from another file is inherited", () => {
  const gain = (counter, now) => counter.takeGain(usage([200, 20]), {}, now);
  expect(follow([FIRST, gain, SECOND]).steps.at(-1)[0]).toBe("repeated-count");
  expect(follow([count([300, 30], 75), SECOND]).steps.at(-1)[0]).toBe("inherited");
});

test("a repeat takes in no record, although that has the same usage", () => {
  expect(follow([FIRST, recorded([100, 10]), FIRST]).is).toEqual(["request", "repeat"]);
});
