import { describe, expect, test } from "vitest";
import { json } from "../../support/cli.js";
import { both, homeOf, limits, Metered, timeAt, windowsIn } from "./metered.js";

describe("a rise after a pause", () => {
  const paused = (percent = 30, minutes = 60) => new Metered().ask(1, 1, limits(10)).ask(minutes, 10, limits(percent));
  const afterIdle = async (...rollouts) => (await windowsIn(...rollouts))[0].rises.map((rise) => rise.afterIdle);

  test("has no request here to account for it", async () => {
    expect((await windowsIn(paused()))[0]).toMatchObject({
      rises: [{ from: 10, to: 30, since: timeAt(1), at: timeAt(60), afterIdle: true, source: { line: 14 } }],
      steepest: [],
    });
  });

  test("of one point may be from the last request before it", async () => {
    expect(await afterIdle(paused(11))).toEqual([false]);
  });

  test("of a few minutes proves nothing", async () => {
    expect(await afterIdle(paused(30, 4))).toEqual([false]);
  });

  test("may be from a request that names no limit, or that left no usage", async () => {
    expect(await afterIdle(paused(), new Metered(29).ask(30, 100, null))).toEqual([false]);
    expect(await afterIdle(paused(), new Metered(29).turn().wait(5).answer().abort())).toEqual([false]);
  });

  test("is not from a request to another limit, or to a local model", async () => {
    const spark = new Metered(29).ask(30, 100, limits(1, { id: "codex_spark" }));
    expect(await afterIdle(paused(), spark, new Metered(31, { model_provider: "oss" }).ask(32, 1, null))).toEqual([
      true,
    ]);
  });

  test("may be from a request that began with a reading of every limit", async () => {
    const spark = limits(0, { id: "codex_spark" });
    const rollout = new Metered().turn().event("token_count", { info: null, rate_limits: limits(10) });
    rollout
      .at(20)
      .answer()
      .spend(1, spark)
      .count([1, 0], [1, 0], { rate_limits: limits(30) });
    expect(await afterIdle(rollout)).toEqual([false]);
  });

  test("may be from a long run whose readings name a limit that stands still", async () => {
    const spark = limits(0, { id: "codex_spark" });
    const run = new Metered(9).work(10, 5000, spark, spark, spark);
    const [window] = await windowsIn(paused(), run);
    expect(window).toMatchObject({
      usage: { total: 11 },
      underOtherLimit: { usage: { total: 15_000 } },
      rises: [{ afterIdle: false, unexplained: false }],
      steepest: [{ usage: { total: 15_001 }, turns: [{ threadId: run.id }, {}] }],
    });
  });

  test("is the last request's, if that took as much while the readings were close", async () => {
    const rollout = (last) =>
      new Metered().ask(1, 1000, limits(0)).ask(2, 1000, limits(12)).ask(3, last, limits(25)).ask(20, 1, limits(37));
    expect(await afterIdle(rollout(1000))).toEqual([false, false, false]);
    expect(await afterIdle(rollout(100))).toEqual([false, false, true]);
  });

  test("is the last request's, if every request is followed by a pause and a rise like it", async () => {
    const rollout = new Metered();
    for (const [n, percent] of [0, 10, 21, 30, 90].entries()) rollout.ask(1 + 20 * n, 1000, limits(percent));
    expect(await afterIdle(rollout)).toEqual([false, false, false, true]);
  });

  test("of hours is among no steepest, even if the last request could account for it", async () => {
    const rollout = new Metered().ask(1, 1000, limits(0)).ask(2, 1000, limits(5)).ask(150, 1, limits(15));
    expect((await windowsIn(rollout))[0]).toMatchObject({ rises: [{}, { unexplained: false }], steepest: [{ to: 5 }] });
  });

  test("is not put down to a small request in the pause, or to one that was cut off before it", async () => {
    const slow = () => new Metered().ask(1, 1000, limits(9)).ask(2, 1000, limits(10)).ask(120, 1, limits(50));
    const small = new Metered(59).ask(60, 100, null);
    const cutOff = new Metered(1).ask(1.5, 1000, limits(9)).at(2.5).turn().answer();
    for (const [other, afterIdle] of [
      [small, false],
      [cutOff, true],
    ])
      expect((await windowsIn(slow(), other))[0]).toMatchObject({
        rises: [{}, { to: 50, unexplained: true, afterIdle }],
        steepest: [{ to: 10 }],
      });
  });

  test("of one point in the week is unexplained if the five hours' is", async () => {
    const windows = await windowsIn(new Metered().ask(1, 1, both(10, 3)).ask(60, 1, both(20, 4)));
    expect(windows[1]).toMatchObject({ rises: [{ to: 4, unexplained: true }], steepest: [] });
  });

  test("is not from a request of another account", async () => {
    const other = new Metered(29).ask(30, 9000, limits(70, { resets: 100 })).ask(31, 9000, limits(80, { resets: 100 }));
    expect(await afterIdle(paused(), other)).toEqual([true]);
  });

  test("is dated from before the pause, if the first reading after it is out of date", async () => {
    const rollout = new Metered().ask(1, 1, limits(30)).ask(60, 1, limits(24)).ask(61, 1, limits(50));
    expect((await windowsIn(rollout))[0].rises).toMatchObject([{ from: 30, since: timeAt(1) }]);
  });

  test("is not idle while its own request ran, unless the computer must have slept", async () => {
    const endingAt = (minutes) => new Metered().ask(1, 1, limits(10)).turn().at(minutes).answer().spend(10, limits(30));
    expect([await afterIdle(endingAt(20)), await afterIdle(endingAt(180))]).toEqual([[false], [true]]);
  });

  test("is not blamed on another machine when --project hides the session that ran", async () => {
    const other = new Metered(29, { cwd: "/srv/blog" }).ask(30, 100, limits(10)).ask(31, 100, limits(30));
    const { windows } = await json("limits", homeOf(paused(), other), "--project", "shop");
    expect(windows).toMatchObject([{ usage: { total: 11 }, rises: [{ afterIdle: false }] }]);
  });
});

test("the steepest rise names the turns that it can include, which the last request is not among", async () => {
  const slow = new Metered();
  for (let step = 0; step < 5; step++) slow.ask(1 + 20 * step, 1, limits(10 + step));
  const burst = new Metered(99).ask(100, 100, limits(14)).ask(101, 1000, limits(20)).ask(102, 10, limits(30));
  const [{ steepest }] = await windowsIn(slow.ask(150, 1, limits(31)), burst);
  expect(steepest).toMatchObject([{ from: 14, to: 30, since: timeAt(100), at: timeAt(102), usage: { total: 1100 } }]);
  expect(steepest[0].turns.map(({ threadId, turn }) => [threadId, turn])).toEqual([2, 1].map((n) => [burst.id, n]));
});

test("a step of one point is dated from the step before it, not from the reading before it", async () => {
  const rollout = new Metered();
  for (let minutes = 1; minutes <= 10; minutes++) rollout.ask(minutes, 1, limits(minutes < 10 ? 5 : 6));
  expect((await windowsIn(rollout))[0].steepest).toMatchObject([{ since: timeAt(1), usage: { total: 9 } }]);
});

test("a weekly climb ends where it levels off", async () => {
  const rollout = new Metered();
  for (const [percent, minutes] of [1, 5, 10, 15, 120].entries())
    rollout.ask(minutes, 1, limits(percent, { minutes: 10_080, resets: 5000 }));
  expect((await windowsIn(rollout))[0].steepest).toMatchObject([{ from: 0, to: 3, at: timeAt(15) }]);
});

test("a weekly climb does not begin with a slow first point", async () => {
  const rollout = new Metered();
  for (const [percent, minutes] of [1, 200, 205, 210, 215].entries())
    rollout.ask(minutes, 1, limits(percent, { minutes: 10_080, resets: 5000 }));
  expect((await windowsIn(rollout))[0].steepest).toMatchObject([{ from: 1, to: 4, since: timeAt(200) }]);
});
