import { describe, expect, test } from "vitest";
import { parentNotFound } from "../../../src/ledger/lineage/absent.ts";
import { idAt } from "../../support/rollout.js";
import {
  answer,
  burst,
  chat,
  codesOf,
  context,
  count,
  end,
  header,
  ledgerOf,
  migration,
  oldChat,
  open,
  prompt,
  record,
  threadOf,
  tokensByTurn,
} from "../events.js";

const PARENT_ID = header().id;
const fork = (fields) => header({ relation: "fork", parentId: PARENT_ID, forkedFromId: PARENT_ID, ...fields }, 100);
const subagent = (fields) => header({ relation: "subagent", parentId: PARENT_ID, ...fields }, 100);
const found = (thread) => [thread.inheritance?.evidence, tokensByTurn(thread)];

const PARENT = [
  chat([100, 10], [100, 10], idAt(1), { ordinal: 1 }),
  chat([300, 30], [200, 20], idAt(7), { ordinal: 7 }),
];
const OWN = chat([700, 70], [400, 40], idAt(120), { ordinal: 20 });
const OLD_PARENT = [oldChat([100, 10]), oldChat([300, 30], [200, 20])];
const OLD_OWN = oldChat([700, 70], [400, 40], "Mine.");

describe("by the thread's own file", () => {
  test("turn ids that are older than the thread's are the parent's", () => {
    const ledger = ledgerOf([PARENT, OWN], fork());
    expect([ledger.needsParent, ...found(ledger.thread())]).toEqual([false, "turn-ids", [[440]]]);
    expect(found(threadOf(PARENT, fork()))).toEqual(["turn-ids", []]);
  });

  test("a subagent that was given no history inherits nothing", () => {
    expect(found(threadOf(chat([400, 40], [400, 40], idAt(120)), subagent()))).toEqual([undefined, [[440]]]);
  });

  test.each([
    ["is right", 20, "marker"],
    ["lies past the last turn", 99, "turn-ids"],
    ["puts a turn with a newer id in the copy", 30, "turn-ids"],
  ])("a marker that %s", (_, firstOwnOrdinal, evidence) => {
    const later = chat([1200, 120], [500, 50], idAt(130), { ordinal: 30 });
    expect(found(threadOf([PARENT, OWN, later], subagent({ firstOwnOrdinal })))).toEqual([evidence, [[440], [550]]]);
  });

  test("without ids to check it by, a marker holds unless the file was migrated or it leaves no usage", () => {
    const turns = [chat([100, 10], [100, 10], "a", { ordinal: 1 }), chat([300, 30], [200, 20], "b", { ordinal: 7 })];
    const tokens = (events, firstOwnOrdinal) => tokensByTurn(threadOf(events, subagent({ firstOwnOrdinal })));
    expect(tokens(turns, 7)).toEqual([[220]]);
    expect(tokens([migration, turns], 7)).toEqual([[110], [220]]);
    expect(tokens(turns, 99)).toEqual([[110], [220]]);
    expect(tokens([open("a", { ordinal: 1 }), answer, end("a")], 99)).toEqual([]);
  });

  test("a usage record with the parent's id marks its turn as copied", () => {
    const copied = [open("a"), answer, record("r", [100, 10], { threadId: PARENT_ID }), count([100, 10]), end("a")];
    expect(found(threadOf([copied, chat([300, 30], [200, 20], "b")], fork()))).toEqual(["marker", [[220]]]);
  });

  test("only the thread's own limits and goals are kept, and the copy's steps are the parent's", () => {
    const limits = (usedPercent) => ({ limitId: "codex", windows: [{ minutes: 300, usedPercent, resetsAt: null }] });
    const copied = count([100, 10], [100, 10], limits(1));
    const goal = { kind: "goal", goal: null };
    const own = [open(idAt(120)), goal, copied, answer, count([300, 30], [200, 20], limits(2))];
    const {
      limits: kept,
      goals,
      counter,
      counts,
    } = threadOf([open(idAt(1)), goal, answer, copied, end(), own], fork());
    expect([kept.map((one) => one.limits), goals.length]).toEqual([[limits(2)], 1]);
    expect(counts.map(({ requests }) => requests.length)).toEqual([0, 0, 1]);
    expect(counter.steps.map(({ cause }) => cause)).toEqual(["inherited", "inherited"]);
  });
});

describe("without turn ids", () => {
  const child = () => ledgerOf([OLD_PARENT, OLD_OWN], fork());
  const torn = { kind: "damage", code: "torn-line", message: "" };

  test("the parent's file shows the copy, even if it has lost a line of it", () => {
    expect(child().needsParent).toBe(true);
    expect(found(child().thread(ledgerOf(OLD_PARENT)))).toEqual(["parent-file", [[440]]]);
    expect(found(child().thread(ledgerOf(OLD_PARENT.slice(1))))).toEqual(["parent-file", [[440]]]);
  });

  test("a turn that the parent had not answered is copied too, but not one that it began after the fork", () => {
    const forked = ledgerOf([OLD_PARENT, prompt("Open."), 5, OLD_OWN], fork());
    expect(tokensByTurn(forked.thread(ledgerOf([OLD_PARENT, prompt("Open.")])))).toEqual([[440]]);
    expect(tokensByTurn(forked.thread(ledgerOf([OLD_PARENT, 200, prompt("Open.")])))).toEqual([[], [440]]);
  });

  test("the copy can end in mid-turn", () => {
    const forked = ledgerOf([OLD_PARENT, context(), answer, count([700, 70], [400, 40])], fork());
    const thread = forked.thread(ledgerOf(OLD_PARENT));
    expect([tokensByTurn(thread), tokensByTurn(thread.inheritance)]).toEqual([[[440]], [[110], [220]]]);
  });

  test("timing shows a copy that was stamped in one burst, or that kept its times", () => {
    const stamped = threadOf([burst(OLD_PARENT), OLD_OWN], fork());
    expect([...found(stamped), codesOf(stamped)]).toEqual(["timing", [[440]], ["inherited", "inferred-boundary"]]);
    expect(found(threadOf([-99, OLD_PARENT, 200, OLD_OWN], subagent()))).toEqual(["timing", [[440]]]);
    expect(found(threadOf(burst(OLD_PARENT), subagent()))).toEqual([undefined, [[110], [220]]]);
  });

  test("timing goes on where a damaged parent ends", () => {
    const forked = () => ledgerOf([burst(OLD_PARENT), OLD_OWN], fork());
    expect(tokensByTurn(forked().thread(ledgerOf([OLD_PARENT[0], torn])))).toEqual([[440]]);
    expect(tokensByTurn(forked().thread(ledgerOf(OLD_PARENT[0])))).toEqual([[220], [440]]);
  });

  test("what two forks of an absent parent share is the parent's", () => {
    const sibling = ledgerOf([OLD_PARENT, oldChat([800, 80], [500, 50])], fork());
    const thread = child().thread(null, [sibling]);
    expect([...found(thread), codesOf(thread)]).toEqual(["siblings", [[440]], ["inherited", "inferred-boundary"]]);
    expect(parentNotFound(thread).message).toContain("330 tokens");
  });

  test("subagents that were given no history share nothing, even with equal usage", () => {
    const [one, other] = [subagent(), subagent()].map((head) => ledgerOf(OLD_PARENT, head));
    const thread = one.thread(null, [other]);
    expect([tokensByTurn(thread), parentNotFound(thread)]).toEqual([[[110], [220]], null]);
  });
});

test("a turn that a migration removed where the copy ends is the parent's, unless the parent never had it", () => {
  const forked = () => ledgerOf([migration, PARENT[0], OWN], fork());
  expect(forked().needsParent).toBe(true);
  expect(tokensByTurn(forked().thread())).toEqual([[440]]);
  expect(tokensByTurn(forked().thread(ledgerOf(PARENT)))).toEqual([[440]]);
  expect(tokensByTurn(forked().thread(ledgerOf(PARENT[0])))).toEqual([[220], [440]]);
});

test("in a fork that only refers to its parent, a first token_count that the parent has too is no request", () => {
  const head = fork({ base: { rolloutId: PARENT_ID, endOrdinal: 13 } });
  const events = [open(), answer, count([300, 30], [200, 20])];
  expect(found(threadOf(events, head))).toEqual(["reference", [[220]]]);
  expect(ledgerOf(events, head).needsParent).toBe(true);
  expect(tokensByTurn(ledgerOf(events, head).thread(ledgerOf(PARENT)))).toEqual([["no-usage"]]);
  const thread = threadOf([events, answer, record("r", [400, 40])], head);
  expect([tokensByTurn(thread), parentNotFound(thread).message]).toEqual([
    [["no-usage", 440]],
    expect.stringContaining("330 tokens"),
  ]);
});

test("turn ids that hold no time are looked up in the parent's file", () => {
  const copied = [
    chat([100, 10], [100, 10], "a"),
    open("b"),
    answer,
    end("b"),
    open("c"),
    answer,
    count([300, 30], [200, 20]),
  ];
  const parent = ledgerOf([chat([100, 10], [100, 10], "a"), open("b"), open("c")]);
  const forked = ledgerOf([copied, end("c"), chat([700, 70], [400, 40], "d")], fork());
  expect(found(forked.thread(parent))).toEqual(["parent-file", [[440]]]);
});

test("turn ids say nothing about a thread whose own id holds no time", () => {
  expect(ledgerOf([PARENT, OWN], fork({ id: "named" })).needsParent).toBe(true);
});
