import { expect, test } from "vitest";
import { unattached } from "../../../src/session/attachments.ts";
import { DEFAULT_PLAN, planSpans } from "../../../src/trace/plan.ts";
import { PlanMemory } from "../../../src/trace/plan-memory.ts";
import { TurnCopies } from "../../../src/watch/export/copies.ts";
import { linesOf, RECORDINGS, rolloutsIn } from "../../support/files.js";
import { statesOf } from "../../support/growing.js";
import { Rollout } from "../../support/rollout.js";

test("only new turns, the unfinished and the last are asked about, and a turn that is done keeps its copy", () => {
  const rollout = new Rollout().chat([1, 1], [1, 1]).turn();
  for (const turn of [2, 3, 4]) rollout.chat([turn, turn], [1, 1]);
  const asked = [];
  const copies = new TurnCopies(({ turn }) => asked.push(turn.index) && turn.settled);
  const firstCopies = new Set();
  let last;
  for (const original of statesOf(rollout.lines)) {
    asked.length = 0;
    last = { original, ...copies.of(original) };
    if (original.turns[0]?.settled) firstCopies.add(last.thread.turns[0]);
  }
  expect([asked, last.fresh.map(({ turn }) => turn.index), firstCopies.size]).toEqual([[2], [2, 5], 1]);
  expect(last.thread.turns).toEqual(last.original.turns);
  expect(last.thread.turns.filter((turn) => last.original.turns.includes(turn))).toEqual([]);
});

/** In these a turn's spans still change after its end: by another writer's requests, or by usage that comes late. */
const CHANGING = /^0\.144\.6-.*writer|^0\.34\.0-compact/;

test.each(RECORDINGS)(
  "after any line, fresh turns have the spans of a plan from the start: $name",
  ({ name, folder }) => {
    for (const file of rolloutsIn(folder)) {
      const memory = new PlanMemory();
      const copies = new TurnCopies(({ turn }) => memory.turns.has(turn));
      for (const original of statesOf(linesOf(file))) {
        const { thread, fresh } = copies.of(original);
        const isWanted = ({ turn }) => fresh.some((one) => one.turn.index === turn.index);
        const plan = (one, scope) => [...planSpans(unattached([one]), DEFAULT_PLAN, scope)];
        const whole = plan(original);
        const hasChanged = ({ turn, spans }) =>
          !isWanted({ turn }) && memory.turns.get(thread.turns[turn.index - 1]).root.spanId !== spans[0].spanId;
        if (whole.some(hasChanged)) return expect(name).toMatch(CHANGING);
        const spansOf = (groups) => groups.map(({ spans }) => spans);
        expect(spansOf(plan(thread, { isWanted, growth: { memory, fresh } }))).toEqual(spansOf(whole.filter(isWanted)));
      }
    }
  },
);
