import { describe, expect, test } from "vitest";
import { revert, rollBack, Turns } from "../../../src/ledger/turns/turns.ts";
import { START } from "../../support/rollout.js";
import { context, end, moment, seconds, start } from "../events.js";

function begun(...ids) {
  const turns = new Turns(START);
  for (const [index, id] of ids.entries()) turns.started(start(id, { ordinal: index * 10 }), moment(index + 1));
  return turns;
}

function finish(turns, event, line = 9) {
  const tracked = turns.ending(event, moment(line));
  if (tracked) turns.close(tracked, moment(line));
  return tracked?.turn;
}

test("a record without a turn id belongs to the open turn that began last", () => {
  const turns = begun("a", "b", "c");
  const current = () => turns.current.turn.id;
  expect([current(), turns.overlap]).toEqual(["c", true]);
  finish(turns, end("c"));
  expect(current()).toBe("b");
  finish(turns, end("b"));
  expect([current(), turns.overlap]).toEqual(["a", false]);
  finish(turns, end("a"));
  expect(current()).toBe("c");
});

test("an end record closes its own turn once, and no other", () => {
  const turns = begun("a", "b");
  expect(finish(turns, end("x"))).toBeUndefined();
  expect(finish(turns, end("a", "failed", { error: { name: "e", compaction: null } }))).toMatchObject({
    id: "a",
    status: "failed",
    error: "e",
    settled: true,
    endedAt: moment(9).at,
  });
  expect(finish(turns, end("a"))).toBeUndefined();
  expect(finish(turns, end(null)).id).toBe("b");
});

test("a turn without an id takes that of its end record", () => {
  expect(finish(begun(null), end("a")).id).toBe("a");
});

test.each([
  ["a second before its line", 19, {}, 20],
  ["five seconds before its line", 15, {}, 15],
  ["before the thread was made", -5, {}, 0],
  ["in another agent's session", 15, { imported: true }, 20],
])("started_at lies %s", (_, startedAt, fields, expected) => {
  const turns = begun();
  turns.started(start("a", { startedAt: START + startedAt * 1000, ...fields }), moment(20));
  expect(seconds(turns.latest.turn.startedAt)).toBe(expected);
});

test("started_at does not reach back into the turn before", () => {
  const turns = begun("a");
  finish(turns, end("a"), 17);
  turns.started(start("b", { startedAt: START + 15_000, planMode: true }), moment(20));
  expect([seconds(turns.latest.turn.startedAt), turns.latest.turn.planMode]).toEqual([17, true]);
});

describe("a prompt", () => {
  const joins = (turns, at, resultAt = null) => turns.latest === turns.forPrompt(moment(9, at), resultAt);

  test("steers a turn that a start record opened", () => {
    const turns = begun("a");
    const added = ["One", "Two"].map((text, index) =>
      turns.forPrompt(moment(5), null).addPrompt(text, moment(5, index)),
    );
    expect([added, turns.all.length]).toEqual([[true, false], 1]);
    expect(turns.latest.turn).toMatchObject({ prompt: "One", promptedAt: START, steering: ["Two"] });
  });

  test.each([
    ["just after a tool's result", "call", 5.9, true],
    ["a second after it", "call", 6, false],
    ["after an answer", "answer", 5.1, false],
  ])("without start records, %s", (_, role, at, expected) => {
    const turns = begun();
    turns.begin(moment(1)).wrote(role);
    expect(joins(turns, at, moment(5).at)).toBe(expected);
    expect(turns.open).toHaveLength(1);
  });

  test("takes over a compaction that has only just ended", () => {
    for (const [at, kinds] of [
      [1.04, ["prompt"]],
      [1.05, ["compact", "prompt"]],
    ]) {
      const turns = begun();
      turns.begin(moment(1), "compact");
      turns.forPrompt(moment(2, at), null).addPrompt("One", moment(2, at));
      expect(turns.all.map(({ turn }) => turn.kind)).toEqual(kinds);
    }
  });
});

test("without an end record, a turn is settled by an answer with its usage, until more follows", () => {
  const tracked = begun().begin(moment(1));
  const after = (role) => {
    tracked.wrote(role);
    const before = tracked.turn.settled;
    tracked.responseCompleted();
    return [tracked.turn.status, before, tracked.turn.settled];
  };
  expect([after("call"), after("answer"), after("call")]).toEqual([
    ["unfinished", false, false],
    ["completed", false, true],
    ["unfinished", false, false],
  ]);
});

test("with a start record, only the end record completes a turn", () => {
  const { latest } = begun("a");
  latest.wrote("answer");
  latest.responseCompleted();
  latest.seeError({ name: "context_window_exceeded", compaction: null }, moment(1));
  expect(latest.turn).toMatchObject({ status: "unfinished", settled: false, error: "context_window_exceeded" });
});

test("a ! command is the prompt of a turn that has none, and else steers it", () => {
  const turns = begun("a");
  turns.latest.addShellCommand("!pwd", moment(2));
  turns.latest.addShellCommand("!ls", moment(2));
  finish(turns, end("a"));
  turns.latest.addShellCommand("!late", moment(2));
  expect(turns.latest.turn).toMatchObject({ prompt: "!pwd", promptedAt: null, steering: ["!ls"] });
});

describe("a review", () => {
  const summary = ({ all }) => all.map(({ turn }) => [turn.kind, turn.id, turn.delegateTurnId, turn.status]);

  test("opens with the reviewer's start record and closes with its own end record", () => {
    const turns = begun();
    turns.reviewStarted(null, moment(1));
    turns.started(start("reviewers"), moment(2));
    turns.reviewEnded(moment(3));
    expect([turns.latest.isOpen, turns.latest.isDelegated]).toEqual([true, true]);
    finish(turns, end("own"));
    expect(summary(turns)).toEqual([["review", "own", "reviewers", "completed"]]);
  });

  test("without turn records ends where review mode does", () => {
    const turns = begun();
    turns.reviewStarted(null, moment(1));
    expect(turns.forPrompt(moment(2), null)).toBe(turns.all[0]);
    turns.reviewEnded(moment(3));
    expect(turns.latest.turn).toMatchObject({ status: "completed", settled: true, endedAt: moment(3).at });
  });

  test.each([
    ["completed", [["review", "own", "next", "unfinished"]]],
    [
      "interrupted",
      [
        ["review", "own", null, "interrupted"],
        ["prompt", "next", null, "unfinished"],
      ],
    ],
  ])("that ends %s before it has begun", (status, expected) => {
    const turns = begun("own");
    turns.reviewStarted("own", moment(2));
    finish(turns, end("own", status), 3);
    turns.started(start("next"), moment(4));
    expect([summary(turns), turns.current.turn.settled, turns.open.length]).toEqual([expected, false, 1]);
  });
});

describe("realtime", () => {
  const states = ({ all }) =>
    all.map(({ turn }) => [turn.realtime, ...turn.realtimeChanges.map(({ active, timing }) => `${active} ${timing}`)]);

  test("a recorded change takes effect with the next turn", () => {
    const turns = begun("a");
    turns.realtime.change(true, START);
    for (const id of ["b", "c"]) turns.started(start(id), moment(5));
    expect(states(turns)).toEqual([[false], [true, "true recorded"], [true]]);
  });

  test("a turn_context shows a change that nothing recorded, once", () => {
    const turns = begun("a");
    for (const line of [2, 3]) turns.prepared(context("m", { realtime: true }), moment(line));
    turns.started(start("b"), moment(5));
    expect(states(turns)).toEqual([[true, "true inferred"], [true]]);
  });

  test("a turn_context that confirms a recorded change adds no second one", () => {
    const turns = begun("a");
    turns.realtime.change(true, START);
    turns.prepared(context("m", { realtime: true }), moment(2));
    turns.started(start("b"), moment(5));
    expect(states(turns)).toEqual([[true], [true, "true recorded"]]);
  });
});

describe("undoing turns", () => {
  const ids = (turns) => turns.map(({ id }) => id);

  test("a rollback counts the turns with a prompt that are still there", () => {
    const { all } = begun("a", "b", "compaction", "c", "d");
    for (const tracked of all) if (tracked.turn.id.length === 1) tracked.addPrompt("Go on.", moment(1, 0));
    expect([ids(rollBack(all, 1)), ids(rollBack(all, 2)), ids(rollBack(all, 5))]).toEqual([
      ["d"],
      ["c", "compaction", "b"],
      ["a"],
    ]);
  });

  test("a revert undoes the turns from its ordinal on", () => {
    const { all } = begun("a", "b", "c");
    expect([21, 20, 1].map((ordinal) => ids(revert(all, 0, ordinal)))).toEqual([[], ["c"], ["b"]]);
    expect(ids(revert(all, -1, 99))).toEqual(["a"]);
  });
});
