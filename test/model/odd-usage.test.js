import { expect, test } from "vitest";
import { soundUsage } from "../../src/model/odd-usage.ts";
import { usage } from "../ledger/events.js";

// Each is [input, output, cached, reasoning, total].
test.each([
  ["cached tokens outside the input", [700, 50, 4000, 20, 4750], [4700, 50, 4000, 20, 4750]],
  ["fewer of them than the input", [700, 50, 300, 20, 1050], [1000, 50, 300, 20, 1050]],
  ["reasoning outside the output", [700, 50, 300, 400, 1150], [700, 450, 300, 400, 1150]],
  ["both outside", [700, 50, 300, 20, 1070], [1000, 70, 300, 20, 1070]],
  ["reasoning that only the total holds", [700, 50, 300, 0, 900], [700, 200, 300, 0, 900]],
  ["cache writes that only the total holds", [700, 50, 4000, 0, 4850], [4800, 50, 4000, 0, 4850]],
  ["reasoning twice in the output", [700, 90, 0, 40, 750], [700, 50, 0, 40, 750]],
  ["a total below the sum", [700, 50, 0, 0, 740], [690, 50, 0, 0, 740]],
  ["a total that was left at zero", [700, 50, 300, 20, 0], [700, 50, 300, 20, 750]],
  ["cached tokens that are in no total", [700, 50, 4000, 0, 750], [700, 50, 700, 0, 750]],
  ["reasoning that is in no total", [700, 50, 0, 90, 750], [700, 50, 0, 50, 750]],
])("%s", (_, written, sound) => {
  expect(soundUsage(usage(written))).toEqual(usage(sound));
});

test("sound usage is given back as it is", () => {
  const sound = usage([700, 50, 700, 50]);
  expect(soundUsage(sound)).toBe(sound);
});

test("cache writes are put inside the input too, and never exceed what is not cached", () => {
  const written = (total) => ({ ...usage([700, 50, 300, 0, total]), cacheWriteInput: 500 });
  expect(soundUsage(written(1550))).toMatchObject({ input: 1500, cacheWriteInput: 500 });
  expect(soundUsage(written(740))).toMatchObject({ input: 690, cacheWriteInput: 390 });
});
