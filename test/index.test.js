import { expect, test, vi } from "vitest";
import { explainSession, InspectError, planSpans, readSession } from "../src/index.ts";
import { json } from "./support/cli.js";
import { EXAMPLE, fileWith } from "./support/files.js";
import { Rollout } from "./support/rollout.js";

test("the library gives what the commands print", async () => {
  expect(await readSession(EXAMPLE)).toEqual(await json(EXAMPLE));
  expect(await explainSession(EXAMPLE, { expect: "176K" })).toEqual(await json("explain", EXAMPLE, "--expect", "176K"));
  expect(await planSpans(EXAMPLE)).toEqual((await json("trace", EXAMPLE)).spans);
  await expect(readSession("missing.jsonl")).rejects.toBeInstanceOf(InspectError);
});

test("the library lets its caller's event loop run while it reads one file", async () => {
  const rollout = new Rollout().turn();
  for (let n = 0; n < 10; n++) rollout.call(`c${n}`).result(`c${n}`, "x".repeat(300_000));
  const file = fileWith(String(rollout));
  // On this clock every step of reading is slow, however fast the machine is.
  let now = performance.now();
  const clock = vi.spyOn(performance, "now").mockImplementation(() => {
    now += 100;
    return now;
  });
  let turns = 0;
  let timer;
  (function count() {
    turns++;
    timer = setImmediate(count);
  })();
  await readSession(file).finally(() => [clearImmediate(timer), clock.mockRestore()]);
  expect(turns).toBeGreaterThan(10);
});
