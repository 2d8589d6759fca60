import { describe, expect, test } from "vitest";
import { json } from "../../support/cli.js";
import { both, homeOf, limits, Metered, timeAt, windowsIn } from "./metered.js";

describe("a stopped turn", () => {
  /** How many turns the five-hour window stopped, the weekly one, and neither. */
  async function stops(...rollouts) {
    const { windows, otherStoppedTurns } = await json("limits", homeOf(...rollouts));
    return [...windows.map(({ stoppedTurns }) => stoppedTurns.length), otherStoppedTurns.length];
  }

  test("names its thread, its time and the line that ends it", async () => {
    const rollout = new Metered().ask(1, 1, limits(99)).refused(5);
    expect(await windowsIn(rollout)).toMatchObject([
      {
        ranOutAt: timeAt(5),
        stoppedTurns: [{ threadId: rollout.id, turn: 2, at: timeAt(5), source: { line: rollout.lines.length } }],
      },
    ]);
  });

  test.each([
    [99, 40, [1, 0, 0]],
    [40, 99, [0, 1, 0]],
    [100, 100, [0, 1, 0]],
    [60, 70, [0, 0, 1]],
  ])(
    "at %i% and %i% belongs to the window that was full, whichever session saw that",
    async (hours, week, expected) => {
      expect(await stops(new Metered().ask(1, 1, both(hours, week)), new Metered(4).refused(5))).toEqual(expected);
    },
  );

  test("is the other window's, if a later reading shows that the week had room", async () => {
    const later = { ...limits(1, { resets: 510 }), secondary: both(0, 72).secondary };
    expect(await stops(new Metered().ask(1, 1, both(60, 70)).refused(90).ask(210, 1, later))).toEqual([1, 0, 0, 0]);
  });

  test("is not put down to a window that had been reset", async () => {
    expect(await stops(new Metered().ask(1, 1, both(100, 20)).refused(400))).toEqual([0, 0, 1]);
  });
});

describe("the credits that were spent", () => {
  async function spent(...readings) {
    const rollout = new Metered();
    for (const [n, [percent, credits]] of readings.entries()) rollout.ask(1 + n, 1, limits(percent, { credits }));
    return (await windowsIn(rollout))[0].creditsSpent;
  }

  test.each([
    ["are unknown without a balance", [[99], [100]], null],
    [
      "leave out what went before the limit ran out",
      [
        [50, 90],
        [60, 80],
        [100, 80],
        [100, 70.3],
      ],
      9.7,
    ],
    [
      "go on across a purchase",
      [
        [100, 100],
        [100, 0],
        [100, 100],
        [100, 60],
      ],
      140,
    ],
    [
      "count a fall once, though an old balance is written again",
      [
        [100, 90],
        [100, 50],
        [100, 90],
        [100, 50],
      ],
      40,
    ],
  ])("%s", async (_, readings, expected) => {
    expect(await spent(...readings)).toBe(expected);
  });
});
