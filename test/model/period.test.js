import { expect, test } from "vitest";
import { ALL_TIME, inPeriod, requestInPeriod, threadInPeriod, turnInPeriod } from "../../src/model/period.ts";

const period = { from: 100, to: 200 };

test("a period holds its start and not its end", () => {
  expect([99, 100, 199, 200].map((time) => inPeriod(period, time))).toEqual([false, true, true, false]);
});

test("an unknown time lies only in the period without bounds", () => {
  const periods = [ALL_TIME, period, { ...ALL_TIME, to: 200 }, { ...ALL_TIME, from: 100 }];
  expect(periods.map((one) => inPeriod(one, null))).toEqual([true, false, false, false]);
});

test("a request lies where it ended, or else where its thread began", () => {
  expect(requestInPeriod(period, { startedAt: 150, endedAt: 250 }, { createdAt: 150 })).toBe(false);
  expect(requestInPeriod(period, { startedAt: 50, endedAt: 150 }, { createdAt: 0 })).toBe(true);
  expect(requestInPeriod(period, { startedAt: null, endedAt: null }, { createdAt: 150 })).toBe(true);
});

test("a turn lies where its requests do, or else where it began", () => {
  const turn = (startedAt, ...ends) => ({ startedAt, requests: ends.map((endedAt) => ({ endedAt })) });
  const turns = [turn(50, 60, 150), turn(150, 250), turn(150), turn(50)];
  expect(turns.map((one) => turnInPeriod(period, one, { createdAt: 0 }))).toEqual([true, false, true, false]);
  expect(threadInPeriod(period, { createdAt: 0, turns: [turn(50, 60), turn(250, 260)] })).toBe(false);
  expect(threadInPeriod(period, { createdAt: 150, turns: [] })).toBe(true);
});
