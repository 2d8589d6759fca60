import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { EXAMPLE, example, fileWith, folderWith } from "../support/files.js";
import { Rollout, START, spawnedBy } from "../support/rollout.js";
import { contextOf, exported, named, parentOf, TRACEPARENT } from "./exports.js";

const sha256 = (text) => createHash("sha256").update(text).digest("hex");

// Backends hold these ids. A release that changes one makes them count its request twice.
test("the ids are those that every release since 0.3.0 gives", async () => {
  const rollout = new Rollout().turn().call("c1").count([100, 10], [100, 10]).result("c1").compacted().end();
  rollout.message("user", "No turn id.").event("user_message", { message: "No turn id." }).answer();
  rollout.count([300, 30], [200, 20]);
  const view = '["codex-rollout","turn",false,false,0,null,null]';
  const first = sha256(`${view} ${rollout.id} ${rollout.turnId} #1`);
  const second = sha256(`${view} ${rollout.id} at ${START + 11_000} #1`);
  const idOf = (turn, name) => first.slice(0, 32) + (name ? sha256(`${turn} ${name}`) : turn).slice(32, 48);
  expect((await exported(fileWith(rollout))).map(({ traceId, spanId }) => traceId + spanId)).toEqual([
    idOf(first),
    ...["request 100 10 #1", "tool c1 #1", "request #1", "install #1"].map((name) => idOf(first, name)),
    idOf(second),
    idOf(second, "request 200 20 #1"),
  ]);
});

test("equal requests, call ids, turn ids and times still give distinct ids", async () => {
  const rollout = Object.assign(new Rollout(), { step: 0 });
  for (const n of [0, 2]) {
    rollout.turn("Go on.", { turn_id: "1" });
    for (const total of [n + 1, n + 2])
      rollout
        .call("c1")
        .count([10 * total, total], [10, 1])
        .result("c1");
    rollout.end();
  }
  expect(new Set((await exported(fileWith(rollout))).map(({ spanId }) => spanId)).size).toBe(10);
});

test.each([
  [["--tag-project", "--user", "ada", "--cost"], {}],
  [["--with", example("app-server.jsonl"), "--with", example("bundle")], {}],
  [[], { OTEL_RESOURCE_ATTRIBUTES: "team=shop" }],
])("%j %j adds to the spans and changes no id", async (flags, env) => {
  const [plain, richer] = [await exported(EXAMPLE), await exported(EXAMPLE, ...flags, { env })];
  expect(richer).not.toEqual(plain);
  expect(richer.map(contextOf)).toEqual(plain.map(contextOf));
});

test.each([
  [["--content"]],
  [["--name-turns"]],
  [["--trace-per", "session"]],
  [["--shift-to", "2027-01-01"]],
  [["--service-name", "other"]],
  [["--traceparent", TRACEPARENT]],
])("%j is another view, with ids of its own", async (flags) => {
  const plain = new Set((await exported(EXAMPLE)).flatMap(({ traceId, spanId }) => [traceId, spanId]));
  const other = await exported(EXAMPLE, ...flags);
  expect([other.length > 0, other.filter(({ traceId, spanId }) => plain.has(traceId) || plain.has(spanId))]).toEqual([
    true,
    [],
  ]);
});

/** A turn that starts a subagent and waits for it. */
function delegation({ parentEnds = true, childEnds = true } = {}) {
  const parent = new Rollout().turn().call("c1", "", "spawn_agent").count([100, 10], [100, 10]);
  const child = new Rollout(spawnedBy(parent.id), 8).turn().answer().count([40, 4], [40, 4]);
  parent.result("c1", JSON.stringify({ agent_id: child.id })).wait(20);
  if (parentEnds) parent.end();
  if (childEnds) child.end();
  return { child, spans: () => exported(folderWith({ [parent.name]: parent, [child.name]: child })) };
}

test.each([{ childEnds: false }, { childEnds: false, parentEnds: false }, { parentEnds: false }])(
  "with %j, a subagent's turn has the place and the ids that it will keep",
  async (state) => {
    const spans = await delegation(state).spans();
    expect(parentOf(spans, named(spans, "invoke_agent Ada")[0]).name).toBe("execute_tool spawn_agent");
    expect(spans.map(contextOf)).toEqual((await delegation().spans()).map(contextOf));
  },
);

test("a subagent's later turn that no call prompted is a trace of its own, linked to the spawn", async () => {
  const family = delegation();
  family.child.wait(100).chat([90, 9], [50, 5]);
  const spans = await family.spans();
  const [first, later] = named(spans, "invoke_agent Ada");
  expect(later).toMatchObject({ parentSpanId: null, links: [contextOf(named(spans, "execute_tool spawn_agent")[0])] });
  expect(later.traceId).not.toBe(first.traceId);
});

test("only the first sample after an install links to it", async () => {
  const rollout = new Rollout().begin().usageRecord("r1", [110, 5]).compacted().end();
  rollout.turn().call("c1").count([100, 10], [100, 10]).result("c1").answer().count([300, 30], [200, 20]).end();
  expect(named(await exported(fileWith(rollout)), "sample").map(({ links }) => links.length)).toEqual([1, 0]);
});
