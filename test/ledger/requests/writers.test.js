import { expect, test } from "vitest";
import {
  abort,
  answer,
  call,
  callWithId,
  chat,
  compacted,
  compactionEnded,
  count,
  end,
  open,
  reasoning,
  result,
  start,
  threadOf,
  tokensByTurn,
} from "../events.js";

// Processes A, B and C have each resumed the thread after this turn.
const SHARED = count([100, 10]);
const A1 = count([300, 30], [200, 20]);
const A2 = count([550, 55], [250, 25]);
const B1 = count([500, 50], [400, 40]);
const B2 = count([950, 95], [450, 45]);
const C1 = count([700, 70], [600, 60]);

const overlapping = (...events) => threadOf([chat([100, 10]), open("a"), events]);
const tokens = (...events) => tokensByTurn(overlapping(...events)).slice(1);

test("each turn takes its own branch of the totals, whichever ends first", () => {
  const begun = [open("b"), call, A1, call, B1];
  const expected = [
    [220, 275],
    [440, 495],
  ];
  expect(tokens(begun, answer, A2, end("a"), answer, B2, end("b"))).toEqual(expected);
  expect(tokens(begun, answer, B2, end("b"), answer, A2, end("a"))).toEqual(expected);
});

test("a turn's context is that of its own last request", () => {
  const { turns } = overlapping(open("b"), answer, A1, end("a"), answer, B1, end("b"));
  expect(turns.map(({ context }) => context.tokens)).toEqual([110, 220, 440]);
});

test("the tool calls of output that is dropped go to the next request", () => {
  const events = [callWithId("c1"), result, answer, A1, open("b"), answer, A2, end("a")];
  const { turns, calls } = overlapping(events);
  expect(turns[1].requests.map((request) => calls.of(request).map(({ id }) => id))).toEqual([["c1"], []]);
});

test("turns that end at one moment end in the order of their requests", () => {
  expect(tokens(open("b"), answer, A1, 0, answer, 0, B1, 0, end("a"), 0, end("b"))).toEqual([[220], [440]]);
});

test("another's call, or an answer long before, is not a turn's last request", () => {
  expect(tokens(open("b"), call, B1, 0, answer, 0, A1, 0, end("a"))).toEqual([[220], [440]]);
  expect(tokens(open("b"), answer, B1, answer, A1, end("a"))).toEqual([[220], [440]]);
});

test("a branch that another turn has begun is not taken, although its token_count is the last", () => {
  expect(tokens(call, A1, open("b"), answer, B1, call, A2, end("b"))).toEqual([[220, 275], [440]]);
});

test("the repeat that opens a turn tells whose branch is whose", () => {
  const before = [answer, A1, end("a"), chat([500, 50], [400, 40], "b")];
  const both = [open("a2"), A1, open("b2"), B1, answer, B2, 0, answer, 0, A2, 0, end("a2"), 0, end("b2")];
  expect(tokens(before, both).slice(2)).toEqual([[275], [495]]);
});

test("a request is not passed to a third writer's turn that has been completed", () => {
  const events = [open("b"), open("c"), call, A1, answer, C1, end("c"), answer, B1, end("b"), answer, A2, end("a")];
  expect(tokens(events)).toEqual([[220, 275], [440], [660]]);
});

test("an interrupted turn keeps nothing of the other's, and loses nothing of its own", () => {
  expect(tokens(open("b"), call, A1, 0, abort("b"), answer, A2, end("a"))).toEqual([[220, 275], []]);
  expect(tokens(open("b"), call, A1, call, B1, 0, abort("a"), answer, B2, end("b"))).toEqual([[220], [440, 495]]);
  expect(tokens(call, A1, open("b"), call, A2, call, B1, 0, abort("a"))).toEqual([[220, 275], [440]]);
});

test("output without usage proves no request while another writer's lines stand between", () => {
  expect(tokens(open("b"), call, result, answer, A1, end("a"))).toEqual([[220], []]);
  expect(tokens(reasoning, open("b"), end("a"))).toEqual([["no-usage"], []]);
});

test("a turn after a killed one keeps its requests, recorded or not", () => {
  expect(tokens(call, A1, open("b"), reasoning, A1, answer, A2, end("b"))).toEqual([[220], ["no-usage", 275]]);
});

test("a local compaction is one although the other writer's call stands in its response", () => {
  const compaction = [answer, B1, 0, compacted({ local: true }), reasoning, count([500, 50], 75), compactionEnded()];
  const thread = overlapping(start("b"), call, compaction, end("b"), result, A1, end("a"));
  expect(tokensByTurn(thread).slice(1)).toEqual([[220], [[440]]]);
  expect(thread.turns[2]).toMatchObject({ kind: "compact", compactions: [{ install: { estimatedTokens: 75 } }] });
});

test("a turn that only ran a remote compaction takes none of the other's requests", () => {
  expect(tokens(start("b"), call, A1, compacted(), end("b"), answer, A2, end("a"))).toEqual([
    [220, 275],
    [["compaction"]],
  ]);
});

test("a remote compaction goes to the turn whose total its estimate holds", () => {
  const compaction = [compacted(), count([300, 30], 75), compactionEnded()];
  expect(tokens(call, A1, open("b"), SHARED, compaction, answer, B1, end("b"), answer, A2, end("a"))).toEqual([
    [220, ["compaction"], 275],
    [440],
  ]);
});

test("a completed turn keeps a request that another turn's total goes on from", () => {
  expect(tokens(open("b"), answer, A1, end("b"), answer, A2, end("a"))).toEqual([[275], [220]]);
});
