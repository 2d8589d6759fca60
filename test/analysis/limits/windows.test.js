import fc from "fast-check";
import { expect, test } from "vitest";
import { json } from "../../support/cli.js";
import { add, RECORDINGS } from "../../support/files.js";
import { limits, Metered, timeAt, windowsIn } from "./metered.js";

const brief = (windows) => windows.map((one) => [one.firstPercent, one.lastPercent, one.usage.total]);

test("readings whose reset time wanders by seconds are of one window, whichever session wrote them", async () => {
  const one = new Metered().ask(1, 1, limits(10)).ask(3, 100, limits(15, { resets: 200.25 }));
  const windows = await windowsIn(one, new Metered(1).ask(2, 10, limits(12, { resets: 199.9 })));
  expect(brief(windows)).toEqual([[10, 15, 111]]);
  expect(windows[0].sessions.map(({ usage }) => usage.total)).toEqual([101, 10]);
});

test("a window ends at its reset date", async () => {
  const windows = await windowsIn(new Metered().ask(1, 1, limits(90)).ask(210, 10, limits(2, { resets: 510 })));
  expect(windows).toMatchObject([
    { resetsAt: timeAt(200), usage: { total: 1 }, endedEarly: null },
    { resetsAt: timeAt(510), usage: { total: 10 }, rises: [] },
  ]);
});

test.each([
  ["is reset early with a new date", limits(1, { resets: 350 }), "reset"],
  ["is reset early and keeps its date", limits(1), "reset"],
  ["gets a new date", limits(81, { resets: 900 }), "new-date"],
])("a window that %s is split there, and no token is in both", async (_, later, by) => {
  const windows = await windowsIn(new Metered().ask(1, 1, limits(80)).ask(50, 10, later).ask(51, 100, later));
  expect(windows).toMatchObject([
    { usage: { total: 1 }, endedEarly: { by, at: timeAt(50) } },
    { usage: { total: 110 }, endedEarly: null },
  ]);
});

test("an old reading that is written after a long tool call is no reset", async () => {
  const slow = new Metered().turn().wait(1).call("a").at(40).result("a").spend(1, limits(10)).end();
  const quick = new Metered(1).ask(2, 10, limits(10)).ask(3, 100, limits(30));
  expect(brief(await windowsIn(slow, quick))).toEqual([[10, 30, 111]]);
});

test("one low reading between high ones is no reset", async () => {
  const rollout = new Metered().ask(1, 1, limits(30)).ask(2, 10, limits(20)).ask(3, 100, limits(31));
  expect(await windowsIn(rollout)).toMatchObject([{ rises: [{ from: 30, to: 31 }] }]);
});

test("nor is a row of low readings after which the percentage leaps back", async () => {
  const rollout = new Metered().work(
    1,
    1,
    ...[90, 92, 60, 60, 61, 61, 61, 88, 88, 89, 91, 93].map((percent) => limits(percent)),
  );
  expect(await windowsIn(rollout)).toMatchObject([{ rises: [{ to: 92 }, { to: 93 }] }]);
});

test("a window does not end where an account that was already in use signs in", async () => {
  const other = (percent) => limits(percent, { resets: 100 });
  for (const percent of [5, 70]) {
    const windows = await windowsIn(new Metered().ask(1, 1, limits(40)).ask(20, 10, other(percent)));
    expect(windows).toMatchObject([{ endedEarly: null }, { usage: { total: 10 } }]);
  }
});

test("an unused window, whose reset date moves with the clock, is one window", async () => {
  const rollout = new Metered();
  for (const minutes of [1, 20, 40]) rollout.ask(minutes, 1, limits(0, { resets: minutes + 300 }));
  expect(brief(await windowsIn(rollout.ask(41, 1, limits(1, { resets: 340 }))))).toEqual([[0, 1, 4]]);
});

test("without reset dates, a fall or a whole window's time begins a new one", async () => {
  const rollout = new Metered();
  const readings = [1, 40, 2, 41, 100, 3, 500, 7];
  for (let n = 0; n < readings.length; n += 2) rollout.ask(readings[n], 1, limits(readings[n + 1], { resets: null }));
  expect(brief(await windowsIn(rollout))).toEqual([
    [40, 41, 2],
    [3, 3, 1],
    [7, 7, 1],
  ]);
});

test("two accounts in one home keep their own windows and tokens", async () => {
  const [work, own] = [new Metered(), new Metered(0.5)];
  work.ask(1, 1, limits(50)).ask(3, 10, limits(51));
  own.ask(2, 100, limits(5, { resets: 280 })).ask(4, 1000, limits(6, { resets: 280 }));
  expect(await windowsIn(work, own)).toMatchObject([
    { usage: { total: 11 }, endedEarly: null },
    { usage: { total: 1100 }, endedEarly: null },
  ]);
});

test("a request counts only against the limit that its token_count names", async () => {
  const windows = await windowsIn(new Metered().ask(1, 1, limits(10)).ask(2, 10, limits(1, { id: "codex_spark" })));
  expect(windows.map(({ limitId, usage }) => [limitId, usage.total])).toEqual([
    ["codex", 1],
    ["codex_spark", 10],
  ]);
});

test("a fork's copy of old readings is left out", async () => {
  const parent = new Metered().ask(1, 1, limits(10)).ask(2, 10, limits(15));
  const fork = new Metered(400, { forked_from_id: parent.id }).copy(parent.lines);
  fork.total = parent.total;
  expect(await windowsIn(parent, fork.ask(401, 100, limits(3, { resets: 700 })))).toMatchObject([
    { lastAt: timeAt(2), usage: { total: 11 } },
    { firstPercent: 3, usage: { total: 100 } },
  ]);
});

test("a session without readings is set apart, and a local model is left out", async () => {
  const others = [new Metered(1).ask(2, 10, null), new Metered(2, { model_provider: "ollama" }).ask(3, 100, null)];
  expect(await windowsIn(new Metered().ask(1, 1, limits(10)), ...others)).toMatchObject([
    { usage: { total: 1 }, withoutReading: { usage: { total: 10 }, requests: 1 } },
  ]);
});

test.each(
  RECORDINGS.filter(({ name }) => /^0\.(40|47|98|144|177).*(basic|fork|compact-remote-auto|showcase)$/.test(name)),
)("$name: the five-hour windows hold all that was billed and recorded", async ({ folder, truth }) => {
  const windows = (await json("limits", folder)).windows.filter(({ minutes }) => minutes === 300);
  const billed = add(truth.requests.map(({ recorded, usage }) => (recorded ? usage.total : 0)));
  expect(add(windows.map(({ usage }) => usage.total))).toBe(billed);
});

test("whatever the readings, each token is in one window, and a window's rises lead from its first to its last", async () => {
  const reading = fc.record({ percent: fc.nat(100), resets: fc.constantFrom(null, 200, 201, 500), gap: fc.nat(90) });
  await fc.assert(
    fc.asyncProperty(fc.array(reading, { minLength: 1, maxLength: 20 }), async (readings) => {
      const rollout = new Metered();
      let minutes = 0;
      for (const { percent, resets, gap } of readings) {
        minutes += gap + 1;
        rollout.ask(minutes, 10, limits(percent, { resets }));
      }
      const windows = await windowsIn(rollout);
      expect(add(windows.map(({ usage }) => usage.total))).toBe(10 * readings.length);
      for (const { firstPercent, lastPercent, rises } of windows)
        expect(firstPercent + add(rises.map(({ from, to }) => to - from))).toBe(lastPercent);
    }),
  );
});
