import { expect, test } from "vitest";
import { fileWith, folderWith, textOf } from "../support/files.js";
import { Rollout, START, spawnedBy } from "../support/rollout.js";
import { contextOf, exported, named, TRACEPARENT } from "./exports.js";

/** A turn that starts a subagent and waits for it. */
function delegation({ parentEnds = true, childEnds = true } = {}) {
  const parent = new Rollout().turn().call("c1", "", "spawn_agent").count([100, 10], [100, 10]);
  const child = new Rollout(spawnedBy(parent.id), 8).turn().answer().count([40, 4], [40, 4]);
  parent.result("c1", JSON.stringify({ agent_id: child.id })).wait(20);
  if (parentEnds) parent.end();
  if (childEnds) child.end();
  return { parent, child, folder: () => folderWith({ [parent.name]: parent, [child.name]: child }) };
}

/** The options of a run after `watch` has seen these threads from start to end. */
function watched(...rollouts) {
  const capture = ({ id }) =>
    textOf(
      [
        { format: "rollout-inspector-capture", version: 1, threadId: id },
        { type: "attached", from: START, to: START + 3_600_000 },
      ].map((line) => JSON.stringify(line)),
    );
  return {
    env: {
      INSPECT_STATE_DIR: folderWith(
        Object.fromEntries(rollouts.map((one) => [`captures/${one.id}.jsonl`, capture(one)])),
      ),
    },
  };
}

function relationOf(spans) {
  const [[call], [child]] = ["execute_tool spawn_agent", "invoke_agent Ada"].map((name) => named(spans, name));
  if (child.traceId === call.traceId) return child.parentSpanId === call.spanId && "under the call";
  expect([child.parentSpanId, child.links]).toEqual([null, [contextOf(call)]]);
  return "linked to the call";
}

test.each([
  [[], "under the call"],
  [["parent"], "under the call"],
  [["parent", "child"], "under the call"],
  // The parent's trace id is that of an export without the capture, whose trace may hold the child's requests already.
  [["child"], "linked to the call"],
])("with %j watched, the subagent's turn is %s", async (names, relation) => {
  const family = delegation();
  expect(relationOf(await exported(family.folder(), watched(...names.map((name) => family[name]))))).toBe(relation);
});

test("--with makes every trace a copy of its own, so a captured subagent may join", async () => {
  const { child, folder } = delegation();
  const started = { method: "turn/started", params: { threadId: child.id, turn: { id: child.turnId } } };
  expect(relationOf(await exported(folder(), "--with", fileWith(`${JSON.stringify(started)}\n`)))).toBe(
    "under the call",
  );
});

test.each([
  [{ childEnds: false }, "linked to the call"],
  [{ childEnds: false, parentEnds: false }, "under the call"],
  [{ parentEnds: false }, "under the call"],
])("with %j, the subagent's turn is %s", async (state, relation) => {
  expect(relationOf(await exported(delegation(state).folder()))).toBe(relation);
});

test("an unfinished turn's trace gets a new id when its subagent goes on", async () => {
  const traceOf = async (childEnds) =>
    (await exported(delegation({ parentEnds: false, childEnds }).folder()))[0].traceId;
  expect(await traceOf(false)).not.toBe(await traceOf(true));
});

test("a subagent's later turn that no call prompted is a trace of its own, linked to the spawn", async () => {
  const { child, folder } = delegation();
  child.wait(100).chat([90, 9], [50, 5]);
  const spans = await exported(folder());
  expect(named(spans, "invoke_agent Ada")[1]).toMatchObject({
    parentSpanId: null,
    links: [contextOf(named(spans, "execute_tool spawn_agent")[0])],
  });
});

test("an unfinished turn stays out of the caller's trace, and links to it", async () => {
  const rollout = new Rollout().chat([100, 10], [100, 10]).turn();
  const [finished, unfinished] = named(
    await exported(fileWith(rollout), "--traceparent", TRACEPARENT),
    "invoke_agent codex",
  );
  const caller = { traceId: "a".repeat(32), spanId: "b".repeat(16) };
  expect([unfinished.parentSpanId, unfinished.links]).toEqual([null, [contextOf(finished), caller]]);
});

test("a turn does not link to one that was still running when it began, whose ids were not yet known", async () => {
  const rollout = new Rollout().chat([100, 10], [100, 10]).turn();
  const slow = rollout.turnId;
  rollout.turn().end().end({ turn_id: slow });
  const [first, , third] = named(await exported(fileWith(rollout)), "invoke_agent codex");
  expect(third.links).toEqual([contextOf(first)]);
});

test("only the first sample after an install links to it", async () => {
  const rollout = new Rollout().begin().usageRecord("r1", [110, 5]).compacted().end();
  rollout.turn().call("c1").count([100, 10], [100, 10]).result("c1").answer().count([300, 30], [200, 20]).end();
  expect(named(await exported(fileWith(rollout)), "sample").map(({ links }) => links.length)).toEqual([1, 0]);
});
