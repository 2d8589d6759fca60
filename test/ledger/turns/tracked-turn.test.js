import { describe, expect, test } from "vitest";
import { compactionPlace, stoppedByLimit } from "../../../src/model/turn.ts";
import { fileWith } from "../../support/files.js";
import { Rollout, spawnedBy } from "../../support/rollout.js";
import { sessionIn } from "../load.js";

const turnsOf = async (rollout) => (await sessionIn(fileWith(rollout), [])).threads[0].turns;

const NO_WINDOWS = { rate_limits: { limit_id: "premium", primary: null, secondary: null } };
const at = (percent) => ({
  rate_limits: { limit_id: "codex", primary: { used_percent: percent, window_minutes: 300 } },
});
const afterTool = (limits) => new Rollout().turn().call("c").result("c").count([90, 10], [90, 10], limits);

describe("a turn whose end record names no error", () => {
  const tooMany = { codex_error_info: { response_too_many_failed_attempts: { http_status_code: 429 } } };
  test.each([
    ["an answer", afterTool().answer().count([190, 20], [100, 10]), null, false],
    ["an answer on credits", afterTool(at(100)).answer().count([190, 20], [100, 10], at(100)), null, false],
    ["a paid response that says nothing", new Rollout().turn().reasoning().count([90, 10], [90, 10]), null, false],
    [
      "a command of the user's",
      new Rollout().begin().message("user", "<user_shell_command><command>ls</command>"),
      null,
      false,
    ],
    ["its prompt", new Rollout().turn(), "no_answer", true],
    ["a tool's result", afterTool(), "no_answer", true],
    ["the request that used up the window", afterTool(at(100)), "no_answer", true],
    ["a limit without windows", afterTool().count([90, 10], [90, 10], NO_WINDOWS), "usage_limit_exceeded", true],
    ["a window that is used up", afterTool(at(99)).count([90, 10], [90, 10], at(100)), "usage_limit_exceeded", true],
    [
      "a refusal of its first request",
      new Rollout().turn().event("token_count", NO_WINDOWS),
      "usage_limit_exceeded",
      true,
    ],
    ["an error event", new Rollout().turn().event("error", tooMany), "response_too_many_failed_attempts", false],
    [
      "an error that only its message names",
      new Rollout().turn().event("error", { message: "You've hit your usage limit." }),
      "usage_limit_exceeded",
      false,
    ],
    ["an error and then an answer", new Rollout().turn().event("error", tooMany).answer(), null, false],
  ])("and follows %s", async (_, rollout, error, errorInferred) => {
    const [turn] = await turnsOf(rollout.end());
    expect(turn).toMatchObject({ status: error ? "failed" : "completed", error, errorInferred });
    expect([stoppedByLimit(turn), turn.endSource.line]).toEqual([
      error === "usage_limit_exceeded",
      rollout.lines.length,
    ]);
  });
});

describe("the trigger", () => {
  const named = (turn_attribution) => new Rollout().event("task_started", { turn_id: "t", turn_attribution });
  const heartbeat =
    "<heartbeat>\n<automation_id>a</automation_id>\n<instructions>\nLook.\n</instructions>\n</heartbeat>";
  const handed = (name, output) =>
    new Rollout().begin().item("function_call_output", { name, namespace: "codex_app", output });
  const goal = () => new Rollout().begin().message("user", '<codex_internal_context source="goal">Go on.');
  test.each([
    ["a prompt", new Rollout().turn("Fix it."), "user", "Fix it."],
    ["nothing", new Rollout().begin(), null, null],
    ["a goal by name", named({ turn_trigger: "goal" }), "goal", null],
    ["a name that is new", named({ turn_trigger: "moonrise" }), "other", null],
    ["a parent's turn", named({ turn_trigger: "goal", parent_turn_id: "p" }), "agent", null],
    ["a goal's message", goal(), "goal", null],
    ["a goal that the user steers", goal().reasoning().event("user_message", { message: "Stop." }), "goal", null],
    ["a heartbeat as a prompt", new Rollout().turn(heartbeat), "heartbeat", "Look."],
    ["a heartbeat as an output", handed("automation_update", heartbeat), "heartbeat", "Look."],
    ["an automation as an output", handed("automation_update", "Look."), "automation", "Look."],
    ["another thread", new Rollout().turn("<codex_delegation><input>Look.</input>"), "agent", "Look."],
    ["a subagent's message", new Rollout().begin().item("agent_message", { content: [] }), "agent", null],
    ["a prompt to a subagent", new Rollout(spawnedBy("p")).turn("Look."), "agent", "Look."],
  ])("of a turn that begins with %s", async (_, rollout, trigger, prompt) => {
    expect(await turnsOf(rollout.answer().count([90, 10], [90, 10]).end())).toMatchObject([{ trigger, prompt }]);
  });

  test("a goal's turn that begins with a compaction is no /compact", async () => {
    const rollout = new Rollout().chat([90, 10], [90, 10]).begin().compacted().message("user", "<goal_context>");
    const [, turn] = await turnsOf(rollout.answer().count([140, 20], [50, 10]).end());
    expect([turn.kind, compactionPlace(turn, turn.requests[0])]).toEqual(["prompt", "before-turn"]);
  });
});

test("a stop hook causes the requests up to the user's next word", async () => {
  const rollout = new Rollout()
    .turn()
    .answer()
    .count([10, 1], [10, 1])
    .message("user", '<hook_prompt hook_run_id="stop:0">');
  rollout.call("c").result("c").count([30, 2], [20, 1]).call("d").result("d").count([60, 3], [30, 1]);
  const [turn] = await turnsOf(
    rollout.event("user_message", { message: "Stop." }).answer().count([100, 4], [40, 1]).end(),
  );
  expect(turn.requests.map(({ causedByHook }) => causedByHook)).toEqual([false, true, true, false]);
  expect(turn.hookPrompts.map(({ line }) => line)).toEqual([8]);
});

test("a compaction has its method, its place and its error", async () => {
  const error = { message: "Error running remote compact task: no", codex_error_info: "usage_limit_exceeded" };
  const rollout = afterTool().compacted().answer().count([140, 20], [50, 10]).end();
  rollout.begin().answer("Summary").count([200, 30], [60, 10]).compacted({ message: "Summary" }).end();
  rollout.turn().call("d").result("d").count([270, 40], [70, 10]).end({ error });
  const seen = (await turnsOf(rollout)).flatMap((turn) =>
    turn.compactions.map(({ method, request, error }) => [method, compactionPlace(turn, request), error]),
  );
  expect(seen).toEqual([
    ["remote", "in-turn", null],
    ["local", "manual", null],
    ["remote", "in-turn", "usage_limit_exceeded"],
  ]);
});
