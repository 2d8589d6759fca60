import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { exec, inspect, output, unwrapped, withProcessors } from "../../support/cli.js";
import { EXAMPLE, fileWith, folderWith, readText } from "../../support/files.js";
import { spansOfLines, tokensOf } from "../../support/otlp.js";
import { Rollout, spawnedBy } from "../../support/rollout.js";
import { exported, named, parentOf, TRACEPARENT } from "../../trace/exports.js";

describe("options", () => {
  test("--trace-per session puts everything under one span", async () => {
    const spans = await exported(EXAMPLE, "--trace-per", "session");
    expect([
      new Set(spans.map((span) => span.traceId)).size,
      spans.filter((span) => !span.parentSpanId).map((span) => span.name),
    ]).toEqual([1, ["session"]]);
  });

  test("--shift-to moves the end there and keeps every duration", async () => {
    const [plain, shifted] = [await exported(EXAMPLE), await exported(EXAMPLE, "--shift-to", "2027-01-01T00:00:00Z")];
    expect(Math.max(...shifted.map((span) => span.end))).toBe(Date.parse("2027-01-01T00:00:00Z"));
    expect(
      new Set(shifted.flatMap((span, index) => [span.start - plain[index].start, span.end - plain[index].end])).size,
    ).toBe(1);
  });

  test("--traceparent nests the turns in the caller's trace", async () => {
    const turns = named(await exported(EXAMPLE, "--traceparent", TRACEPARENT), "invoke_agent codex");
    expect(new Set(turns.map((span) => `00-${span.traceId}-${span.parentSpanId}-01`))).toEqual(new Set([TRACEPARENT]));
  });

  test("a file is written, but never over a rollout or into the Codex home", async () => {
    const [rollout, home] = [fileWith(readText(EXAMPLE)), folderWith()];
    const out = path.join(folderWith(), "spans.jsonl");
    await output("export", rollout, "--out", out);
    expect(readText(out)).toBe(await output("export", rollout, "--out", "-"));
    for (const target of [rollout, path.join(home, "spans.jsonl")]) {
      expect(await inspect("export", rollout, "--out", target, { env: { CODEX_HOME: home } })).toMatchObject({
        status: 1,
        stderr: expect.stringContaining("will not write"),
      });
    }
    expect([readText(rollout), fs.readdirSync(home)]).toEqual([readText(EXAMPLE), []]);
  });
});

test("a control character that a terminal would obey is escaped, and reads back the same", async () => {
  const text = await output("export", fileWith(new Rollout().turn("\u009b2J").end()), "--content", "--out", "-");
  expect(text).not.toMatch(/[\u007f-\u009f]/);
  expect(spansOfLines(text)[0].attributes["gen_ai.input.messages"]).toContain("\u009b2J");
});

test.each([
  [["--service-name", "other"], {}, "the service's name"],
  [["--name-turns"], {}, "--name-turns"],
])("%j %j gives other trace ids, and the closing line says so", async (flags, env, reason) => {
  const { stdout, stderr } = await inspect("export", EXAMPLE, "--out", "-", ...flags, { env });
  const plain = new Set((await exported(EXAMPLE)).map(({ traceId }) => traceId));
  expect(spansOfLines(stdout).filter(({ traceId }) => plain.has(traceId))).toEqual([]);
  expect(unwrapped(stderr)).toContain(`ids of its own, because of ${reason}.`);
});

describe("the selector", () => {
  const DAY = 86_400;
  const shop = new Rollout().chat([100, 10], [100, 10]).wait(DAY).chat([300, 30], [200, 20]);
  const blog = new Rollout({ cwd: "/srv/blog" }, 2 * DAY).chat([400, 40], [400, 40]);
  const homeWith = (...rollouts) => ({
    env: { CODEX_HOME: folderWith(Object.fromEntries(rollouts.map((one) => [`sessions/${one.name}`, one]))) },
  });

  test.each([
    [
      ["--since", "2026-03-03"],
      [220, 440],
    ],
    [["--until", "2026-03-02"], [110]],
    [["--project", "blog"], [440]],
    [
      ["--grep", "go on"],
      [110, 220, 440],
    ],
  ])("%j sends those turns of the home, as a whole export has them", async (flags, tokens) => {
    const home = homeWith(shop, blog);
    const spans = await exported(...flags, home);
    expect(spans.map(tokensOf).filter(Boolean)).toEqual(tokens);
    expect(await exported(home.env.CODEX_HOME)).toEqual(expect.arrayContaining(spans));
  });

  test("a subagent's turn in the period brings the turn that it stands under", async () => {
    const parent = new Rollout().turn().call("c1", "", "spawn_agent").count([100, 10], [100, 10]);
    const child = new Rollout(spawnedBy(parent.id), 8).turn().wait(DAY).answer().count([40, 4], [40, 4]).end();
    parent.result("c1", JSON.stringify({ agent_id: child.id })).end();
    const spans = await exported("--since", "2026-03-03", homeWith(parent, child));
    expect(parentOf(spans, named(spans, "invoke_agent Ada")[0]).name).toBe("execute_tool spawn_agent");
  });

  test("--shift-to moves all sessions by the same amount", async () => {
    const spans = await exported("--since", "2026-03-01", "--shift-to", "2027-01-01", homeWith(shop, blog));
    expect(Math.max(...spans.map(({ end }) => end))).toBe(Date.parse("2027-01-01"));
    expect(
      new Set(named(spans, "invoke_agent codex").map((span) => span.attributes["rollout.shift.offset_ms"])).size,
    ).toBe(1);
  });

  test("a selection that matches nothing says so", async () => {
    expect(await inspect("export", "--project", "absent", "--out", "-", homeWith(shop))).toMatchObject({
      status: 0,
      stdout: "",
      stderr: expect.stringContaining("No turn matches"),
    });
  });
});

test("worker threads plan the same spans as the main thread", async () => {
  const rollouts = Array.from({ length: 400 }, (_, n) => new Rollout({}, n * 100).chat([10, 1], [10, 1]));
  const folder = folderWith(Object.fromEntries(rollouts.map((one) => [one.name, one])));
  const args = ["export", folder, "--since", "2026-03-02T11:00:00Z", "--cost", "--out", "-"];
  const { stdout } = await exec(args, withProcessors(3));
  expect([spansOfLines(stdout).length, stdout]).toEqual([2 * (400 - 36), await output(...args)]);
});
