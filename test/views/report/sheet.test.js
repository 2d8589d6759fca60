import { expect, test } from "vitest";
import { output } from "../../support/cli.js";
import { EXAMPLE, fileWith } from "../../support/files.js";
import { Rollout } from "../../support/rollout.js";

async function rowsOf(...args) {
  const [head, ...rows] = (await output(...args, "--format", "csv")).trimEnd().split("\n");
  return rows.map((row) => Object.fromEntries(row.split(",").map((cell, index) => [head.split(",")[index], cell])));
}

test("CSV has one row of plain integers for each thread and turn", async () => {
  const totals = (await rowsOf(EXAMPLE)).map(({ total }) => total);
  expect(totals).toEqual(["26092", "30129", "21965", "79009", "33041", "11737", "15375"]);
});

test("a turn whose requests left no usage is unknown in every format, and never zero", async () => {
  const file = fileWith(new Rollout().turn().answer().end());
  expect(await rowsOf(file)).toMatchObject([{ requests: "1", unrecorded_requests: "1", input: "", total: "" }]);
  expect(await output(file, "--format", "markdown")).toMatch(/(?:\| +\? ){3}\|/);
  expect(await output(file)).toMatch(/^Total +1 +\? +\? +\?$/m);
});

test("the cost of the priced requests is not shown as the cost of all", async () => {
  const prices = fileWith(JSON.stringify({ known: { input: 2, cachedInput: 0, output: 0 } }), "prices.json");
  const million = [1_000_000, 0];
  const rollout = new Rollout().turn("Go on.", { model: "known" }).answer().count(million, million);
  rollout.record("turn_context", { model: "unheard-of" }).answer().count([2_000_000, 0], million).end();
  const args = [fileWith(rollout), "--cost", "--prices", prices];
  expect(await rowsOf(...args)).toMatchObject([{ cost_usd: "", priced_usd: "2", unpriced_tokens: "1000000" }]);
  expect(await output(...args)).toMatch(/^Total .* \$2\.00\+$/m);
  expect(JSON.parse(await output(...args, "--json")).cost).toMatchObject({ usd: 2, complete: false });
});
