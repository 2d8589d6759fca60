import { expect, test } from "vitest";
import { requestsOf } from "../../../src/model/totals.ts";
import { idAt } from "../../support/rollout.js";
import {
  abort,
  answer,
  call,
  chat,
  codesOf,
  compacted,
  compactionEnded,
  count,
  end,
  header,
  messageOf,
  migration,
  oldChat,
  open,
  prompt,
  result,
  threadOf,
  tokensByTurn,
} from "../events.js";

const FIRST = chat([100, 10]);
const INTERRUPTED = [open(), call, result, abort()];
/** Its total holds 220 tokens that no `token_count` gives. */
const AFTER_A_GAIN = chat([700, 70], [400, 40]);
const marksOf = ({ turns }) => requestsOf(turns).map(({ onlyInTotal }) => onlyInTotal);

test("the request whose tool was interrupted gets what the next total has gained", () => {
  const thread = threadOf([FIRST, INTERRUPTED, AFTER_A_GAIN]);
  expect(tokensByTurn(thread)).toEqual([[110], [220], [440]]);
  expect([marksOf(thread), codesOf(thread)]).toEqual([[null, "interrupted", null], ["only-in-total"]]);
  expect(thread.counter.steps).toMatchObject([{ cause: "only-in-total", inTotal: { total: 0 }, inLast: -220 }]);
  expect(thread.counts.map(({ requests }) => requests.length)).toEqual([1, 2]);
});

test("the gain can first show in the estimate of a rollback", () => {
  const thread = threadOf([FIRST, INTERRUPTED, count([300, 30], 75), AFTER_A_GAIN]);
  expect([tokensByTurn(thread), codesOf(thread)]).toEqual([[[110], [220], [440]], ["only-in-total"]]);
});

test("a compaction without a token_count gets it too", () => {
  const thread = threadOf([oldChat([100, 10]), compactionEnded(), oldChat([700, 70], [400, 40])]);
  expect([tokensByTurn(thread), marksOf(thread)]).toEqual([
    [[110], [[220]], [440]],
    [null, "compaction", null],
  ]);
});

test.each([
  ["nothing shows a cause", [FIRST, AFTER_A_GAIN]],
  ["the interrupted response had made no call", [FIRST, open(), answer, abort(), AFTER_A_GAIN]],
  ["the turn was not interrupted", [FIRST, open(), call, result, end(), AFTER_A_GAIN]],
  ["a token_count has come since the interrupt", [INTERRUPTED, FIRST, AFTER_A_GAIN]],
  ["the gain is too small for the context", [FIRST, INTERRUPTED, chat([520, 70], [400, 40])]],
  ["the gain has no output", [FIRST, INTERRUPTED, chat([700, 50], [400, 40])]],
  ["it is in mid-turn of a migrated file", [migration, open(), call, count([100, 10]), count([700, 70], [400, 40])]],
])("a gain is a gap if %s", (_, events) => {
  const thread = threadOf(events);
  expect(codesOf(thread)).toContain("counter-gap");
  expect(marksOf(thread).filter(Boolean)).toEqual([]);
});

test.each([
  ["a made-up start record", migration],
  ["a rewritten prompt", { ...prompt(), migrated: true }],
])("in a file that %s shows to be migrated, a gain between turns is a removed turn", (_, sign) => {
  const thread = threadOf([FIRST.toSpliced(2, 1, sign), AFTER_A_GAIN]);
  expect(tokensByTurn(thread)).toEqual([[110], [220], [440]]);
  expect(thread.turns.map(({ index, rolledBack }) => [index, rolledBack])).toEqual([
    [1, false],
    [2, true],
    [3, false],
  ]);
  expect(messageOf(thread, "only-in-total")).toMatch(/turn 2.* 220 tokens of requests that a migration removed/);
});

const CUT = [
  compacted({ local: true }),
  count([300, 30], 75),
  compactionEnded(),
  answer,
  count([700, 70], [400, 40]),
  end(idAt(1)),
];
const subagent = (fields) => header({ relation: "subagent", parentId: "p", firstOwnOrdinal: 9, ...fields });

test("a subagent's file that a migration cut keeps the usage from before the cut", () => {
  const thread = threadOf(CUT, subagent());
  expect([tokensByTurn(thread), codesOf(thread)]).toEqual([[[330, 440]], ["only-in-total"]]);
});

test("if some of that usage was inherited, it is not counted, and a warning gives its size", () => {
  const thread = threadOf(CUT, subagent({ forkedFromId: "p" }));
  expect(tokensByTurn(thread)).toEqual([[440]]);
  expect(messageOf(thread, "removed-usage")).toContain("330 tokens");
});
