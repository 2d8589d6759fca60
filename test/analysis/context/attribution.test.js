import { describe, expect, test } from "vitest";
import { json } from "../../support/cli.js";
import { add, recording } from "../../support/files.js";
import { spawnedBy } from "../../support/rollout.js";
import { Billed, contextOf, sizes, words } from "./support.js";

test("the model's items take its output, and a tool's output the rest of the growth", async () => {
  const rollout = new Billed().turn().reasoning().call("c1").bill(5000, 100, 0, 70).result("c1", words(900));
  const context = await contextOf(
    rollout
      .run(6100, 0, { output: words(30) })
      .answer()
      .bill(6160)
      .end(),
  );
  expect(sizes(context, "reasoning")).toEqual([[70, 140]]);
  expect(sizes(context, "tool-call")).toEqual([
    [30, 60],
    [20, 20],
  ]);
  expect(sizes(context, "tool-output")).toEqual([
    [1000, 2000],
    [40, 40],
  ]);
  expect(add([...sizes(context, "instructions"), ...sizes(context, "user")].map(([tokens]) => tokens))).toBe(5000);
});

test("outputs that arrive together share the growth by their lengths", async () => {
  const rollout = new Billed()
    .turn()
    .call("a")
    .call("b")
    .bill(5000, 40)
    .result("a", words(2995))
    .result("b", words(995));
  const context = await contextOf(
    rollout
      .answer()
      .bill(5000 + 40 + 4400)
      .end(),
  );
  expect(sizes(context, "tool-output")).toEqual([
    [3300, 3300],
    [1100, 1100],
  ]);
});

test.each([
  ["dropped", 5050, []],
  ["kept", 7050, [[2000, 2000]]],
])("reasoning that is %s at the next prompt", async (_, input, reasoning) => {
  const context = await contextOf(new Billed().turn().reasoning().answer().bill(5000, 2040, 0, 2000).end().ask(input));
  expect([sizes(context, "reasoning"), sizes(context, "assistant"), sizes(context, "user")[1]]).toEqual([
    reasoning,
    [[40, 40]],
    [10, 10],
  ]);
});

test("growth that no line accounts for is unattributed, and is the first to leave", async () => {
  const context = await contextOf(new Billed().turn().run(5000).run(14_026).run(5052).end());
  expect(sizes(context, "tool-output")).toEqual([
    [6, 12],
    [6, 6],
  ]);
  expect(sizes(context, "unattributed")).toEqual([[9000, 9000]]);
});

test("input that shrinks for no reason is taken from the history, not from the instructions", async () => {
  const context = await contextOf(
    new Billed()
      .turn()
      .run(5000, 0, { output: words(20_000) })
      .run(25_020)
      .run(15_046)
      .run(15_072),
  );
  const [[instructions, carried]] = sizes(context, "instructions");
  const [[output, outputCarried]] = sizes(context, "tool-output");
  expect([carried, output, Math.round(outputCarried / 1000)]).toEqual([4 * instructions, 20_000, 40]);
});

describe("web search results", () => {
  test("are the growth of the request that searched, and leave with the next prompt", async () => {
    const rollout = new Billed().turn().run(15_000).search().run(45_026).answer().bill(45_052).end().ask(15_070);
    const context = await contextOf(rollout);
    expect(context.items.filter(({ name }) => name === "web search results")).toMatchObject([
      { category: "tool-output", tool: "web_search", tokens: 30_000, requests: 2, source: { line: 9 } },
    ]);
    expect(sizes(context, "unattributed")).toEqual([]);
  });

  test("can first show in the request after", async () => {
    const context = await contextOf(new Billed().turn().run(15_000).search().run(15_026).answer().bill(45_052).end());
    expect(sizes(context, "tool-output").at(-1)).toEqual([30_000, 30_000]);
  });

  test("in the first request are not taken for instructions", async () => {
    const context = await contextOf(new Billed().turn().search().answer().bill(45_000).end().ask(15_018));
    expect(sizes(context, "tool-output")).toEqual([[45_000 - 15_018, 45_000 - 15_018]]);
  });
});

describe("a dip", () => {
  const filled = () => new Billed().turn().run(12_000, 0, { output: words(38_000) });

  test("is sent without the old items, which are back after it", async () => {
    const context = await contextOf(
      filled()
        .run(50_086)
        .run(12_546, 0, { output: words(2900) })
        .run(53_043)
        .end(),
    );
    expect(context.items.find(({ category }) => category === "tool-output")).toMatchObject({
      tokens: 38_066,
      requests: 2,
      carriedTokens: 2 * 38_066,
    });
    const [[instructions, carried]] = sizes(context, "instructions");
    expect([carried, sizes(context, "unattributed")]).toEqual([
      4 * instructions,
      [[12_546 - instructions, 12_546 - instructions]],
    ]);
  });

  test("is none if a new output explains the rise", async () => {
    const context = await contextOf(
      filled()
        .run(50_086)
        .run(12_546, 0, { output: words(40_000) })
        .run(52_566)
        .end(),
    );
    expect(sizes(context, "tool-output").at(-1)).toEqual([40_000, 40_000]);
  });
});

describe("what is undone costs nothing more", () => {
  const requestsOfPrompts = ({ items }) =>
    items.filter(({ category }) => category === "user").map(({ requests }) => requests);

  test("after a rollback", async () => {
    const rollout = new Billed().ask(5000).turn(words(4000)).answer().bill(9015).end();
    const context = await contextOf(rollout.event("thread_rolled_back", { num_turns: 1 }).ask(5018));
    expect(requestsOfPrompts(context)).toEqual([3, 1, 1]);
  });

  test.each([false, true])("after two rewinds, with usage records: %s", async (withRecords) => {
    const rollout = new Billed();
    const ask = (prompt, input) => {
      rollout.turn(prompt).answer();
      if (withRecords) rollout.usageRecord(`resp_${rollout.lines.length}`, [input, 10]);
      return rollout.bill(input).end().total;
    };
    const afterFirst = ask("One.", 5000);
    const afterSecond = ask(words(2000), 7015);
    ask(words(4000), 11_030);
    rollout.total = afterSecond;
    ask(words(1000), 8030);
    rollout.total = afterFirst;
    ask("Five.", 5020);
    expect(requestsOfPrompts(await contextOf(rollout))).toEqual([5, 3, 1, 1, 1]);
  });
});

test("a compaction ends what items cost, and what it kept adds up to the context after it", async () => {
  const rollout = new Billed()
    .turn()
    .run(5000, 0, { output: words(3000) })
    .answer()
    .bill(8020)
    .end();
  rollout
    .begin()
    .compacted({ replacement_history: [{ type: "compaction", encrypted_content: "x" }] })
    .end();
  rollout.ask(5600).ask(5618);
  const context = await contextOf(rollout);
  expect([sizes(context, "tool-output"), sizes(context, "summary")]).toEqual([[[3000, 3000]], [[600, 1200]]]);
  const kept = [
    { category: "instructions", tokens: 4992 },
    { category: "summary", tokens: 600 },
    { category: "user", tokens: 8 },
  ];
  const compactions = [{ contextBefore: 8030, nextInput: 5600, usage: null, kept }];
  expect(context.compactions).toMatchObject(compactions);
  // The request that measures it is in the next turn.
  expect((await contextOf(rollout, "--turn", "2")).compactions).toMatchObject(compactions);
});

test.each([
  ["0.177.3-images", "image"],
  ["0.177.3-realtime", "realtime"],
  ["0.144.6-fork", "inherited"],
  ["0.177.3-fork", "inherited"],
  ["0.98.0-fork", "environment"],
  ["0.98.0-subagent-v1", "user"],
  ["0.125.0-subagent-v2-forked", "agent-message"],
  ["0.160.1-subagent-v2", "agent-message"],
])("%s has %s items", async (name, category) => {
  const { threads } = await json("context", recording(name));
  expect(threads.flatMap((thread) => sizes(thread, category)).some(([tokens]) => tokens > 0)).toBe(true);
});

test("--turn charges the items for that turn alone", async () => {
  const [{ items }] = (await json("context", recording("0.177.3-showcase"), "--turn", "2")).threads;
  expect(add(items.map((item) => item.carriedTokens))).toBe(9349 + 9635 + 10_168);
});

test("a new context window is listed with the compactions, and has no request and no summary", async () => {
  const window = { type: "message", role: "developer", content: [{ type: "input_text", text: "<context_window>" }] };
  const rollout = new Billed()
    .turn()
    .run(5000, 0, { output: words(3000) })
    .run(8020);
  const { compactions } = await contextOf(
    rollout
      .compacted({ replacement_history: [window] })
      .run(5000)
      .end(),
  );
  expect(compactions).toMatchObject([
    { newWindow: true, usage: null, nextInput: 5000, kept: [{ category: "instructions", tokens: 5000 }] },
  ]);
});

test("a rollback that goes back only to an agent's message leaves the turn's earlier items", async () => {
  const rollout = new Billed()
    .turn()
    .run(1000, 0, { output: words(2000) })
    .run(3025, 0);
  rollout
    .item("agent_message", { content: [{ type: "input_text", text: "Found." }] })
    .answer()
    .bill(3100)
    .end();
  const context = await contextOf(rollout.event("thread_rolled_back", { num_turns: 1 }).ask(3080, 0));
  expect([sizes(context, "tool-output")[0], sizes(context, "unattributed")]).toEqual([[2005, 3 * 2005], []]);
});

test("images that a compaction keeps are as large as before it", async () => {
  const shown = { type: "message", role: "user", content: [{ type: "input_image", image_url: "data:," }] };
  const rollout = new Billed().ask(1000, 0).begin().record("response_item", shown).answer().bill(10_010).end();
  rollout
    .begin()
    .compacted({ replacement_history: [shown, { type: "compaction", encrypted_content: "x" }] })
    .end();
  const context = await contextOf(rollout.ask(10_500, 0));
  expect(sizes(context, "image").map(([tokens]) => tokens)).toEqual([9000, 9000]);
});

test("skills and each MCP server are added up apart, with what the model read of them", async () => {
  const tools = ["mcp__shop", "mcp__mail"].map((name) => ({ type: "namespace", name }));
  const rollout = new Billed()
    .turn()
    .message("developer", "<skills_instructions>")
    .run(1000, 0, { cmd: "cat pdf/SKILL.md" });
  rollout.item("tool_search_call", { call_id: "s" }).bill(1030).item("tool_search_output", { call_id: "s", tools });
  rollout
    .item("custom_tool_call", { name: "exec", call_id: "m", input: "tools.mcp__shop__find({})" })
    .bill(1080)
    .result("m");
  const { setup } = await contextOf(rollout.answer().bill(1100).end());
  expect(Object.fromEntries(setup.map(({ part, server, items }) => [server ?? part, items]))).toEqual({
    "base instructions and tool definitions": 1,
    skills: 2,
    shop: 3,
    mail: 1,
  });
});

test("a child thread's prompt is no message from the user", async () => {
  const context = await contextOf(new Billed(spawnedBy("parent")).ask(1000, 0));
  expect([sizes(context, "user").length, sizes(context, "agent-message").length]).toEqual([0, 1]);
});
