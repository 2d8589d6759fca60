import { expect, test } from "vitest";
import { planSpans } from "../../src/index.ts";
import { fileWith } from "../support/files.js";
import { Rollout } from "../support/rollout.js";

const planned = (rollout) => planSpans(fileWith(rollout), { captures: false });

test("a request is a client span, and the others are internal", async () => {
  const spans = await planned(new Rollout().turn().call("c1").count([100, 10], [100, 10]).result("c1").end());
  expect(spans.map(({ kind }) => kind)).toEqual(["internal", "client", "internal"]);
});

test.each([
  ["completed", (rollout) => rollout.end(), "recorded", null],
  ["interrupted", (rollout) => rollout.abort(), "recorded", null],
  ["unfinished", (rollout) => rollout, "inferred", null],
  [
    "failed",
    (rollout) => rollout.end({ error: { message: "No.", codex_error_info: "usage_limit_exceeded" } }),
    "recorded",
    "usage_limit_exceeded",
  ],
])("a turn that is %s", async (status, finish, timing, error) => {
  const [turn] = await planned(finish(new Rollout().turn().answer().count([100, 10], [100, 10])));
  expect(turn).toMatchObject({ error, attributes: { "rollout.turn.status": status, "rollout.timing": timing } });
});

test("a compaction has failed only once its turn has ended without an install", async () => {
  const compacting = () => new Rollout().chat([100, 10], [100, 10]).begin().usageRecord("r1", [110, 5]);
  const last = async (rollout) => (await planned(rollout)).at(-1);
  expect([await last(compacting()), await last(compacting().end())]).toMatchObject([
    { name: "compact", error: null },
    { name: "compact", error: "compaction_not_installed" },
  ]);
});

test("phases that were written in the same millisecond have a length, and do not overlap", async () => {
  const rollout = Object.assign(new Rollout(), { step: 0 }).begin().usageRecord("r1", [110, 5]).compacted().end();
  const [, compact, install] = await planned(rollout);
  expect([compact.startMs < compact.endMs, compact.endMs <= install.startMs, install.startMs < install.endMs]).toEqual([
    true,
    true,
    true,
  ]);
});
