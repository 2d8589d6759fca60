import { describe, expect, test } from "vitest";
import { numberedThreads } from "../../../src/views/kit/posting.ts";
import { output } from "../../support/cli.js";
import { EXAMPLE, fileWith } from "../../support/files.js";
import { Rollout } from "../../support/rollout.js";

describe("text from a rollout", () => {
  const ESCAPES = "\u001b]0;title\u0007\u001b[2J\u009b31m\u202e\r";
  const hostile = fileWith(
    new Rollout({ cwd: `/${ESCAPES}`, cli_version: ESCAPES })
      .turn(`=cmd|' /C calc'!A0 <b>${ESCAPES}`, { model: `@SUM(1)${ESCAPES}` })
      .call("c1", ESCAPES, `tool${ESCAPES}`)
      .count([100, 10], [100, 10])
      .result("c1", ESCAPES)
      .answer()
      .count([300, 30], [200, 20])
      .end(),
  );

  test.each([
    [[]],
    [["--turn", "1"]],
    [["--cost"]],
    [["--format", "csv", "--content"]],
    [["--format", "markdown", "--content"]],
    [["explain"]],
    [["context"]],
    [["trace"]],
    [["--json", "--content"]],
    [["trace", "--json", "--content"]],
  ])("never steers a terminal: %j", async (args) => {
    expect((await output(...args, hostile)).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  });

  test("never becomes a formula or markup", async () => {
    const csv = await output(hostile, "--format", "csv", "--content");
    expect([csv.includes(",'=cmd"), csv.includes(",'@SUM")]).toEqual([true, true]);
    expect(await output(hostile, "--format", "markdown", "--content")).toContain(String.raw`=cmd\|' /C calc'!A0 \<b\>`);
  });

  test.each([
    [["--json"]],
    [["--json", "--turn", "1"]],
    [["--format", "csv"]],
    [["--format", "markdown"]],
    [["context", "--json"]],
    [["trace", "--json"]],
    [["export", "--out", "-"]],
  ])("needs --content: %j", async (args) => {
    expect(await output(...args, EXAMPLE)).not.toMatch(/discount|test\.sh|git log|\/home\/dev/);
    expect(await output(...args, EXAMPLE, "--content")).toContain("Customers say discounts");
  });
});

describe("what is meant for posting", () => {
  const headerless = () => new Rollout().chat([100, 10], [100, 10]).lines.slice(1).join("\n");

  test("does not name a headerless file", async () => {
    const file = fileWith(headerless(), "acme-merger.jsonl");
    const markdown = await output(file, "--format", "markdown");
    expect(markdown).toContain("unnamed-1");
    expect(markdown).not.toContain("acme");
    expect(await output(file, "--format", "markdown", "--content")).toContain("acme-merger");
  });

  test("numbers subagents in their order, and leaves the threads themselves as they were", () => {
    const thread = (id, relation, agentName) => ({ id, relation, agentName, cwd: "/srv", source: { file: "a.jsonl" } });
    const threads = [thread("a", "root", null), thread("b", "subagent", "audit"), thread("c", "subagent", "merger")];
    const numbered = numberedThreads(threads);
    expect(numbered.map(({ id, agentName, cwd }) => [id, agentName, cwd])).toEqual([
      ["a", null, null],
      ["b", "1", null],
      ["c", "2", null],
    ]);
    expect(threads[1].agentName).toBe("audit");
  });
});
