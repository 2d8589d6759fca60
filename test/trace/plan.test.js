import { describe, expect, test } from "vitest";
import { json } from "../support/cli.js";
import { EXAMPLE, fileWith, recording } from "../support/files.js";
import { tokensOf } from "../support/otlp.js";
import { Rollout, START } from "../support/rollout.js";
import { contextOf, exported, named, parentOf } from "./exports.js";

describe("shape", () => {
  test.each([
    "0.125.0-compact-local-manual",
    "0.144.6-compact-remote-auto",
    "0.177.3-compact-remote-manual",
    "0.160.1-compact-post-turn",
  ])("compact, install and sample are three linked spans of one trace: %s", async (name) => {
    const phases = (await exported(recording(name))).filter(({ attributes }) => attributes["rollout.phase"]);
    const at = phases.findIndex((span) => span.name === "install");
    const [compact, install, sample] = phases.slice(at - 1);
    expect([compact.name, sample.name, new Set([compact, install, sample].map((span) => span.traceId)).size]).toEqual([
      "compact",
      "sample",
      1,
    ]);
    expect([install.links, sample.links]).toEqual([[contextOf(compact)], [contextOf(install)]]);
    expect([
      compact.end <= install.start,
      install.end <= sample.start,
      sample.attributes["gen_ai.conversation.compacted"],
    ]).toEqual([true, true, true]);
  });

  test("a failed compaction has an error and no install", async () => {
    const [first] = named(await exported(recording("0.177.3-compact-remote-unusable")), "compact");
    const inTrace = (await exported(recording("0.177.3-compact-remote-unusable"))).filter(
      (span) => span.traceId === first.traceId,
    );
    expect([first.error, tokensOf(first), named(inTrace, "install")]).toEqual(["compaction_not_installed", 25_086, []]);
  });

  test("each turn is a trace, linked to the one before", async () => {
    const roots = named(await exported(EXAMPLE), "invoke_agent codex");
    expect(new Set(roots.map((span) => span.traceId)).size).toBe(6);
    expect(roots.map((span) => span.links)).toEqual([[], ...roots.slice(0, -1).map((span) => [contextOf(span)])]);
  });

  test.each([
    ["0.98.0-subagent-v1", "send_input"],
    ["0.125.0-subagent-v2-forked", "followup_task"],
    ["0.144.6-subagent-v1-forked", "send_input"],
    ["0.177.3-subagent-v2-forked", "followup_task"],
  ])("a subagent's turns stand under the calls that prompted them: %s", async (name, message) => {
    const spans = await exported(recording(name));
    const turns = spans.filter(({ attributes }) => attributes["rollout.thread.relation"] === "subagent");
    expect(turns.map((turn) => parentOf(spans, turn)?.name)).toEqual([
      "execute_tool spawn_agent",
      `execute_tool ${message}`,
    ]);
  });

  test("a guardian stands under the turn, and links to the call that it judged", async () => {
    const spans = await exported(recording("0.177.3-guardian"));
    const [guardian] = named(spans, "invoke_agent guardian");
    expect(parentOf(spans, guardian).name).toBe("invoke_agent codex");
    expect(named(spans, "execute_tool exec").map(contextOf)).toContainEqual(guardian.links[0]);
  });

  test("a sample never includes tool time, in either order of records", async () => {
    const before = new Rollout()
      .turn()
      .call("c1", "ls", "shell")
      .count([100, 10], [100, 10])
      .wait(5)
      .result("c1")
      .end();
    const after = new Rollout().turn().call("c1", "ls", "shell").wait(5).result("c1").count([100, 10], [100, 10]).end();
    for (const [rollout, end] of [
      [before, 6000],
      [after, 5000],
    ]) {
      const [, sample, tool] = await exported(fileWith(rollout));
      expect([sample.start - START, sample.end - START, tool.start - START, tool.end - tool.start > 5000]).toEqual([
        4000,
        end,
        5000,
        true,
      ]);
    }
    // Codex 0.40 writes the count only after the tool, which here sleeps for more than a second.
    const [, sample, tool] = await exported(recording("0.40.0-steer"));
    expect([sample.end <= tool.start, tool.end - tool.start > 1000]).toEqual([true, true]);
  });

  test.each([
    ["0.40.0-compact-local-auto", "exit code 1"],
    ["0.125.0-review", "exit code 1"],
    ["0.177.3-review", "exit code 1"],
    ["0.177.3-mcp-and-search", "failed"],
    ["0.144.6-mcp-from-scripts", "failed"],
  ])("a tool's failure is its span's status: %s", async (name, error) => {
    const failed = (await exported(recording(name))).filter((span) => span.error);
    expect(failed[0]).toMatchObject({
      error,
      name: expect.stringMatching(/^execute_tool/),
      attributes: { "error.type": error },
    });
  });

  test.each([
    ["0.125.0", "inferred"],
    ["0.177.3", "recorded"],
  ])("realtime start and end are events on Codex %s", async (version, timing) => {
    const events = (await exported(recording(`${version}-realtime`))).flatMap((span) => span.events);
    expect(events.map(({ name, attributes }) => [name, attributes["rollout.timing"]])).toEqual([
      ["RealtimeStarted", timing],
      ["RealtimeEnded", timing],
    ]);
  });

  test("no attribute is longer than Tempo keeps, and messages stay JSON", async () => {
    const long = '語"\n'.repeat(3000);
    const spans = await exported(
      fileWith(new Rollout().turn(long).call("c1", long).result("c1", long).answer(long).end()),
      "--content",
    );
    expect(
      Math.max(
        ...spans.flatMap(({ attributes }) =>
          Object.values(attributes).map((value) => Buffer.byteLength(String(value))),
        ),
      ),
    ).toBeLessThanOrEqual(2048);
    expect(JSON.parse(spans[0].attributes["gen_ai.input.messages"])[0].parts[0].content).toMatch(/^語"\n語.*…$/s);
  });
});

test("a new context window is an install with no compact, and the next sample links to it", async () => {
  const phases = (await exported(recording("0.177.3-new-context"))).filter(
    ({ attributes }) => attributes["rollout.phase"],
  );
  const at = phases.findIndex((span) => span.name === "install");
  const [before, install, sample] = phases.slice(at - 1);
  expect([named(phases, "compact"), install.links, sample.links]).toEqual([[], [], [contextOf(install)]]);
  expect([before, sample].map(({ attributes }) => attributes["gen_ai.conversation.compacted"])).toEqual([
    undefined,
    true,
  ]);
});

test("a hosted search stands inside the request that ran it, and every other tool under its turn", async () => {
  const { spans } = await json("trace", recording("0.177.3-mcp-and-search"));
  const parentOf = ({ parentSpanId }) => spans.find(({ spanId }) => spanId === parentSpanId);
  const tools = spans.filter(({ name }) => name.startsWith("execute_tool"));
  const [search] = tools.filter(({ name }) => name === "execute_tool web_search");
  const request = parentOf(search);
  expect(request.name).toBe("sample");
  expect(request.startMs <= search.startMs && search.endMs <= request.endMs).toBe(true);
  expect(new Set(tools.filter((tool) => tool !== search).map((tool) => parentOf(tool).name))).toEqual(
    new Set(["invoke_agent codex"]),
  );
});
