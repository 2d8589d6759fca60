import path from "node:path";
import { describe, expect, test } from "vitest";
import { unpack } from "../../../src/views/page/data.ts";
import { json, output } from "../../support/cli.js";
import { add, EXAMPLE, fileWith, folderWith, RECORDINGS, readText, recording } from "../../support/files.js";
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
  const carries = ({ sample, onlyItems }, { index, first, last }) =>
    onlyItems
      ? onlyItems.some(([item]) => item === index)
      : sample !== null && requests[first].sample <= sample && sample <= requests[last].sample;
  const sizeIn = ({ sample, onlyItems }, { index, tokens, resizes }) =>
    (onlyItems?.find(([item]) => item === index) ?? resizes?.findLast(([from]) => from <= sample))?.[1] ?? tokens;
  for (const item of items) expect(requests.filter((request) => carries(request, item)).length).toBe(item.requests);
  for (const request of requests) {
    const sizes = items.filter((item) => carries(request, item)).map((item) => sizeIn(request, item));
    expect(add(sizes)).toBe(request.input ?? 0);
  }
});

test("the costliest tools are those of `inspect context`", async () => {
  const file = recording("0.177.3-mcp-and-search");
  const { commands } = (await json("context", file, "--content")).overview;
  const { tools } = await dataOf(file, "--content");
  expect(tools.length).toBeGreaterThan(1);
  expect(tools.map(({ carried }) => carried)).toEqual(commands.map(({ carriedTokens }) => carriedTokens));
});

describe("without --content", () => {
  const PRIVATE = /edge_cases|discount|cart\.sh|\/home\/dev|rollout-20/i;

  test("the page holds no prompt, command, path or subagent's name", async () => {
    expect(await html(EXAMPLE)).not.toMatch(PRIVATE);
    expect((await dataOf(EXAMPLE)).threads[1].name).toContain("subagent 1");
    expect((await dataOf(EXAMPLE, "--content")).threads[1].name).toContain("subagent edge_cases");
  });

  test("an MCP server and any tool that is not Codex's own are numbered, however the file names them", async () => {
    const calls = [
      { name: "acme_search", namespace: "mcp__acme" },
      { name: "mcp__acme__get" },
      { name: "exec", namespace: "mcp__acme_two__" },
      { name: "acme__list" },
      { name: "deploy_acme", namespace: "acme_app" },
      { name: "exec_command" },
    ];
    const rollout = new Rollout().turn("Ask acme.");
    // Each is called three times alike, so that it also counts as polling.
    const repeated = calls.flatMap((call) => [call, call, call]);
    let total = 0;
    for (const [index, call] of repeated.entries()) {
      const input = 1000 + 30 * index;
      total += input;
      rollout.item("function_call", { ...call, call_id: `c${index}`, arguments: '{"cmd":"acme acme.txt"}' });
      rollout.count([total, 10 * (index + 1)], [input, 10]).result(`c${index}`, "tool call error: acme is down");
    }
    const file = fileWith(rollout.end({ error: { message: "acme refused", codex_error_info: "other" } }));

    expect((await html(file)).match(/.{0,40}acme/i)?.[0]).toBeUndefined();
    expect((await dataOf(file)).tools.map(({ label }) => label)).toEqual([
      "MCP server 1/tool 1",
      "MCP server 1/tool 2",
      "MCP server 2/tool 3",
      "tool 4",
      "tool 5",
      "exec_command",
    ]);
    expect((await dataOf(file, "--content")).tools[0].label).toBe("acme/acme_search acme");
  });

  test.each(["0.144.6-mcp-from-scripts", "0.177.3-mcp-and-search"])("%s names no server", async (name) => {
    expect(await html(recording(name), "--content")).toContain("price_of");
    expect((await html(recording(name))).match(/.{0,40}(shop|price_of)/i)?.[0]).toBeUndefined();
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
      expect(await dataOf(session)).toMatchObject({
        title: "Codex session unnamed-1",
        files: [{ command: "inspect show FILE:" }],
      });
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
