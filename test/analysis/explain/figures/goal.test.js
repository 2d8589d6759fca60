import { expect, test } from "vitest";
import { inspect, json } from "../../../support/cli.js";
import { fileWith, folderWith } from "../../../support/files.js";
import { Rollout, spawnedBy } from "../../../support/rollout.js";

const goal = (status, tokensUsed = 0, createdAt = 1_772_445_600) => ({ threadId: "t", status, tokensUsed, createdAt });

/** Keeps the running total. Every request has 1,000 tokens of cached input beside the tokens that are given. */
class WithGoal extends Rollout {
  total = [0, 0, 0];
  set = (...args) => this.event("thread_goal_updated", { goal: goal(...args) });
  byTool = (id, ...args) => this.call(id, "", "update_goal").result(id, JSON.stringify({ goal: goal(...args) }));

  spend(tokens) {
    const last = [1000 + tokens, 0, 1000];
    this.total = this.total.map((amount, index) => amount + last[index]);
    return this.count(this.total, last);
  }

  ask = (tokens, context) => this.turn("Go on.", context).answer().spend(tokens).end();
}

async function counter(rollout) {
  const [{ figures }] = (await json("explain", fileWith(rollout))).threads;
  const figure = figures.find(({ name }) => name === "goal-tokens");
  const steps = Object.fromEntries(figure?.steps.map(({ code, tokens }) => [code, tokens]) ?? []);
  return figure && { value: figure.value, steps, unexplained: figure.unexplained };
}

test("a thread without a goal has no such figure", async () => {
  expect(await counter(new WithGoal().ask(1))).toBeUndefined();
});

test("it counts uncached input and output from the moment the goal is set", async () => {
  expect(await counter(new WithGoal().ask(1).set("active").ask(10).ask(100))).toEqual({
    value: 110,
    steps: { "outside-goal": -1001, "cached-input": -2000 },
    unexplained: 0,
  });
});

test("it stands still while the goal is paused", async () => {
  const rollout = new WithGoal().set("active").ask(1).set("paused", 1).ask(10).set("active", 1).ask(100);
  expect(await counter(rollout)).toMatchObject({ value: 101, steps: { "outside-goal": -1010 }, unexplained: 0 });
});

test("it leaves out turns in plan mode", async () => {
  const rollout = new WithGoal().set("active").ask(1);
  rollout.event("task_started", { turn_id: "plan", collaboration_mode_kind: "plan" }).answer().spend(10);
  expect(await counter(rollout)).toMatchObject({ value: 1, steps: { "plan-mode": -1010 }, unexplained: 0 });
});

test("a new goal starts from zero", async () => {
  const rollout = new WithGoal().set("active").ask(1).set("active", 0, 1_772_449_200).ask(10);
  expect(await counter(rollout)).toMatchObject({ value: 10, unexplained: 0 });
});

// As Codex 0.177.3 wrote it: a token_count follows its request's tool result, so the request that sets the goal is
// counted, and the one that completes it is not.
test("a goal that the model sets and completes is read from its tool's results", async () => {
  const rollout = new WithGoal().ask(1).turn().byTool("a", "active").spend(10).call("b").result("b").spend(100);
  rollout.byTool("c", "complete", 110).spend(1000).answer().spend(10_000).end();
  expect(await counter(rollout)).toMatchObject({ value: 110, unexplained: 0 });
});

test("where Codex's own number differs, it is shown with a remainder, and --check still passes", async () => {
  const rollout = new WithGoal().set("active").ask(10).set("paused", 17);
  expect(await counter(rollout)).toMatchObject({ value: 17, unexplained: 7 });
  expect((await inspect("explain", fileWith(rollout), "--check")).status).toBe(0);
});

test.each([
  ["no later value", null, { "goal-tokens": 11, "goal-own": 1 }],
  ["a value that includes them", 11, { "goal-tokens": 11 }],
  ["a value that leaves them out", 1, { "goal-own": 1 }],
])("with subagents and %s in the file", async (_, written, expected) => {
  const parent = new WithGoal().wait(20).set("active").ask(1).wait(60);
  if (written) parent.set("complete", written);
  const child = new WithGoal(spawnedBy(parent.id), 1).ask(100).wait(30).ask(10);
  const [{ figures }] = (await json("explain", folderWith({ [parent.name]: parent, [child.name]: child }))).threads;
  const ofGoal = figures.filter(({ name }) => name.startsWith("goal"));
  expect(Object.fromEntries(ofGoal.map(({ name, value }) => [name, value]))).toEqual(expected);
});
