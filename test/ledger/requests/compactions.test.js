import { expect, test } from "vitest";
import { START } from "../../support/rollout.js";
import {
  answer,
  call,
  chat,
  compacted,
  compactionEnded,
  context,
  count,
  end,
  oldChat,
  open,
  prompt,
  record,
  result,
  start,
  threadOf,
  timesOf,
  tokensByTurn,
} from "../events.js";

const FIRST = chat([100, 10]);
const SUMMARY = count([300, 30], [200, 20]);
const LOCAL = compacted({ local: true });
const estimate = (total) => count(total, 75);

test.each([
  ["a local one is the request before its record", [start(), answer, SUMMARY, LOCAL], [[220]]],
  ["a remote one has only its usage record", [start(), record("r", [200, 20]), compacted()], [[220]]],
  ["an early remote one left no usage", [start(), compacted()], [["compaction"]]],
  ["a remote one is not the answer before it", [open(), answer, SUMMARY, compacted()], [220, ["compaction"]]],
  ["a request with a call made no summary", [open(), call, SUMMARY, LOCAL], [220, ["compaction"]]],
  ["nor did one that a message followed", [open(), answer, SUMMARY, prompt(), LOCAL], [220, ["compaction"]]],
  ["nor one of the turn before", [start(), LOCAL], [["compaction"]]],
  [
    "nor one with another response id",
    [start(), record("r", [200, 20]), compacted({ responseId: "other" })],
    [[220], ["compaction"]],
  ],
  ["a record without output that enters the total was a sample", [open(), record("r", [200, 20]), SUMMARY], [220]],
  ["one whose record is missing is still one", [start(), compactionEnded()], [["compaction"]]],
  ["a turn that fails before it is prepared failed in one", [start(), end(null, "failed")], [["compaction"]]],
  ["a turn that fails later did not", [open(), end(null, "failed")], []],
  [
    "unless its error says so",
    [open(), end(null, "failed", { error: { name: "other", compaction: "remote" } })],
    [["compaction"]],
  ],
  [
    "which adds none to one that was billed",
    [open(), record("r", [200, 20]), end(null, "failed", { error: { name: "other", compaction: "remote" } })],
    [[220]],
  ],
])("compactions: %s", (_, events, expected) => {
  const thread = threadOf([FIRST, events]);
  expect(tokensByTurn(thread)[1]).toEqual(expected);
  expect(thread.turns[1].compactions).toHaveLength(expected.filter(Array.isArray).length);
});

test("a turn that only compacts is of its own kind, also when Codex writes its context again", () => {
  const kindOf = (...events) => threadOf([FIRST, start(), events, end()]).turns[1].kind;
  expect([
    kindOf(compacted(), context()),
    kindOf(compacted(), prompt()),
    kindOf(context(), compacted()),
    kindOf(),
  ]).toEqual(["compact", "prompt", "prompt", "prompt"]);
});

test.each([
  ["after", [SUMMARY, LOCAL, estimate([300, 30]), count([300, 30], 80)]],
  ["before", [SUMMARY, estimate([300, 30]), LOCAL]],
])("the estimate that stands %s the record is the size of what was installed", (order, events) => {
  const [compaction] = threadOf([FIRST, start(), events]).turns[1].compactions;
  expect(compaction).toMatchObject({ install: { estimatedTokens: 75 }, contextBefore: order === "after" ? 110 : 220 });
});

test("an estimate holds only until the next request", () => {
  const { turns } = threadOf([FIRST, estimate([100, 10]), open(), call, SUMMARY, result, compacted()]);
  expect(turns[1].compactions).toMatchObject([
    { contextBefore: 220, request: { estimatedInput: 220 }, install: { estimatedTokens: null } },
  ]);
});

test("a stream that is dropped just after an install is marked by a repeat of the estimate", () => {
  const events = [open(), compacted(), estimate([100, 10]), answer, estimate([100, 10]), answer, SUMMARY];
  expect(tokensByTurn(threadOf([FIRST, events]))[1]).toEqual([["compaction"], "no-usage", 220]);
});

test("the install lasts until its last record, and the next request starts there", () => {
  const [turn] = threadOf([open(), compacted(), estimate(0), compactionEnded(), answer]).turns;
  expect([turn.compactions[0].install, ...turn.requests].map(timesOf)).toEqual([
    [4, 6],
    [3, 4],
    [6, 7],
  ]);
});

test.each([
  ["after the request could have", 5, [5, "recorded"]],
  ["during an earlier turn", 1, [3, "inferred"]],
  ["after the request ended", 14, [3, "inferred"]],
])("a compaction is said to have begun %s", (_, at, expected) => {
  const events = [open(), 10, record("r", [200, 20]), compacted(), compactionEnded(START + at * 1000)];
  const [{ request, install }] = threadOf(events).turns[0].compactions;
  expect([timesOf(request)[0], request.timing, install.timing]).toEqual([...expected, "recorded"]);
});

test("without task_started, /compact gets a turn of its own, and one in mid-turn does not", () => {
  const { turns } = threadOf([oldChat([100, 10]), 5, context(), SUMMARY, LOCAL]);
  expect(turns).toMatchObject([
    { kind: "prompt", context: { tokens: 110 }, requests: [{ phase: "sample" }] },
    { kind: "compact", status: "completed", requests: [{ phase: "compact" }] },
  ]);
  expect(turns.map(timesOf)).toEqual([
    [1, 4],
    [9, 11],
  ]);
  const midTurn = [prompt(), call, count([100, 10]), result, context(), SUMMARY, LOCAL];
  expect(tokensByTurn(threadOf(midTurn))).toEqual([[110, [220]]]);
});

test("a new context window is an install with no request", () => {
  const thread = threadOf([
    FIRST,
    start(),
    compacted({ newWindow: true }),
    estimate([100, 10]),
    compactionEnded(),
    end(),
  ]);
  expect(thread.findings).toEqual([]);
  expect(thread.turns[1]).toMatchObject({
    kind: "compact",
    requests: [],
    compactions: [],
    newWindows: [{ contextBefore: 110, install: { estimatedTokens: 75, source: { line: 9 } } }],
  });
});

test("a request that was paid for just before a local record made no summary if it has a call", () => {
  expect(tokensByTurn(threadOf([FIRST, open(), call, SUMMARY, 0, LOCAL]))[1]).toEqual([220, ["compaction"]]);
});
