import fc from "fast-check";
import { expect, test } from "vitest";
import { turnTime } from "../../src/analysis/time.ts";

const call = (startedAt, endedAt, more) => ({
  startedAt,
  endedAt,
  hosted: false,
  waitedMs: 0,
  queuedMs: 0,
  pauses: [],
  ...more,
});
const THREAD = { calls: { of: ({ toolCalls }) => toolCalls } };
const request = (startedAt, endedAt, ...toolCalls) => ({ startedAt, endedAt, toolCalls });

test("each moment counts once: for a hosted tool, else the model, else a tool, else a wait", () => {
  const approved = call(70, 80, { waitedMs: 50, waitedForPerson: true });
  const requests = [request(2, 20, call(5, 9, { hosted: true }), call(18, 30), approved), request(85, 95)];
  // Model: 2 to 20 less the search, and 85 to 95. Tools: the search, 20 to 30 and 70 to 80. Waiting: 30 to 70.
  expect(turnTime(THREAD, { startedAt: 0, endedAt: 100, requests })).toEqual({
    modelMs: 24,
    toolsMs: 24,
    waitingMs: 40,
    otherMs: 12,
  });
});

test("a queue, and a wait that was not for a person, are not waiting", () => {
  const calls = [call(40, 50, { waitedMs: 40, queuedMs: 30, waitedForPerson: true }), call(90, 100, { waitedMs: 40 })];
  const time = turnTime(THREAD, { startedAt: 0, endedAt: 100, requests: [request(0, 0, ...calls)] });
  expect(time).toMatchObject({ waitingMs: 10, otherMs: 70 });
});

test("a turn without times has no parts", () => {
  expect(turnTime(THREAD, { startedAt: null, endedAt: null, requests: [] })).toBeNull();
});

test("the parts are never negative and add up to the turn, whatever overlaps or lies outside it", () => {
  const time = fc.option(fc.nat(140));
  const more = fc.record({ hosted: fc.boolean(), waitedMs: fc.nat(50), waitedForPerson: fc.boolean() });
  const calls = fc.array(fc.tuple(time, time, more).map((parts) => call(...parts)));
  const requests = fc.array(fc.tuple(time, time, calls).map(([from, to, made]) => request(from, to, ...made)));
  const property = fc.property(requests, (all) => {
    const parts = Object.values(turnTime(THREAD, { startedAt: 20, endedAt: 120, requests: all }));
    expect([parts.every((ms) => ms >= 0), parts.reduce((a, b) => a + b)]).toEqual([true, 100]);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
