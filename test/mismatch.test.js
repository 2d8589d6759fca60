// One worked example for each way in which token counts come to disagree. Every expected number is worked out by hand.
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { inspect, json, output, unwrapped } from "./support/cli.js";
import { fileWith, folderWith } from "./support/files.js";
import { idAt, Rollout, spawnedBy } from "./support/rollout.js";

const inFolder = (...rollouts) => folderWith(Object.fromEntries(rollouts.map((rollout) => [rollout.name, rollout])));

/** The last thread's recorded tokens, and each figure as `{ value, step: tokens }`. */
async function accounts(...rollouts) {
  const { threads, findings, sound } = await json("explain", inFolder(...rollouts));
  const thread = threads.find(({ id }) => id === rollouts.at(-1).id);
  const steps = (figure) => Object.fromEntries(figure.steps.map(({ code, tokens }) => [code, tokens]));
  const figures = thread.figures.map((figure) => [figure.name, { value: figure.value, ...steps(figure) }]);
  return { ...thread, ...Object.fromEntries(figures), sound, codes: findings.map(({ code }) => code) };
}

const parent = () => new Rollout().chat([100, 10], [100, 10]).chat([300, 30], [200, 20]);
const fork = (meta) => new Rollout({ forked_from_id: parent().id, ...meta }, 100);
const withoutTurnIds = (lines) => lines.filter((line) => !line.includes('"task_'));

describe("counted too much", () => {
  test("a count that is written again is counted once", async () => {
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

  test("a first count with a total and no usage of its own is a baseline", async () => {
    const found = await accounts(fork().turn().count([9000, 900], [0, 0]).answer().count([9400, 940], [400, 40]).end());
    expect(found).toMatchObject({ recorded: 440, sound: true, "final-total": { value: 10_340, inherited: 9900 } });
  });

  test("the parent's last count, repeated in the child's own turn, is still inherited", async () => {
    const child = fork()
      .copy(parent().lines)
      .turn()
      .count([300, 30], [200, 20])
      .answer()
      .count([700, 70], [400, 40])
      .end();
    expect((await accounts(child))["sum-of-last"]).toEqual({ value: 990, inherited: 550 });
  });

  test("in a fork that only refers to its parent, that count is no request even after a dropped response", async () => {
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

  test("a stale count between two others changes nothing, and at the end is named", async () => {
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

  test("a usage record and its count are one request, in either order and when the style changes", async () => {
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
});

describe("counted too little", () => {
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
});

describe("a count altered by hand", () => {
  const clean = () => String(parent().chat([700, 70], [400, 40]));
  test.each([
    ["the final total", '"input_tokens":700', '"input_tokens":701', '"total_tokens":770', '"total_tokens":771'],
    ["a total in the middle", '"input_tokens":300', '"input_tokens":301', '"total_tokens":330', '"total_tokens":331'],
    ["a last usage", '"input_tokens":200', '"input_tokens":201', '"total_tokens":220', '"total_tokens":221'],
    ["one part alone", '"input_tokens":200', '"input_tokens":201', "", ""],
    ["the sum alone", '"total_tokens":440', '"total_tokens":441', "", ""],
  ])("is unexplained and fails --check: %s", async (_, from, to, andFrom, andTo) => {
    const { status, stdout } = await inspect(
      "explain",
      fileWith(clean().replace(from, to).replace(andFrom, andTo)),
      "--check",
    );
    expect(status).toBe(3);
    expect(stdout).toMatch(/unexplained.*warning\[counter-gap\]/s);
  });

  test("the clean file passes, and the size of a gap is given", async () => {
    expect((await inspect("explain", fileWith(clean()), "--check")).status).toBe(0);
    const { figures } = await accounts(parent().chat([1700, 70], [400, 40]));
    expect(figures[0]).toMatchObject({
      name: "final-total",
      steps: [],
      unexplained: 1000,
      breaks: [{ tokens: 1000, source: { line: 21 } }],
    });
  });
});
