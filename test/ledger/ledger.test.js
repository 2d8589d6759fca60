import { expect, test } from "vitest";
import { idAt } from "../support/rollout.js";
import { chat, codesOf, feed, header, newLedger, threadOf, tokensByTurn } from "./events.js";

const FIRST = [chat([100, 10], [100, 10], "a", { ordinal: 1 }), chat([300, 30], [200, 20], "b", { ordinal: 7 })];
const { id } = header();
const afterRevert = (base) => [header({ id, base }, 100), { path: "b", rolloutId: idAt(100) }];
const undone = ({ turns }) => turns.map(({ rolledBack }) => rolledBack);

function withSecondFile(...second) {
  const ledger = newLedger();
  feed(ledger, FIRST);
  return feed(ledger, ...second).thread();
}

test("a revert goes on in a second file, and the turns that it undid keep their usage", () => {
  const thread = withSecondFile(chat([500, 50], [400, 40]), ...afterRevert({ rolloutId: id, endOrdinal: 7 }));
  expect([tokensByTurn(thread), undone(thread)]).toEqual([
    [[110], [220], [440]],
    [false, true, false],
  ]);
  expect([thread.files, codesOf(thread)]).toEqual([["a", "b"], ["counter-rewind"]]);
});

test("editing the first message undoes every turn", () => {
  const thread = withSecondFile(chat([400, 40]), ...afterRevert(null));
  expect([undone(thread), codesOf(thread)]).toEqual([[true, true, false], ["counter-rewind"]]);
});

test("a later file that no revert began undoes nothing", () => {
  expect(undone(withSecondFile(chat([400, 40]), header({ id }, 100), { path: "b" }))).toEqual([false, false, false]);
});

test.each([null, { rolloutId: id, endOrdinal: 7 }])("a file after a revert misses the one before it: %j", (base) => {
  expect(codesOf(feed(newLedger(), chat([400, 40]), ...afterRevert(base)).thread())).toEqual(["missing-file"]);
});

test("a base that is not at hand is missed, unless it is a parent's", () => {
  const base = { rolloutId: "other", endOrdinal: 7 };
  const codes = (parentId) => codesOf(threadOf(chat([400, 40]), header({ base, parentId })));
  expect([codes(null), codes("other")]).toEqual([["missing-file"], []]);
});

test("a second copy adds only what the first does not have", () => {
  const thread = withSecondFile([FIRST, chat([700, 70], [400, 40])], header(), { path: "b" });
  expect([tokensByTurn(thread), codesOf(thread)]).toEqual([[[110], [220], [440]], ["duplicate-file"]]);
});

test("a copy that went on differently is counted from there", () => {
  const thread = withSecondFile([FIRST[0], chat([500, 50], [400, 40])], header(), { path: "b", ownFromLine: 8 });
  expect([tokensByTurn(thread), thread.files]).toEqual([
    [[110], [220], [440]],
    ["a", "b"],
  ]);
  expect(codesOf(thread)).toEqual(["diverged-copy", "counter-rewind"]);
});

test("a parent's header behind the thread's own makes it a fork, and one from before it begins another thread", () => {
  const parent = { kind: "header", header: header() };
  const fork = threadOf([parent, chat([100, 10], [100, 10], idAt(1))], header({}, 100));
  expect([fork.relation, fork.parentId, fork.turns]).toEqual(["fork", id, []]);

  const joined = newLedger();
  feed(joined, [FIRST, { kind: "header", header: header({}, 100) }, chat([400, 40])]);
  expect([...joined.threads.values()].map((one) => tokensByTurn(one.thread()))).toEqual([[[110], [220]], [[440]]]);
});

test("a file without a header is a thread all the same, and keeps the damage that came first", () => {
  const ledger = newLedger();
  const sink = ledger.open({ path: "/logs/a.jsonl", threadId: null, rolloutId: null });
  sink.accept({ kind: "damage", code: "torn-line", message: "" }, 1, null);
  sink.end();
  expect(codesOf(ledger.threads.get("a.jsonl").thread())).toEqual(["torn-line", "missing-header", "no-usage"]);
});

test("a header behind the thread's own is no parent's if it is newer, or if it has kept its time", () => {
  const threadsAfter = (...events) => {
    const ledger = newLedger();
    feed(ledger, events, header({}, 100));
    return ledger.threads.size;
  };
  const at = (seconds) => ({ kind: "header", header: header({}, seconds) });
  expect([threadsAfter(at(0)), threadsAfter(at(200)), threadsAfter(-100, at(0))]).toEqual([1, 2, 2]);
  expect(threadsAfter(FIRST, at(0))).toBe(2);
});

test("damage before the header is its thread's", () => {
  const ledger = newLedger();
  const sink = ledger.open({ path: "a", threadId: null, rolloutId: null });
  sink.accept({ kind: "damage", code: "torn-line", message: "" }, 1, null);
  sink.accept({ kind: "header", header: header() }, 2, null);
  expect([...ledger.threads.values()].map((one) => codesOf(one.thread()))).toEqual([["torn-line", "no-usage"]]);
});
