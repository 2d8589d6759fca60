import fc from "fast-check";
import { expect, test } from "vitest";
import { limits, Metered, timeAt, windowsIn } from "./metered.js";

test.each([
  ["15 seconds", 200.25],
  ["11 minutes", 211],
  ["hours", 60],
])("a second counter whose date is %s off opens no window and makes no rise", async (_, resets) => {
  const stray = limits(5, { resets });
  const rollout = new Metered().work(1, 10, stray, limits(52), limits(53), stray, stray, limits(55), stray);
  expect(await windowsIn(rollout)).toMatchObject([
    {
      firstPercent: 52,
      lastPercent: 55,
      resetsAt: timeAt(200),
      strayReadings: 4,
      usage: { total: 70 },
      endedEarly: null,
    },
  ]);
});

test("a stray counter can begin above the true one", async () => {
  const stray = limits(9, { resets: 100 });
  const rollout = new Metered().work(1, 1, limits(2), stray, limits(3), limits(7), limits(11), limits(12));
  expect(await windowsIn(rollout)).toMatchObject([{ lastPercent: 12, rises: [{ to: 3 }, { to: 7 }, {}, {}] }]);
});

test("a single stray reading at a turn's end is no new window", async () => {
  const rollout = new Metered().work(50, 1, limits(60), limits(61), limits(4, { resets: 310 }));
  expect(await windowsIn(rollout)).toMatchObject([{ lastPercent: 61, usage: { total: 3 } }]);
});

test("a counter that takes over after alternating is an early reset", async () => {
  const fresh = (percent) => limits(percent, { resets: 302 });
  const rollout = new Metered().work(1, 1, limits(80), fresh(0), limits(80), ...[1, 2, 3, 4, 5, 6].map(fresh));
  expect(await windowsIn(rollout)).toMatchObject([
    { lastPercent: 80, endedEarly: { by: "reset" } },
    { firstPercent: 1, lastPercent: 6 },
  ]);
});

test("a date that moves away and back, while the percentage climbs through, is of one window", async () => {
  const moved = (percent) => limits(percent, { resets: 290 });
  const first = new Metered().work(1, 100, limits(60), limits(61), moved(63), moved(70), moved(78));
  expect(await windowsIn(first, new Metered(9).ask(10, 1, limits(80)))).toMatchObject([
    { firstPercent: 60, lastPercent: 80, usage: { total: 501 }, steepest: [{ usage: { total: 500 } }] },
  ]);
});

test("a date that rolls on with the clock is of one window, until the percentage falls", async () => {
  const rollout = new Metered();
  for (const [n, percent] of [70, 80, 90, 0, 10].entries())
    rollout.ask(1 + 10 * n, 1, limits(percent, { resets: 150 + 10 * n }));
  expect(await windowsIn(rollout)).toMatchObject([{ firstPercent: 70, lastPercent: 90 }, { lastPercent: 10 }]);
});

test("wherever stray readings fall, the window is the one that the true readings show", async () => {
  const step = fc.record({ gain: fc.nat(3), strays: fc.nat(3) });
  await fc.assert(
    fc.asyncProperty(
      fc.array(step, { minLength: 2, maxLength: 12 }),
      fc.constantFrom(200.2, 230, 120),
      async (steps, resets) => {
        let percent = 20;
        const readings = [limits(percent)];
        for (const { gain, strays } of steps) {
          percent += gain;
          readings.push(...Array(strays).fill(limits(3, { resets })), limits(percent));
        }
        expect(await windowsIn(new Metered().work(1, 1, ...readings))).toMatchObject([
          { firstPercent: 20, lastPercent: percent, usage: { total: readings.length } },
        ]);
      },
    ),
    { numRuns: 30 },
  );
});
