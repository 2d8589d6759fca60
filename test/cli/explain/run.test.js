import fs from "node:fs";
import { expect, test } from "vitest";
import { inspect, json, output, unwrapped } from "../../support/cli.js";
import { add, example, fileWith, folderWith } from "../../support/files.js";
import { Rollout } from "../../support/rollout.js";

const withGap = () => new Rollout().chat([100, 10], [100, 10]).chat([900, 90], [200, 20]);

test.each([[[]], [["--since", "2026-03-02"]]])("--check fails on a gap that has no cause: %j", async (args) => {
  expect((await inspect("explain", fileWith(withGap()), "--check", ...args)).status).toBe(3);
});

test("--check passes where the cause of a gap can be seen", async () => {
  const rollout = new Rollout().chat([100, 10], [100, 10]).turn().call("a").abort().chat([900, 90], [200, 20]);
  const { sound, threads } = await json("explain", fileWith(rollout), "--check");
  expect([sound, threads[0].recorded]).toEqual([true, 990]);
});

test("--check over a period is about the threads that ran in it", async () => {
  const later = new Rollout({}, 86_400).chat([1, 1], [1, 1]);
  const home = folderWith({ [withGap().name]: withGap(), [later.name]: later });
  expect((await inspect("explain", home, "--check", "--since", "2026-03-03")).status).toBe(0);
});

test("--check parses every line, and so finds a garbled byte in one that holds no usage", async () => {
  const garbled = String(new Rollout().turn().reasoning().answer().count([1, 1], [1, 1]).end()).replace("[],", "[];");
  expect((await inspect("explain", fileWith(garbled), "--check")).status).toBe(3);
});

test("with a period and no folder, it covers the Codex home", async () => {
  const rollout = new Rollout().chat([100, 10], [100, 10]);
  const env = { CODEX_HOME: folderWith({ [`sessions/${rollout.name}`]: rollout }) };
  expect((await json("explain", "--since", "2026-03-02", { env })).period.recorded).toBe(110);
  expect(unwrapped(await output("explain", "--since", "2026-04-01", { env }))).toContain("No request is recorded.");
});

test.each([[[]], [["--since", "2026-12"]]])("in CSV, the rows of a figure add up to its value: %j", async (args) => {
  const [titles, ...rows] = (await output("explain", example("restart"), "--format", "csv", ...args))
    .trim()
    .split("\n");
  const [figure, value, tokens] = ["figure", "value", "tokens"].map((title) => titles.split(",").indexOf(title));
  const ofSum = rows.map((row) => row.split(",")).filter((cells) => cells[figure] === "sum-of-last");
  expect(add(ofSum.map((cells) => Number(cells[tokens])))).toBe(Number(ofSum[0][value]));
});

test.each([[[]], [["--expect", "122,592"]], [["--bill", example("bill.json")]]])(
  "the output is the same from the cache and without it: %j",
  async (args) => {
    const env = { INSPECT_CACHE_DIR: folderWith() };
    const explain = (...more) =>
      output("explain", example("fork"), "--since", "2026-12", "--json", ...args, ...more, { env });
    const plain = await explain("--no-cache");
    expect(fs.readdirSync(env.INSPECT_CACHE_DIR)).toEqual([]);
    expect([await explain(), await explain()]).toEqual([plain, plain]);
    expect(fs.readdirSync(env.INSPECT_CACHE_DIR)).not.toEqual([]);
  },
);
