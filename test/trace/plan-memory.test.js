import { expect, test } from "vitest";
import { Detail } from "../../src/model/events.ts";
import { loadSession } from "../../src/session/load.ts";
import { DEFAULT_PLAN, planSpans } from "../../src/trace/plan.ts";
import { PlanMemory } from "../../src/trace/plan-memory.ts";
import { example, fileWith, recording } from "../support/files.js";
import { Rollout } from "../support/rollout.js";

const load = (name) =>
  loadSession(name, { home: "", detail: Detail.tools, content: false, with: [], stateFolder: null });
const spansOf = (session, scope) => [...planSpans(session, DEFAULT_PLAN, scope)].map(({ spans }) => spans);
const only = (index, memory) => ({ isWanted: ({ turn }) => turn.index === index, memory });

test.each([example("session"), recording("0.125.0-compact-local-manual"), recording("0.177.3-subagent-v2-forked")])(
  "turns planned one by one from memory have the spans of the whole plan: %s",
  async (folder) => {
    const [session, memory] = [await load(folder), new PlanMemory()];
    for (const { turn, spans } of planSpans(session, DEFAULT_PLAN))
      expect(spansOf(session, { isWanted: (placed) => placed.turn === turn, memory })).toEqual([spans]);
  },
);

test("a remembered turn is not planned again, unless it was unfinished or has been replaced", async () => {
  const start = () => new Rollout().turn().answer().count([100, 10], [100, 10]);
  const twoTurns = (pause) => load(fileWith(start().wait(pause).end().chat([300, 30], [200, 20])));
  const memory = new PlanMemory();
  spansOf(await load(fileWith(start())), { memory });
  for (const session of [await twoTurns(0), await twoTurns(5)])
    expect(spansOf(session, only(2, memory))).toEqual(spansOf(session, only(2)));

  const tampered = await twoTurns(5);
  const expected = spansOf(tampered, only(2));
  tampered.threads[0].turns[0].kind = "review";
  expect(spansOf(tampered, only(2, memory))).toEqual(expected);
  expect(spansOf(tampered, only(2))).not.toEqual(expected);
});

test("an unfinished turn is not remembered, even if it then ends in the same millisecond", async () => {
  const start = () => Object.assign(new Rollout(), { step: 0 }).turn().answer().count([100, 10], [100, 10]);
  const memory = new PlanMemory();
  spansOf(await load(fileWith(start())), { memory });
  const session = await load(fileWith(start().end().wait(1).chat([300, 30], [200, 20])));
  expect(spansOf(session, only(2, memory))).toEqual(spansOf(session, only(2)));
});
