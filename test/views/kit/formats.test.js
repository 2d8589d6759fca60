import { expect, test } from "vitest";
import { duration, percent } from "../../../src/views/kit/formats.ts";

test.each([
  [999, "999ms"],
  [59_949, "59.9s"],
  [59_950, "1m00s"],
  [880_000, "14m40s"],
  [7_884_726, "2h11m"],
  [180_000_000, "2d02h"],
  [null, ""],
  [-1, ""],
])("%s ms read as %j", (ms, text) => expect(duration(ms)).toBe(text));

test("a small share is not rounded to nothing, and there is no share of nothing", () => {
  expect([percent(1, 1000), percent(0, 1000), percent(0, 0)]).toEqual(["<1%", "0%", ""]);
});
