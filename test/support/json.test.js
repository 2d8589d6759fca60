import { expect, test } from "vitest";
import { parseJson } from "../../src/support/json.ts";
import { json, output } from "./cli.js";
import { fileWith } from "./files.js";
import { Rollout } from "./rollout.js";

const nested = (levels) => "[".repeat(levels) + "]".repeat(levels);

test.each([
  [nested(1000), undefined],
  [nested(1001), "1,000 levels of nesting"],
  [`[${"{},".repeat(500_000)}{}]`, "1,000,000 JSON values"],
  [JSON.stringify(['\\"', "{},".repeat(600_000)]), undefined],
])("the limits count values and levels, and not what a text holds: %#", (text, pastLimit) => {
  expect(parseJson(text).pastLimit).toBe(pastLimit);
});

test("a line past a limit is named and shown, and the rest of the file is counted", async () => {
  const rollout = new Rollout().turn().call("c1").result("c1", "DEEP").count([100, 10], [100, 10]).end();
  const text = String(rollout).replace('"DEEP"', nested(20_000));
  const line = text.split("\n").findIndex((one) => one.includes("[[[")) + 1;
  const file = fileWith(text);
  const { overview, findings } = await json("context", file);
  expect([overview.usage.total, findings]).toMatchObject([110, [{ code: "oversized-line", source: { line } }]]);
  expect(await output("show", `${file}:${line}`)).toContain("function_call_output");
});
