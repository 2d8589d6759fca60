// One worked example for each way in which another figure comes out too low. Each is worked out from the lines.
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { json, output, unwrapped } from "../../support/cli.js";
import { fileWith, folderWith } from "../../support/files.js";
import { idAt, Rollout, spawnedBy } from "../../support/rollout.js";
import { accounts, fork, parent } from "./accounts.js";

test("a remote compaction is outside the counter, or is unrecorded", async () => {
  const recorded = parent().begin().usageRecord("r1", [230, 50]).compacted({ compaction_response_id: "r1" }).end();
  expect(await accounts(recorded)).toMatchObject({
    recorded: 610,
    "final-total": { value: 330, "outside-counter": -280 },
  });
  const { unrecorded, recorded: tokens } = await accounts(parent().begin().compacted().end());
  expect([tokens, unrecorded]).toMatchObject([
    330,
    [{ phase: "compact", reason: "compaction", estimatedInput: 220, source: { line: 17 } }],
  ]);
});

test("a compaction whose record was dropped is still one", async () => {
  const { threads } = await json(fileWith(parent().begin().count([300, 30], 75).event("context_compacted").end()));
  expect(threads[0].turns[2]).toMatchObject({
    kind: "compact",
    unrecordedRequests: 1,
    compactions: [{ installed: true, install: { estimatedTokens: 75 } }],
  });
});

test("a response that a subagent's message cuts short did run", async () => {
  const rollout = parent()
    .turn()
    .reasoning()
    .count([300, 30], [200, 20])
    .item("agent_message", { content: [] })
    .answer()
    .count([700, 70], [400, 40])
    .end();
  expect(await accounts(rollout)).toMatchObject({
    recorded: 770,
    unrecorded: [{ reason: "cut-short", estimatedInput: 220, turnIndex: 3 }],
  });
});

test("an interrupt finds a request in flight, unless a tool was running", async () => {
  expect((await accounts(parent().turn().abort())).unrecorded).toMatchObject([{ reason: "interrupted" }]);
  const whileRunning = parent().turn().call("c1").count([700, 70], [400, 40]);
  whileRunning.step = 1;
  expect((await accounts(whileRunning.result("c1", "aborted by user").abort())).unrecorded).toEqual([]);
});

test("what is in no file is named, and given no number", async () => {
  const text = unwrapped(await output("explain", fileWith(parent()), "--expect", "9330"));
  expect(text).toMatch(/No way of counting gives 9330\..*Billed but in no file: [^\d]*prewarm/);
});

test("children are in the tree's total, keyed on their own id, and a missing one is reported", async () => {
  const child = new Rollout({ ...spawnedBy(parent().id), session_id: parent().id }, 20).chat([50, 5], [50, 5]);
  const root = parent().turn();
  for (const [call_id, new_thread_id] of [
    ["c1", child.id],
    ["c2", idAt(21)],
  ])
    root.call(call_id, "", "spawn_agent").event("collab_agent_spawn_end", { call_id, new_thread_id });
  const found = await accounts(child, root.count([700, 70], [400, 40]).end());
  expect(found).toMatchObject({
    recorded: 770,
    "tree-total": { value: 825, "other-threads": 55 },
    codes: ["child-not-found"],
  });
});

test("a restart and a rewind drop tokens from the total", async () => {
  expect((await accounts(parent().chat([400, 40], [400, 40])))["final-total"]).toEqual({
    value: 440,
    "counter-restart": -330,
  });
  expect((await accounts(parent().chat([500, 50], [400, 40])))["final-total"]).toEqual({
    value: 550,
    "counter-rewind": -220,
  });
});

test("a fork whose counter starts at zero has no baseline to take off", async () => {
  expect(await accounts(parent(), fork().chat([400, 40], [400, 40]))).toMatchObject({
    recorded: 440,
    "final-total": { value: 440 },
    codes: [],
  });
});

test("a thread in two files is joined, and without the first it says so", async () => {
  const second = new Rollout(
    { id: parent().id, history_base: { thread_id: parent().id, end_ordinal_exclusive: 8 } },
    100,
  ).chat([500, 50], [400, 40]);
  second.name = second.name.replace(".jsonl", `_${idAt(100)}.jsonl`);
  expect(await accounts(parent(), second)).toMatchObject({
    recorded: 770,
    "final-total": { value: 550, "counter-rewind": -220 },
  });
  expect(await accounts(second)).toMatchObject({ recorded: 440, codes: ["missing-file", "inherited"] });
});

test("archived and compressed files are opened", async () => {
  const home = folderWith({ [`archived_sessions/${parent().name}.gz`]: gzipSync(String(parent())) });
  expect((await json("sessions", home)).usage.total).toBe(330);
});

test("usage belongs to the turn with its id, wherever it stands", async () => {
  const rollout = new Rollout()
    .turn("First.", { turn_id: idAt(1) })
    .end()
    .turn()
    .usageRecord("r1", [100, 10], { turn_id: idAt(1) })
    .end();
  expect((await json(fileWith(rollout))).threads[0].turns.map(({ usage }) => usage.total)).toEqual([110, 0]);
});
