import { describe, expect, test } from "vitest";
import { fileWith } from "../../support/files.js";
import { Rollout, START } from "../../support/rollout.js";
import { callsIn, ESCALATED, ran, ToolTurn, turnIn } from "./support.js";

describe("a gap between a call and its result that is longer than the call ran", () => {
  const late = (context, args, seconds = 600) =>
    callsIn(new ToolTurn(context).at(2).calls("c1", args).at(seconds).result("c1", ran(3)).finish());

  test("is a wait for a person, if the call asked for approval", async () => {
    expect(await late(undefined, ESCALATED)).toMatchObject([
      { ran: [597, 600], waitedMs: 595_000, queuedMs: 0, waitedForPerson: true },
    ]);
  });

  test("is one too if Codex may have asked by itself, unless it is short", async () => {
    expect(await late(undefined, {}, 15)).toMatchObject([{ waitedMs: 10_000, waitedForPerson: true }]);
    expect(await late(undefined, {}, 14)).toMatchObject([{ waitedMs: 9000, waitedForPerson: false }]);
  });

  test.each([
    [{ approval_policy: "never" }, ESCALATED],
    [{ approval_policy: "on-request", approvals_reviewer: "auto_review" }, ESCALATED],
    [{}, {}],
  ])("is no wait for a person under %j", async (context, args) => {
    expect(await late(context, args)).toMatchObject([{ ran: [597, 600], waitedMs: 595_000, waitedForPerson: false }]);
  });

  test("is no wait at all up to a second", async () => {
    expect(await late(undefined, ESCALATED, 6)).toMatchObject([{ ran: [2, 6], waitedMs: 0 }]);
  });

  test("is not one if the response itself ended that late", async () => {
    const turn = new ToolTurn().at(2).calls("c1").at(40).answer().result("c1", ran(3));
    expect(await callsIn(turn.finish())).toMatchObject([{ ran: [2, 5], waitedMs: null }]);
  });
});

describe("the calls of one response", () => {
  test("queue when they run one after another", async () => {
    const turn = new ToolTurn()
      .at(2)
      .calls("c1", {}, "write_stdin")
      .calls("c2", {}, "write_stdin")
      .calls("c3", ESCALATED);
    turn.at(32).result("c1", ran(30)).at(52).result("c2", ran(20)).at(100).result("c3", ran(8));
    expect(await callsIn(turn.finish())).toMatchObject([
      { ran: [2, 32], waitedMs: 0 },
      { ran: [32, 52], waitedMs: 30_000, queuedMs: 30_000, waitedForPerson: false },
      { ran: [92, 100], waitedMs: 90_000, queuedMs: 50_000, waitedForPerson: true },
    ]);
  });

  test("do not take on the time of an earlier call whose result held theirs back", async () => {
    const turn = new ToolTurn().at(2).calls("c1", ESCALATED).calls("c2").calls("c3").calls("c4", {}, "update_plan");
    turn.at(4).event("exec_command_end", { call_id: "c2", exit_code: 0 });
    turn.at(500).result("c1", ran(1)).result("c2", ran(2)).result("c3", ran(5)).result("c4", "Plan updated");
    expect(await callsIn(turn.finish())).toMatchObject([
      { ran: [499, 500], waitedForPerson: true },
      { ran: [2, 4], waitedMs: 0 },
      { ran: [2, 7], waitedMs: null },
      { ran: [500, 500], queuedMs: 498_000 },
    ]);
  });

  test("do not end with a process that they left running", async () => {
    const turn = new ToolTurn().at(2).calls("c1", ESCALATED).calls("c2");
    turn.at(60).event("exec_command_end", { call_id: "c2", exit_code: 1 });
    turn.at(90).result("c1", ran(1)).result("c2", ran(10, "Process running with session ID 7"));
    expect((await callsIn(turn.finish()))[1]).toMatchObject({ ran: [2, 12], waitedMs: null, outcome: "completed" });
  });
});

test.each([
  ["was refused", "exec_command", 'exec_command failed: CreateProcess { message: "Rejected(\\"rejected by user\\")" }'],
  ["was interrupted long after it would have returned", "exec_command", "aborted by user after 298.0s"],
  ["is a question", "request_user_input", '{"answers":{}}'],
])("a call that %s only waited", async (_, name, output) => {
  const turn = new ToolTurn().at(2).calls("c1", {}, name).at(300).result("c1", output);
  expect(await callsIn(turn.finish())).toMatchObject([{ ran: [300, 300], waitedMs: 298_000, waitedForPerson: true }]);
});

test("a call that states no time of its own keeps the whole gap, and its wait is unknown", async () => {
  const turn = new ToolTurn().at(2).calls("c1", {}, "wait_agent").at(300).result("c1", '{"timed_out":true}');
  expect(await callsIn(turn.finish())).toMatchObject([{ ran: [2, 300], waitedMs: null }]);
});

test("an MCP call takes its time from the event that ends it", async () => {
  const turn = new ToolTurn().at(2).calls("c1", {}, "search", { namespace: "mcp__github" }).at(50);
  turn
    .event("mcp_tool_call_end", { call_id: "c1", duration: { secs: 1, nanos: 5e8 }, result: { Ok: {} } })
    .result("c1");
  expect(await callsIn(turn.finish())).toMatchObject([{ ran: [48.5, 50], waitedForPerson: true }]);
});

test("a hosted search has the id of its event, and runs from the item before it or from its recorded start", async () => {
  const turn = new ToolTurn()
    .at(4)
    .reasoning()
    .at(15)
    .event("web_search_end", { call_id: "ws_1" })
    .item("web_search_call");
  turn.at(30).event("item_completed", { item: { type: "WebSearch", id: "ws_2" }, started_at_ms: START + 27_000 });
  expect(await callsIn(turn.item("web_search_call").at(33).item("web_search_call").finish())).toMatchObject([
    { id: "ws_1", hosted: true, ran: [4, 15] },
    { id: "ws_2", ran: [27, 30] },
    { id: null, ran: [30, 33] },
  ]);
});

describe("up to Codex 0.58, which writes a response's items after its tools have run", () => {
  const json = (seconds) => JSON.stringify({ output: "", metadata: { exit_code: 0, duration_seconds: seconds } });

  function batch(countAt, itemsAt, ...durations) {
    const rollout = Object.assign(new Rollout({ cli_version: "0.47.0" }), { step: 0, time: START });
    rollout.event("user_message", { message: "Go on." }).record("turn_context", { approval_policy: "on-request" });
    rollout
      .wait(countAt)
      .count([100, 10], [100, 10])
      .wait(itemsAt - countAt);
    for (const [id, seconds] of durations.entries())
      rollout.call(`c${id}`, "ls", "shell").result(`c${id}`, json(seconds));
    return fileWith(rollout);
  }

  test("a tool that ran before the token_count is taken out of the request", async () => {
    const file = batch(30, 30, 20);
    expect(await callsIn(file)).toMatchObject([{ ran: [10, 30], waitedMs: 0 }]);
    expect((await turnIn(file)).time).toMatchObject({ modelMs: 10_000, toolsMs: 20_000 });
  });

  test("a wait after the token_count is found, but a second tool's time is not taken for one", async () => {
    expect(await callsIn(batch(5, 100, 2))).toMatchObject([{ ran: [98, 100], waitedForPerson: true }]);
    expect(await callsIn(batch(5, 100, 2, 93))).toMatchObject([
      { ran: [5, 7], waitedMs: null },
      { waitedForPerson: false },
    ]);
  });
});

test("an approval inside a script is waiting, although it is part of the script's own time", async () => {
  const inner = (turn, id, seconds) => {
    const item = { type: "CommandExecution", id, exit_code: 0, duration: { secs: seconds, nanos: 0 } };
    return turn.event("item_completed", { item, started_at_ms: START + 3000 });
  };
  const turn = new ToolTurn().at(2).runs("c1", 'await tools.exec_command({sandbox_permissions: "require_escalated"})');
  // Two commands wait from second 3 on. One runs from 60 to 65, and the other from 70 to 80.
  inner(inner(turn.at(65), "exec-1", 5).at(80), "exec-2", 10).prints(
    "c1",
    "Script completed\nWall time 78.0 seconds",
    "",
  );
  const file = turn.finish();
  expect(await callsIn(file)).toMatchObject([{ ran: [2, 80], waitedMs: 0, pausedMs: 67_000 }]);
  expect((await turnIn(file)).time).toMatchObject({ waitingMs: 67_000, toolsMs: 11_000 });
});
