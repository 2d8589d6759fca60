// One worked example for each way in which another figure comes out too high. Each is worked out from the lines.
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { json } from "../../support/cli.js";
import { fileWith, folderWith } from "../../support/files.js";
import { Rollout, spawnedBy } from "../../support/rollout.js";
import { accounts, fork, parent, withoutTurnIds } from "./accounts.js";

test("a token_count that is written again is counted once", async () => {
  const found = await accounts(
    new Rollout()
      .chat([100, 10], [100, 10])
      .turn()
      .count([100, 10], [100, 10])
      .answer()
      .count([300, 30], [200, 20])
      .end(),
  );
  expect(found).toMatchObject({
    recorded: 330,
    unrecordedRequests: 0,
    sound: true,
    "sum-of-last": { value: 440, "repeated-count": 110 },
  });
});

test("two requests with the same usage are two requests", async () => {
  expect((await accounts(new Rollout().chat([100, 10], [100, 10]).chat([200, 20], [100, 10]))).recorded).toBe(220);
});

test("rate-limit buckets are no separate counters", async () => {
  const rollout = new Rollout().turn().answer();
  for (const limit_id of ["codex", "premium", "codex"])
    rollout.count([100, 10], [100, 10], { rate_limits: { limit_id } });
  expect(await accounts(rollout.end())).toMatchObject({
    recorded: 110,
    unrecordedRequests: 0,
    "sum-of-last": { value: 330, "repeated-count": 220 },
  });
});

test("a fork's copy, with the parent's header, is the parent's", async () => {
  const found = await accounts(fork().copy(parent().lines).chat([700, 70], [400, 40]));
  expect(found).toMatchObject({
    recorded: 440,
    "final-total": { value: 770, inherited: 330 },
    codes: ["inherited", "parent-not-found"],
  });
});

test("a copy without header or turn ids is matched against the parent's file", async () => {
  const child = fork().copy(withoutTurnIds(parent().lines.slice(1)));
  child.event("user_message", { message: "Mine." }).answer().count([700, 70], [400, 40]);
  expect(await accounts(parent(), child)).toMatchObject({ recorded: 440, codes: ["inherited"] });
  expect(await accounts(child)).toMatchObject({
    recorded: 440,
    codes: ["inherited", "inferred-boundary", "parent-not-found"],
  });
});

test("a copy that keeps its times is found without forked_from_id", async () => {
  const child = (lines) =>
    new Rollout(spawnedBy(parent().id), 100).copy(lines, { restamp: false }).chat([700, 70], [400, 40]);
  expect((await accounts(child(parent().lines.slice(1)))).recorded).toBe(440);
  expect((await accounts(child(withoutTurnIds(parent().lines.slice(1))))).recorded).toBe(440);
});

test("a first token_count with a total and no usage of its own is a baseline", async () => {
  const found = await accounts(fork().turn().count([9000, 900], [0, 0]).answer().count([9400, 940], [400, 40]).end());
  expect(found).toMatchObject({ recorded: 440, sound: true, "final-total": { value: 10_340, inherited: 9900 } });
});

test("the parent's last token_count, repeated in the child's own turn, is still inherited", async () => {
  const child = fork()
    .copy(parent().lines)
    .turn()
    .count([300, 30], [200, 20])
    .answer()
    .count([700, 70], [400, 40])
    .end();
  expect((await accounts(child))["sum-of-last"]).toEqual({ value: 990, inherited: 550 });
});

test("in a fork that only refers to its parent, that token_count is no request even after a dropped response", async () => {
  const child = fork({ history_base: { thread_id: parent().id, end_ordinal_exclusive: 15 } })
    .turn()
    .answer()
    .count([300, 30], [200, 20]);
  expect(await accounts(parent(), child)).toMatchObject({ recorded: 0, unrecordedRequests: 1, sound: true });
  child.answer().usageRecord("r1", [400, 40]).count([700, 70], [400, 40]).end();
  expect(await accounts(child)).toMatchObject({
    recorded: 440,
    sound: true,
    "final-total": { value: 770, inherited: 330 },
  });
});

test("two processes each keep a counter, and each request is counted once", async () => {
  const found = await accounts(parent().chat([150, 15], [50, 5]).chat([700, 70], [400, 40]));
  expect(found.recorded).toBe(825);
  expect(found["final-total"]).toEqual({ value: 770, "counter-rewind": -220, "second-writer": 165 });
});

test("a response that is streaming when the other process's turn ends keeps its usage", async () => {
  const rollout = new Rollout().chat([100, 10], [100, 10]).turn("A");
  const first = rollout.turnId;
  rollout.turn("B").answer().count([300, 30], [200, 20]).reasoning().end({ turn_id: first });
  const { threads } = await json(fileWith(rollout.count([500, 50], [400, 40]).end()));
  expect(threads[0].turns.map(({ usage }) => usage.total)).toEqual([110, 220, 440]);
});

test("a stale token_count between two others changes nothing, and at the end is named", async () => {
  expect((await accounts(parent().count([100, 10], [100, 10]).chat([700, 70], [400, 40])))["final-total"]).toEqual({
    value: 770,
  });
  expect((await accounts(parent().count([100, 10], [100, 10])))["final-total"]).toEqual({
    value: 110,
    "stale-count": -220,
  });
});

test("the estimate after a compaction is no usage", async () => {
  const found = await accounts(parent().begin().compacted().count([300, 30], 75).end());
  expect(found).toMatchObject({
    recorded: 330,
    "sum-of-last": { value: 405, "context-estimate": 75 },
    "context-size": { value: 75 },
  });
});

test("an overflow overwrites the total with the window", async () => {
  const rollout = parent().turn().count(100_000, 99_670).end().turn().answer();
  const last = JSON.parse(rollout.count([400, 40], [400, 40]).lines.pop());
  last.payload.info.total_token_usage.total_tokens = 100_440;
  rollout.lines.push(JSON.stringify(last));
  const found = await accounts(rollout.end());
  expect(found).toMatchObject({
    recorded: 770,
    "final-total": { value: 100_440, "overflow-fill": 99_670 },
    "exec-usage": { value: 440, "overflow-fill": -330 },
  });
});

test("a usage record and its token_count are one request, in either order and when the style changes", async () => {
  const rollout = parent()
    .turn()
    .answer()
    .usageRecord("r1", [400, 40])
    .count([700, 70], [400, 40])
    .usageRecord("r1", [400, 40])
    .end();
  rollout.turn().answer().count([1200, 120], [500, 50]).usageRecord("r2", [500, 50]).end();
  expect(await accounts(rollout)).toMatchObject({
    recorded: 1320,
    unrecordedRequests: 0,
    "final-total": { value: 1320 },
    sound: true,
  });
});

test.each([
  ["a request's", [200, 20], 220],
  ["an estimate", 75, 75],
])("after an incomplete response the last usage is still %s", async (_, stale, tokens) => {
  const rollout = parent().turn().answer().usageRecord("r1", [400, 40]).count([700, 70], stale).end();
  expect(await accounts(rollout)).toMatchObject({
    recorded: 770,
    sound: true,
    "sum-of-last": { value: 330 + tokens, "stale-last": tokens - 440 },
  });
});

test("cached input and reasoning are inside input and output", async () => {
  const found = await accounts(new Rollout().chat([1000, 100, 800, 60], [1000, 100, 800, 60]));
  expect(found).toMatchObject({
    "cached-on-top": { value: 1900, "cached-twice": 800 },
    "reasoning-on-top": { value: 1160, "reasoning-twice": 60 },
    "both-on-top": { value: 1960 },
    "tokens-used": { value: 300, "cached-input": -800 },
  });
});

test("the same thread twice on disk, or twice in one file, is counted once", async () => {
  const { name } = parent();
  const home = folderWith({
    [`sessions/2026/03/02/${name}`]: parent(),
    [`archived_sessions/${name}.gz`]: gzipSync(String(parent())),
  });
  const longer = parent().chat([700, 70], [400, 40]);
  for (const [session, total] of [
    [home, 330],
    [fileWith(`${parent()}${longer}`), 770],
  ]) {
    const report = await json(session);
    expect([report.usage.total, report.findings.map(({ code }) => code)]).toEqual([total, ["duplicate-file"]]);
  }
});

test("in a trace, usage stands only on requests", async () => {
  const { spans } = await json("trace", fileWith(parent()));
  expect(spans.map(({ name, attributes }) => [name, attributes["gen_ai.usage.input_tokens"]])).toEqual([
    ["invoke_agent codex", undefined],
    ["sample", 100],
    ["invoke_agent codex", undefined],
    ["sample", 200],
  ]);
});
