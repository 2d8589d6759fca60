import { expect, test } from "vitest";
import { filesOf, stranger, threadWith } from "../../analysis/bill/scene.js";
import {
  billFlags,
  codexLog,
  litellmList,
  litellmPage,
  openAiBuckets,
  openAiPage,
  openRouterCsv,
  PRIVATE,
} from "../../bills/writers.js";
import { inspect, json, output, unwrapped } from "../../support/cli.js";
import { add, example, fileWith, folderWith } from "../../support/files.js";
import { START } from "../../support/rollout.js";

const THREAD = threadWith([
  [9000, 100],
  [9100, 50, 0, "interrupted"],
  [10_000, 200, 8000],
]);
const { requests } = THREAD;
const explain = (content, ...args) => ["explain", folderWith(filesOf(THREAD)), ...billFlags(content), ...args];

test.each([
  ["a bill with a request that left no usage", litellmList(requests), 0],
  ["a row in no rollout", litellmList([...requests, stranger(5)]), 3],
  ["a request that the bill lacks", litellmList(requests.slice(1)), 3],
  ["a missing page", litellmPage(requests, 1, 2), 3],
])("--check on %s", async (_, content, status) => {
  expect((await inspect(...explain(content))).status).toBe(0);
  expect((await inspect(...explain(content, "--check"))).status).toBe(status);
});

const crowd = [...requests, { ...stranger(5), model: `ft:${PRIVATE}` }];

test.each([
  litellmList(crowd),
  codexLog(crowd),
  openRouterCsv(crowd),
  openAiPage(openAiBuckets(crowd, START, START + 1)),
])("no name, key, id or prompt of a bill reaches the output (%#)", async (content) => {
  for (const format of ["table", "json", "csv", "markdown"]) {
    const { status, stdout, stderr } = await inspect(...explain(content, "--verbose", "--format", format));
    expect([status, (stdout + stderr).toLowerCase().includes(PRIVATE.toLowerCase())]).toEqual([0, false]);
  }
});

test("Markdown names no file", async () => {
  expect(await output(...explain(litellmPage(crowd, 1, 2), "--format", "markdown", "--verbose"))).not.toMatch(
    /bill-1|rollout-2|\/case-/,
  );
});

test("dollars say whether tokens or prices differ", async () => {
  const prices = ["--prices", fileWith('{"gpt-5.4": {"input": 10, "cachedInput": 1, "output": 100}}')];
  const priced = (factor) =>
    litellmList([0.1, 0.5, 0.048].map((usd, index) => ({ ...requests[index], usd: usd * factor })));
  const same = unwrapped(await output(...explain(priced(1), ...prices)));
  expect(same).toContain("$0.5000 of it is for the rows of the steps above, where tokens differ. Prices agree");
  const { bill } = await json(...explain(priced(2), ...prices));
  expect(bill.prices).toEqual([{ model: "gpt-5.4", requests: 2, billedUsd: 0.296, listedUsd: 0.148 }]);
  expect(unwrapped(await output(...explain(priced(2), ...prices)))).toContain("Prices differ");
});

test("in CSV, the columns add up to the bill and to the rollouts", async () => {
  const text = await output(...explain(litellmList(crowd.slice(1)), "--format", "csv"));
  const [titles, ...rows] = text
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  const column = (title) => add(rows.map((cells) => Number(cells[titles.indexOf(title)])));
  expect(["total", "recorded_total", "difference"].map(column)).toEqual([20_134, 19_300, 834]);
});

test("--limit shortens the rows in JSON, and says by how many", async () => {
  const { bill, omitted } = await json(...explain(litellmList(crowd), "--limit", "1"));
  expect([bill.rows.length, bill.requests, omitted]).toEqual([1, 4, { "bill.rows": 3 }]);
});

test("the example's bill has all its requests, and two from elsewhere", async () => {
  const { bill } = await json("explain", example("session"), "--bill", example("bill.json"));
  expect(bill.rows.filter(({ code }) => code === "matched")).toHaveLength(19);
  expect(bill.steps.map(({ cause, usage }) => [cause, usage.total])).toEqual([
    ["without-trace", 1236],
    ["elsewhere", 42_612],
  ]);
});
