import { expect, test } from "vitest";
import { limitName, movesWords } from "../../../src/views/limits/words.ts";

const window = (minutes, rest) => ({ limitId: "codex", limitName: null, minutes, ...rest });

test.each([
  [window(300), "5-hour limit"],
  [window(299), "5-hour limit"],
  [window(10_080), "weekly limit"],
  [window(2880), "2-day limit"],
  [window(90), "90-minute limit"],
  [window(null), "limit"],
  [window(300, { limitId: "codex_x", limitName: "Spark" }), "5-hour Spark limit"],
])("%j is the %s", (named, name) => {
  expect(limitName(named)).toBe(name);
});

test("a session that saw a reset gives each window's move", () => {
  const moved = (minutes, firstPercent, lastPercent) => window(minutes, { firstPercent, lastPercent });
  expect(movesWords([moved(300, 80, 100), moved(10_080, 40, 40), moved(300, 0, 12.54)])).toBe(
    "5-hour limit 80% → 100% and 0% → 12.5%; weekly limit 40%",
  );
});
