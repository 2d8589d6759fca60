import path from "node:path";
import { describe, expect, test } from "vitest";
import { unpack } from "../../../src/views/page/packing.ts";
import { output } from "../../support/cli.js";
import { add, EXAMPLE, fileWith, folderWith, RECORDINGS, readText } from "../../support/files.js";
import { Rollout } from "../../support/rollout.js";

const html = (...args) => output(...args, "--html", "-");

async function dataOf(...args) {
  const blocks = (await html(...args)).matchAll(/<script type="application\/json" id="(\w+)-block">(.*?)<\/script>/g);
  const [[, , data], ...lists] = blocks;
  return {
    ...JSON.parse(data),
    ...Object.fromEntries(lists.map(([, name, list]) => [name, unpack(JSON.parse(list))])),
  };
}

const amounts = (shares) => add(shares.map(({ amount }) => amount));

test.each(RECORDINGS)("the page of $name has what was billed, and its parts add up", async ({ folder, truth }) => {
  const { totals, turns, requests, spans, items, categories, uncached, compactions } = await dataOf(folder);
  const billed = add(truth.requests.filter(({ recorded }) => recorded).map(({ usage }) => usage.total));
  for (const rows of [[totals], turns, requests]) expect(add(rows.map(({ total }) => total ?? 0))).toBe(billed);
  expect(amounts(categories)).toBe(totals.input ?? 0);
  expect(add(items.map(({ carried }) => carried))).toBe(totals.input ?? 0);
  expect(amounts(uncached)).toBe(totals.uncached ?? 0);
  for (const { kept, after } of compactions) expect(amounts(kept)).toBe(after ?? 0);

  expect(requests.length).toBe(totals.requests);
  for (const { index, turn, number, span, parts, input } of requests) {
    expect(add(parts)).toBe(input ?? 0);
    expect(number).toBe(`${turns[turn].number}.${index - turns[turn].firstRequest + 1}`);
    expect(spans[span]).toMatchObject({ request: index, label: expect.stringContaining(number) });
    expect(turns[turn].firstSpan < span && span <= turns[turn].lastSpan).toBe(true);
  }
  for (const item of items) {
    const carriedIt = ({ sample, onlyItems }) =>
      onlyItems
        ? onlyItems.includes(item.index)
        : sample !== null && requests[item.first].sample <= sample && sample <= requests[item.last].sample;
    expect(requests.filter(carriedIt).length).toBe(item.requests);
  }
});

describe("without --content", () => {
  const PRIVATE = /edge_cases|discount|cart\.sh|\/home\/dev|rollout-20/i;

  test("the page holds no prompt, command, path or subagent's name", async () => {
    expect(await html(EXAMPLE)).not.toMatch(PRIVATE);
    expect((await dataOf(EXAMPLE)).threads[1].name).toContain("subagent 1");
    expect((await dataOf(EXAMPLE, "--content")).threads[1].name).toContain("subagent edge_cases");
  });

  test("a subagent whose file is missing is not named in the warning", async () => {
    const alone = fileWith(readText(EXAMPLE), path.basename(EXAMPLE));
    expect((await dataOf(alone)).findings.map(({ code }) => code)).toContain("child-not-found");
    expect((await html(alone)).match(PRIVATE)?.[0]).toBeUndefined();
  });

  test("a file without a header is not named", async () => {
    const headerless = `${new Rollout().chat([100, 10], [100, 10]).lines.slice(1).join("\n")}\n`;
    const folder = folderWith({ "acme-merger.jsonl": headerless });
    for (const session of [folder, path.join(folder, "acme-merger.jsonl")]) {
      expect(await html(session)).not.toContain("acme");
      expect(await dataOf(session)).toMatchObject({ title: "Codex session unnamed-1", files: ["inspect show FILE:"] });
    }
  });
});

test("the page grows with the session, and not with its square", async () => {
  const sizeOf = async (turns) => {
    const rollout = new Rollout();
    for (let n = 1; n <= turns; n++) rollout.chat([1000 * n + 10 * n * (n + 1), 10 * n], [1000 + 20 * n, 10]);
    return (await html(fileWith(rollout))).split("<body>")[1].split("<script>")[0].length;
  };
  expect((await sizeOf(500)) / (await sizeOf(50))).toBeLessThan(12);
});
