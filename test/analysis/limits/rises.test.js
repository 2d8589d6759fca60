import { describe, expect, test } from "vitest";
import { json } from "../../support/cli.js";
import { homeOf, limits, Metered, timeAt, windowsIn } from "./metered.js";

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

  test("is not idle while its own request ran", async () => {
    const rollout = new Metered().ask(1, 1, limits(10)).turn().at(60).answer().spend(10, limits(30));
    expect(await afterIdle(rollout)).toEqual([false]);
  });

  test("is not blamed on another machine when --project hides the session that ran", async () => {
    const other = new Metered(29, { cwd: "/srv/blog" }).ask(30, 100, limits(10)).ask(31, 100, limits(30));
    const { windows } = await json("limits", homeOf(paused(), other), "--project", "shop");
    expect(windows).toMatchObject([{ usage: { total: 11 }, rises: [{ afterIdle: false }] }]);
  });
});

test("the steepest rise names the turns that ran, the largest first", async () => {
  const slow = new Metered();
  for (let step = 0; step < 5; step++) slow.ask(1 + 20 * step, 1, limits(10 + step));
  const burst = new Metered(99).ask(100, 100, limits(14)).ask(101, 1000, limits(20)).ask(102, 10, limits(30));
  const [{ steepest }] = await windowsIn(slow.ask(150, 1, limits(31)), burst);
  expect(steepest).toMatchObject([{ from: 14, to: 30, since: timeAt(100), at: timeAt(102), usage: { total: 1110 } }]);
  expect(steepest[0].turns.map(({ threadId, turn }) => [threadId, turn])).toEqual([2, 1, 3].map((n) => [burst.id, n]));
});

test("a step of one point is dated from the step before it, not from the reading before it", async () => {
  const rollout = new Metered();
  for (let minutes = 1; minutes <= 10; minutes++) rollout.ask(minutes, 1, limits(minutes < 10 ? 5 : 6));
  expect((await windowsIn(rollout))[0].steepest).toMatchObject([{ since: timeAt(1), usage: { total: 10 } }]);
});

test("a weekly climb ends where it levels off", async () => {
  const rollout = new Metered();
  for (const [percent, minutes] of [1, 5, 10, 15, 120].entries())
    rollout.ask(minutes, 1, limits(percent, { minutes: 10_080, resets: 5000 }));
  expect((await windowsIn(rollout))[0].steepest).toMatchObject([{ from: 0, to: 3, at: timeAt(15) }]);
});
