import { expect, test } from "vitest";
import { Ledger } from "../../src/ledger/ledger.ts";
import { CURRENT_TRAITS } from "../../src/model/origin.ts";
import {
  abort,
  answer,
  call,
  callWithId,
  chat,
  codesOf,
  context,
  count,
  end,
  feed,
  header,
  input,
  messageOf,
  oldChat,
  open,
  prompt,
  record,
  result,
  reviewEnded,
  reviewStarted,
  start,
  threadOf,
  timesOf,
  tokensByTurn,
} from "./events.js";

const FIRST = chat([100, 10]);

test("a clock that steps back changes nothing within a turn, but a new turn starts when its line says", () => {
  const marked = threadOf([open(), -2, answer, -9, prompt(), end(), -5, open()]);
  expect(marked.turns.map(timesOf)).toEqual([
    [1, 3],
    [-12, -10],
  ]);
  expect(threadOf([oldChat([100, 10]), -20, oldChat([300, 30], [200, 20])]).turns.map(timesOf)).toEqual([
    [1, 4],
    [-16, -13],
  ]);
});

test("a clock that steps back changes nothing within a turn that has no start record either", () => {
  const [{ requests }] = threadOf([prompt(), 5, context(), -3, answer]).turns;
  expect(timesOf(requests[0])).toEqual([6, 6]);
});

test("without needs there is no history and no token_count line, but a call that reaches an agent is kept", () => {
  const read = (needs) => feed(new Ledger({ needs }), [open(), callWithId("c1"), spawn, count([100, 10])]).thread();
  const spawn = {
    kind: "agent-contact",
    call: { callId: "c1", inScript: false },
    agent: { address: "x", spawned: true },
  };
  const kept = ({ history, counts, calls, spawned, turns }) => [
    history.length > 0,
    counts.length,
    spawned.length,
    calls.of(turns[0].requests[0]).length,
  ];
  expect([kept(read([])), kept(read(["history", "counts"]))]).toEqual([
    [false, 0, 1, 1],
    [true, 1, 1, 1],
  ]);
});

test("a repeated token_count gets a step only where an explanation will need it", () => {
  const events = [open(), answer, count([100, 10]), count([100, 10])];
  const read = (needs) => feed(new Ledger({ needs }), events).thread().counter;
  expect(read(["counts"])).toMatchObject({ sumOfLast: 220, steps: [{ cause: "repeated-count", inLast: 110 }] });
  expect(read([])).toMatchObject({ sumOfLast: 220, steps: [] });
});

test("an unfinished turn lasts until its tool has ended", () => {
  const ended = {
    kind: "tool-ended",
    call: { callId: "c1", inScript: false },
    failure: null,
    startedAt: null,
    durationMs: null,
  };
  expect(timesOf(threadOf([open(), callWithId("c1"), 10, ended]).turns[0])).toEqual([1, 14]);
});

test("a usage record goes to the turn with its id, and counts once", () => {
  const late = record("r", [200, 20], { turnId: "a" });
  expect(tokensByTurn(threadOf([chat([100, 10], [100, 10], "a"), open("b"), answer, late, late]))).toEqual([
    [110, [220]],
    ["no-usage"],
  ]);
});

test("an overflow fails a turn that has no end record, and leaves no request in flight", () => {
  const fill = count(100_000, 99_890);
  expect(threadOf([oldChat([100, 10]), prompt(), fill]).turns[1]).toMatchObject({
    status: "failed",
    error: "context_window_exceeded",
  });
  const thread = threadOf([FIRST, open(), fill, abort(), open(), answer]);
  expect([tokensByTurn(thread)[1], thread.turns[2].requests[0].estimatedInput]).toEqual([[], 110]);
  expect(threadOf([FIRST, fill]).turns[0].error).toBeNull();
});

test("a turn's context is its last token_count, but not the estimate of a rollback after it", () => {
  const tokens = (...events) => threadOf(events).turns[0].context.tokens;
  expect([tokens(FIRST, count([100, 10], 75)), tokens(FIRST.slice(0, -1), count([100, 10], 75))]).toEqual([110, 75]);
  expect(tokens(open(), answer, record("r", [100, 10]), count([100, 10]))).toBe(110);
});

test("what a reviewer passes on is no request of the parent's, but a review in the same thread is", () => {
  const review = (...events) => threadOf([oldChat([100, 10]), reviewStarted(), prompt(), events, reviewEnded]);
  const delegated = review(answer, count([50, 5]));
  expect(tokensByTurn(delegated)).toEqual([[110], []]);
  expect(delegated.counter.steps).toMatchObject([
    { cause: "review-copy", inLast: 55 },
    { cause: "review-copy", inTotal: { total: -55 } },
  ]);
  expect(tokensByTurn(review(context(), answer, count([300, 30], [200, 20])))).toEqual([[110], [220]]);
  expect(tokensByTurn(review(abort()))).toEqual([[110], []]);
});

test("imported turns made no request, and their estimate stays in Codex's total", () => {
  const imported = [start("a", { imported: true }), prompt(), answer, count(1000), end("a")];
  expect(codesOf(threadOf(imported))).toEqual(["imported-turns"]);
  const thread = threadOf([imported, chat([100, 10, 0, 0, 1110], [100, 10])]);
  expect([tokensByTurn(thread), thread.turns[0].error]).toEqual([[[], [110]], null]);
  expect(thread.counter.steps).toMatchObject([{ cause: "imported-estimate", inTotal: { total: 1000 }, inLast: 1000 }]);
});

test.each([
  ["with usage records", (id) => [record(id, 0), count(0)]],
  ["without", () => [count(0)]],
])("usage of all zeros is unrecorded, %s", (_, zeros) => {
  const thread = threadOf([open(), call, zeros("r1"), result, answer, zeros("r2"), end()]);
  expect([tokensByTurn(thread), thread.turns[0].context]).toEqual([[["no-usage", "no-usage"]], null]);
  expect(thread.counter.steps).toEqual([]);
});

test("odd usage is counted once, whether its record or its token_count comes first, with one note", () => {
  const [odd, total] = [
    [100, 10, 400, 0, 510],
    [200, 20, 800, 0, 1020],
  ];
  const thread = threadOf([
    open(),
    call,
    record("r1", odd),
    result,
    count(odd),
    answer,
    count(total, odd),
    record("r2", odd),
  ]);
  expect([tokensByTurn(thread), codesOf(thread)]).toEqual([[[510, 510]], ["odd-usage"]]);
  expect(messageOf(thread, "odd-usage")).toMatch(/2 requests .*\(input \+800\)/);
});

test("rate limits are kept for each request, and from a repeat only if they have moved", () => {
  const limits = (usedPercent) => ({ limitId: "codex", windows: [{ minutes: 300, usedPercent, resetsAt: null }] });
  const noWindows = { limitId: "premium", windows: [] };
  const first = (percent) => count([100, 10], [100, 10], limits(percent));
  const events = [{ kind: "empty-count", limits: limits(1) }, first(1), first(1), first(2)];
  const thread = threadOf([open(), events, count([300, 30], [200, 20], noWindows)]);
  expect(thread.limits.map(({ source }) => source.line)).toEqual([5, 6, 8, 9]);
  expect(thread.turns[0]).toMatchObject({
    limits: limits(1),
    requests: [{ limitId: "codex" }, { limitId: "premium" }],
  });
});

test("a notice stands in the response that it came in, or proves a request", () => {
  const notice = { kind: "notice", notice: { model: "m" } };
  const requestOf = (...events) => {
    const [{ requests, notices, noticeCoverage }] = threadOf([open(), events]).turns;
    return [requests.indexOf(notices[0].request), requests.length, noticeCoverage];
  };
  expect(requestOf(notice, answer)).toEqual([0, 1, "partial"]);
  expect(requestOf(answer, count([100, 10]), notice)).toEqual([0, 1, "partial"]);
  expect(requestOf(call, count([100, 10]), result, notice)).toEqual([1, 2, "partial"]);
  expect(requestOf(end(), notice)).toEqual([-1, 0, "partial"]);
});

test("a ! command between the turns of a file without task_started joins neither", () => {
  const { turns } = threadOf([oldChat([100, 10]), { ...input, shellCommand: "!pwd" }]);
  expect(turns).toMatchObject([{ prompt: "Go on.", steering: [] }]);
  expect(threadOf([prompt(), call, { ...input, shellCommand: "!ls" }]).turns[0].steering).toEqual(["!ls"]);
  expect(threadOf([start(), { ...input, shellCommand: "!pwd" }, end()]).turns[0].prompt).toBe("!pwd");
});

test.each([
  ["all adds up", [FIRST], false],
  ["a stream was dropped and retried", [open(), answer, count(0), answer, count([100, 10]), end()], false],
  ["a turn was interrupted", [FIRST, open(), answer, abort()], false],
  ["the total has a gap", [FIRST, chat([705, 70], [400, 40])], true],
  ["a completed turn ends without usage", [FIRST, open(), answer, end()], true],
  ["a record looks like usage", [FIRST, { kind: "damage", code: "unknown-usage", message: "" }], true],
])("a Codex newer than any tested, when %s", (_, events, warns) => {
  const newer = header({ traits: { ...CURRENT_TRAITS, newerThanTested: "0.177" } });
  expect(codesOf(threadOf(events, newer)).includes("newer-codex")).toBe(warns);
  expect(codesOf(threadOf(events))).not.toContain("newer-codex");
});
