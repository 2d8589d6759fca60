import { expect, test } from "vitest";
import { placedTurns } from "../../src/model/family.ts";
import { loadSession } from "../../src/session/load.ts";
import { DEFAULT_PLAN, planSpans } from "../../src/trace/plan.ts";
import { PlanMemory } from "../../src/trace/plan-memory.ts";
import { example, fileWith, recording } from "../support/files.js";
import { Rollout } from "../support/rollout.js";

const load = (name) =>
  loadSession(name, { home: "", needs: ["history", "calls"], content: false, with: [], stateFolder: null });

/** The spans of one turn. With a memory, the turns that it lacks are the fresh ones. */
function spansOf(session, wanted, memory) {
  const growth = memory && {
    memory,
    fresh: placedTurns(session.threads).filter(({ turn }) => turn === wanted || !memory.turns.has(turn)),
  };
  const scope = { isWanted: ({ turn }) => turn === wanted, growth };
  return [...planSpans(session, DEFAULT_PLAN, scope)].map(({ spans }) => spans);
}

test.each([example("session"), recording("0.125.0-compact-local-manual"), recording("0.177.3-subagent-v2-forked")])(
  "turns planned one by one from memory have the spans of the whole plan: %s",
  async (folder) => {
    const [session, memory] = [await load(folder), new PlanMemory()];
    for (const { turn, spans } of planSpans(session, DEFAULT_PLAN))
      expect(spansOf(session, turn, memory)).toEqual([spans]);
  },
);

test("a remembered turn is not planned again, unless it has been replaced", async () => {
  const session = await load(fileWith(new Rollout().chat([100, 10], [100, 10]).chat([300, 30], [200, 20])));
  const [{ turns }] = session.threads;
  const memory = new PlanMemory();
  const before = spansOf(session, turns[1], memory);
  turns[0].kind = "review";
  const after = spansOf(session, turns[1]);
  expect(after).not.toEqual(before);
  expect(spansOf(session, turns[1], memory)).toEqual(before);
  turns[0] = { ...turns[0] };
  expect(spansOf(session, turns[1], memory)).toEqual(after);
});

test("an unfinished turn is not remembered", async () => {
  const session = await load(fileWith(new Rollout().chat([100, 10], [100, 10]).turn().answer()));
  const [{ turns }] = session.threads;
  const memory = new PlanMemory();
  spansOf(session, turns[1], memory);
  expect(turns.map((turn) => memory.turns.has(turn))).toEqual([true, false]);
});
