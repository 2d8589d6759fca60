import { describe, expect, test } from "vitest";
import { inspect, json, output, unwrapped } from "../../support/cli.js";
import { fileWith, folderWith } from "../../support/files.js";
import { Rollout, START, spawnedBy } from "../../support/rollout.js";

/** A dollar for a million tokens of any kind, so that a share of the cost is a share of the tokens. */
const PRICES = { "gpt-5.4": { input: 1, output: 1, tiers: { priority: { input: 4, output: 4 } } } };
const flat = () => ["--prices", fileWith(JSON.stringify(PRICES), "prices.json")];

/** A rollout whose `pay` writes a request's usage: its input, and 100 tokens of output. */
function thread(meta, seconds) {
  const rollout = new Rollout(meta, seconds);
  let [inputs, outputs] = [0, 0];
  rollout.pay = (input) => {
    [inputs, outputs] = [inputs + input, outputs + 100];
    return rollout.count([inputs, outputs], [input, 100]);
  };
  return rollout;
}

/** 40,000 bytes, which are 10,000 tokens. */
const LONG_OUTPUT = "cat ".repeat(10_000);

/** Reads a long output, and then carries it through four requests: 66,000 tokens in all. */
function longOutput(seconds) {
  const rollout = thread({}, seconds).turn().call("c1", "cat big").pay(4900).result("c1", LONG_OUTPUT);
  for (let request = 0; request < 4; request++) rollout.answer().pay(15_000 + 100 * request);
  return rollout.end();
}

const homeWith = (rollouts, files = {}) =>
  folderWith({ ...Object.fromEntries(rollouts.map((one) => [`sessions/2026/03/02/${one.name}`, one])), ...files });

const daysAgo = (days) => Math.floor((Date.now() - START) / 1000) - days * 86_400;

test("it names a change, its line for config.toml and what it gives up, on one screen", async () => {
  const lines = (await output("savings", homeWith([longOutput()]), ...flat())).split("\n");
  expect(lines.slice(2, 5)).toEqual([
    // Four requests are each 5,937 tokens shorter.
    "1. Cut tool outputs at 4,000 tokens: saves at most 36%",
    "   tool_output_token_limit = 4000  # at the top of config.toml",
    "   Gives up the middle of long outputs, which the model may ask for again.",
  ]);
  expect(lines.length).toBeLessThan(24);
});

test("without a session or a period, it covers the last seven days", async () => {
  const env = { CODEX_HOME: homeWith([longOutput(daysAgo(1)), longOutput(daysAgo(9))]) };
  expect((await json("savings", { env })).sessions).toBe(1);
  expect((await json("savings", "--since", "30d", { env })).sessions).toBe(2);
  expect(await output("savings", "--project", "elsewhere", { env })).toMatch(/^No request was made since/);
});

test("a thread is replayed from its start, and only its requests in the period count", async () => {
  const rollout = longOutput().wait(3600).turn().answer().pay(15_410).end();
  const args = ["--since", "2026-03-02T10:30Z", "--try", "tool_output_token_limit=0"];
  const { recorded, tried } = await json("savings", fileWith(rollout), ...args);
  // All of the output goes but for the 250 bytes of Codex's own lines.
  expect([recorded.input, tried.usage.input]).toEqual([15_410, 15_410 - 10_000 + 63]);
});

test("what config.toml sets by now is not recommended", async () => {
  const home = homeWith([longOutput()], { "config.toml": "tool_output_token_limit = 4_000\n[tui]\ntheme = 'x'" });
  expect(await json("savings", home)).toMatchObject({ changes: [], alreadySet: ["tool_output_token_limit"] });
  expect(unwrapped(await output("savings", home))).toContain("already sets tool_output_token_limit");
});

test.each([
  ["a value that does too little", "tool_output_token_limit = 9500"],
  ["a value of another type", 'tool_output_token_limit = "low"'],
  ["no TOML", "tool_output_token_limit ="],
])("a config.toml with %s holds no advice back", async (_, config) => {
  expect((await json("savings", homeWith([longOutput()], { "config.toml": config }))).changes).toHaveLength(1);
});

test("a limit that was in force is not recommended, although the rollout holds the whole output", async () => {
  const rollout = thread().turn().item("custom_tool_call", { name: "exec", input: "run()", call_id: "c1" }).pay(4900);
  rollout.item("custom_tool_call_output", { call_id: "c1", output: LONG_OUTPUT });
  for (let request = 0; request < 4; request++) rollout.answer().pay(8000 + 100 * request);
  expect((await json("savings", fileWith(rollout.end()))).changes).toEqual([]);
});

test("a model without a price is weighed, and the weights are stated", async () => {
  const said = unwrapped(await output("savings", fileWith(String(longOutput()).replace("gpt-5.4", "house-model"))));
  expect(said).toMatch(/Cut tool outputs.*cached input weighs 0.1 and output 6 times/);
});

test("a request that a change brings below the price of a long context saves that surcharge too", async () => {
  const prices = { "gpt-5.4": { input: 1, output: 0, longContext: { above: 12_000, input: 2, output: 0 } } };
  const args = ["--prices", fileWith(JSON.stringify(prices), "prices.json"), "--try", "tool_output_token_limit=4000"];
  const { tried } = await json("savings", fileWith(longOutput()), ...args);
  expect(tried.savedShare).toBeCloseTo(1 - (4900 + 60_600 - 4 * 5937) / (4900 + 2 * 60_600), 5);
});

test("Markdown has the same advice, and no path", async () => {
  const markdown = await output("savings", homeWith([longOutput()]), "--format", "markdown", ...flat());
  expect(markdown).toMatch(/\| Cut tool outputs at 4,000 tokens +\| saves at most 36%/);
  expect(markdown).not.toContain("/srv");
});

describe("a drain has its measured share", () => {
  const drains = async (...rollouts) =>
    (await json("savings", homeWith(rollouts), ...flat())).drains.map(({ code, share }) => [code, share]);
  const chat = (rollout, input = 900) => rollout.turn().answer().pay(input).end();

  test("the fast tier: what it cost above the standard one", async () => {
    const fast = thread().event("thread_settings_applied", { thread_settings: { service_tier: "priority" } });
    expect(await drains(chat(fast))).toEqual([["fast-tier", 0.75]]);
  });

  test("polling", async () => {
    const rollout = chat(thread()).turn();
    for (const id of ["a", "b", "c"])
      rollout
        .item("function_call", { name: "write_stdin", arguments: '{"session_id":1}', call_id: id })
        .pay(900)
        .result(id, "");
    expect(await drains(rollout.answer().pay(900).end())).toEqual([["polling", 0.6]]);
  });

  test.each([
    ["goal", 3, [["goal", 0.75]]],
    ["goal", 2, []],
    ["heartbeat", 1, [["heartbeat", 0.5]]],
  ])("the trigger %s, %i times", async (turn_trigger, turns, expected) => {
    const rollout = chat(thread());
    for (let turn = 0; turn < turns; turn++) {
      rollout.turnId = `t${turn}`;
      rollout.event("task_started", { turn_id: rollout.turnId, turn_attribution: { turn_trigger } });
      rollout.answer().pay(900).end();
    }
    expect(await drains(rollout)).toEqual(expected);
  });

  test("a stop hook that loops", async () => {
    const rollout = thread().turn().answer().pay(900);
    for (let loop = 0; loop < 3; loop++) rollout.message("user", "<hook_prompt>Go on.</hook_prompt>").answer().pay(900);
    expect(await drains(rollout.end())).toEqual([["hook", 0.75]]);
  });

  test("guardians, and subagents on their parent's model", async () => {
    const parent = chat(thread());
    const guardian = thread({ source: { subagent: { other: "guardian" } }, parent_thread_id: parent.id }, 2);
    const subagent = thread(spawnedBy(parent.id), 3);
    expect(await drains(parent, chat(guardian, 2900), chat(subagent, 900))).toEqual([
      ["guardian", 0.6],
      ["subagent-model", 0.2],
    ]);
  });

  test("the same text, read again", async () => {
    const text = "cat ".repeat(1000);
    const rollout = thread().turn().call("a", "cat notes").pay(1800).result("a", text);
    rollout.call("b", "cat notes").pay(2900).result("b", text).answer().pay(4000).end();
    expect(await drains(rollout)).toEqual([["read-again", Number((1000 / 9000).toFixed(6))]]);
  });
});

test.each([
  [["model=gpt-5.4"], "model cannot be replayed"],
  [["tool_output_token_limit=2k"], "takes a number of tokens"],
  [["tool_output_token_limit"], "takes a number of tokens"],
  [["new-thread-after=60"], "takes a pause"],
  [["new-thread-after=1h", "new-thread-after=2h"], "given twice"],
])("--try %j is refused", async (tries, message) => {
  const { status, stderr } = await inspect("savings", ...tries.flatMap((one) => ["--try", one]));
  expect([status, unwrapped(stderr)]).toEqual([2, expect.stringContaining(message)]);
});
