import path from "node:path";
import { expect, test } from "vitest";
import { ESCALATED, ran, ToolTurn } from "../ledger/tools/support.js";
import { json, output, unwrapped } from "../support/cli.js";
import { EXAMPLE, fileWith, folderWith } from "../support/files.js";
import { Rollout, spawnedBy } from "../support/rollout.js";

/** Keeps the running total, so that a test gives only each request's input and cached input. */
class Paying extends Rollout {
  total = [0, 0, 0];

  pay(input, cached) {
    const last = [input, 0, cached];
    this.total = this.total.map((tokens, index) => tokens + last[index]);
    return this.count(this.total, last, this.limits);
  }

  ask = (input, cached) => this.turn().answer().pay(input, cached).end();
}

/** With a sign-in, and ten idle minutes before each prompt. */
class Pausing extends Paying {
  limits = { rate_limits: { primary: { used_percent: 1, window_minutes: 300 } } };
  ask = (input, cached) => this.wait(600).turn().answer().pay(input, cached).end();
}

const found = async (...args) => (await json(...args)).highlights;

test("nothing is said where nothing stands out", async () => {
  const file = fileWith(new Paying().ask(50_000, 0).ask(51_000, 50_000).ask(52_000, 51_000));
  expect([await found(file), await found(EXAMPLE)]).toEqual([[], []]);
  expect(await output(file)).not.toMatch(/^\*/m);
});

test("cache misses are a share of the uncached input, with the turns that missed the most", async () => {
  const rollout = new Pausing().ask(50_000, 0);
  for (const cached of [40_000, 0, 50_000, 20_000, 45_000]) rollout.ask(50_000, cached);
  const file = fileWith(rollout);
  // 10,000 + 50,000 + 30,000 + 5,000 were missed, and the first request's 50,000 were new.
  expect(await found(file)).toMatchObject([{ kind: "cache-misses", amount: 95_000, whole: 145_000, turns: [3, 5, 2] }]);
  expect(unwrapped(await output(file))).toContain(
    "* 66% of uncached input came from 4 cache misses after a pause, most of all in turns 3, 5 and 2.",
  );
});

test("a large share of a small amount does not stand out", async () => {
  expect(await found(fileWith(new Paying().ask(10_000, 0).ask(10_000, 0)))).toEqual([]);
});

test("polling is a share of all tokens", async () => {
  const rollout = new Paying().ask(30_000, 30_000).turn();
  for (const id of ["c1", "c2", "c3"]) rollout.call(id, "gh run view").pay(30_000, 30_000).result(id);
  const file = fileWith(rollout.answer().pay(30_000, 30_000).end());
  expect(await found(file)).toMatchObject([{ kind: "polling", amount: 90_000, whole: 150_000, count: 3, turns: [2] }]);
});

test("a subagent's work counts for the turn that it stands under, and the next command names the session by its id", async () => {
  const parent = new Paying().ask(20_000, 20_000).turn();
  const child = new Paying(spawnedBy(parent.id), 12).ask(60_000, 60_000);
  parent.wait(10).answer().pay(20_000, 20_000).end();
  const home = folderWith(Object.fromEntries([parent, child].map((one) => [`sessions/2026/03/02/${one.name}`, one])));
  const text = await output(path.join(home, "sessions/2026/03/02", parent.name), { env: { CODEX_HOME: home } });
  expect(unwrapped(text)).toContain(
    "* 60% of all tokens went to 1 child thread, in turn 2. See `inspect 0000000a --turn 2`.",
  );
});

test("a slow compaction is a share of the time", async () => {
  const rollout = new Paying().ask(1000, 0).begin().wait(300).compacted().event("context_compacted").end();
  expect(await found(fileWith(rollout))).toMatchObject([
    { kind: "compactions", measure: "time", count: 1, turns: [2] },
  ]);
});

test("a response that was cut short is a share of the time", async () => {
  const turn = new ToolTurn().at(90).reasoning().message("user", "Stop.").at(99).answer();
  const file = fileWith(turn.count([100, 10], [100, 10]).at(100).end());
  expect(await found(file)).toMatchObject([{ kind: "cut-short", amount: 90_000, whole: 100_000, count: 1 }]);
});

test("so is a stream that stalled, but not a whole response that came without usage", async () => {
  const stalled = new ToolTurn().at(1).calls("c1").result("c1").count([100, 10], [100, 10]).at(5).reasoning();
  stalled.at(301).count([100, 10], [100, 10]).at(310).answer().count([300, 30], [200, 20]).end();
  expect(await found(fileWith(stalled))).toMatchObject([{ kind: "retries", amount: 300_000, whole: 310_000 }]);
  expect(await found(fileWith(new ToolTurn().at(300).answer().end()))).toEqual([]);
});

test("a long wait is the same in the table as in JSON", async () => {
  const file = new ToolTurn().at(2).calls("c1", ESCALATED).at(999).result("c1", ran(3)).finish();
  expect(await found(file)).toMatchObject([{ kind: "waits", amount: 994_000, whole: 1_000_000, turns: [1] }]);
  expect(unwrapped(await output(file))).toContain("* 99% of the time (16m34s) went to waiting for your approval");
});

test("a poll or a script that returns late, as when the computer slept, is no wait for a person", async () => {
  const turn = new ToolTurn().at(2).calls("c1", {}, "write_stdin").at(500).result("c1", ran(3));
  const file = turn.runs("c2", "").at(999).prints("c2", "Script completed\nWall time 1.0 seconds", "").finish();
  expect(await found(file)).toEqual([]);
  expect(await output(file)).not.toContain("waiting");
});

test("at most three are given, the largest share first", async () => {
  const rollout = new Pausing().ask(100_000, 0).ask(100_000, 0).turn("Go on.", { approval_policy: "on-request" });
  for (const id of ["c1", "c2", "c3"]) rollout.call(id, "gh run view").pay(100_000, 100_000).result(id);
  rollout
    .wait(200)
    .reasoning()
    .message("user", "Stop.")
    .call("c4")
    .pay(100_000, 100_000)
    .wait(700)
    .result("c4", ran(0));
  const file = fileWith(rollout.answer().pay(100_000, 100_000).end());
  // Three quarters of the time, half of the uncached input, 3 of 7 requests, and a fifth of the time.
  expect((await found(file)).map(({ kind }) => kind)).toEqual(["waits", "cache-misses", "polling"]);
});

test("a miss with no cause in the file is the provider's, and no remark", async () => {
  expect(await found(fileWith(new Paying().ask(50_000, 0).ask(50_000, 0).ask(50_000, 0)))).toEqual([]);
});

test.each([
  ["goal", (one) => one.begin().message("user", "<goal_context>"), 1],
  ["automations", (one) => one.turn("<heartbeat><instructions>Look.</instructions>"), 1],
  ["stop-hook", (one) => one.turn().answer().pay(1, 1).message("user", "<hook_prompt>"), 1],
  [
    "fast-tier",
    (one) => one.event("thread_settings_applied", { thread_settings: { service_tier: "priority" } }).turn(),
    1,
  ],
])("%s stands out", async (kind, begin, count) => {
  const rollout = begin(new Paying().ask(20_000, 20_000)).answer().pay(60_000, 60_000).end();
  expect(await found(fileWith(rollout))).toMatchObject([{ kind, amount: 60_000, count, turns: [2] }]);
});

test("a large context counts from a new prompt up to a compaction, without what the thread began with", async () => {
  const rollout = new Paying().turn().call("a").pay(10_000, 10_000).result("a").answer().pay(110_000, 110_000).end();
  rollout.turn().call("b", "make").pay(111_000, 111_000).result("b").call("c", "ls").pay(115_000, 115_000).result("c");
  rollout.compacted().answer().pay(20_000, 20_000).end();
  expect(await found(fileWith(rollout))).toMatchObject([{ kind: "carried-context", amount: 200_000, turns: [2] }]);
});

test("a stream that was silent while the computer slept did not stall", async () => {
  const turn = new ToolTurn().at(1).calls("c1").result("c1").count([100, 10], [100, 10]).at(5).reasoning();
  turn.at(301).count([100, 10], [100, 10]).at(310).answer().count([300, 30], [200, 20]).end({ duration_ms: 20_000 });
  const { highlights, threads } = await json(fileWith(turn));
  expect(highlights).toMatchObject([{ kind: "sleep", amount: 290_000 }]);
  expect(threads[0].turns[0].time).toEqual({ modelMs: 20_000, toolsMs: 0, waitingMs: 0, otherMs: 290_000 });
});
