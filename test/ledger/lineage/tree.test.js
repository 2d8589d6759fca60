import { describe, expect, test } from "vitest";
import { linkThreads } from "../../../src/ledger/lineage/tree.ts";
import { idAt, START } from "../../support/rollout.js";
import {
  answer,
  chat,
  codesOf,
  count,
  end,
  header,
  messageOf,
  oldChat,
  open,
  prompt,
  reviewEnded,
  reviewStarted,
  start,
  threadOf,
} from "../events.js";

const PARENT_ID = header().id;
const child = (relation, at, events, fields) =>
  threadOf(events, header({ relation, parentId: PARENT_ID, ...fields }, at));

/** Turn 1 runs from second 1 to 6, and turn 2 from 7 to 12. Calls are [turn, made at, ended at, address, spawned]. */
function parentWith(...calls) {
  const thread = threadOf([chat([100, 10]), chat([300, 30], [200, 20])]);
  for (const [index, from, to, address, spawned = false] of calls) {
    const [request] = thread.turns[index - 1].requests;
    const agents = address ? [{ address, spawned }] : [];
    const call = { id: `at ${from}`, calledAt: START + from * 1000, endedAt: START + to * 1000, agents };
    thread.calls.add({ call, clock: { request } });
    if (spawned) thread.spawned.push({ address, spawned, source: request.source });
  }
  return thread;
}

function origins(parent, thread) {
  linkThreads([parent, thread]);
  return thread.turns.map(({ origin }) => [origin.turn.index, origin.call?.id ?? null, origin.prompted]);
}

test("children follow their parent, and a fork stands apart", () => {
  const [root, fork, first] = [parentWith(), child("fork", 1, []), child("subagent", 2, [])];
  const nested = child("subagent", 3, [], { parentId: first.id });
  expect(linkThreads([nested, root, fork, first])).toEqual([root, first, nested, fork]);
});

test("threads that name each other as parent are kept", () => {
  const [a, b] = [
    child("subagent", 1, [], { parentId: idAt(2, "a") }),
    child("subagent", 2, [], { parentId: idAt(1, "a") }),
  ];
  expect(linkThreads([a, b])).toEqual([a, b]);
});

test.each([idAt(4, "a"), "/root/tester", "tester"])("a subagent's turns stand under the calls to %s", (address) => {
  const parent = parentWith([1, 4, 5, address, true], [1, 4.5, 5, address], [2, 8, 9, address], [2, 9, 9, address]);
  const events = [start(idAt(5)), end(), 4, start(idAt(10)), end(), 9, start(idAt(20))];
  expect(origins(parent, child("subagent", 4, events, { agentPath: "/root/tester" }))).toEqual([
    [1, "at 4", true],
    [2, "at 9", true],
    [2, null, false],
  ]);
  expect(codesOf(parent)).toEqual([]);
});

test("a guardian stands under the call that was waiting for it", () => {
  const parent = parentWith([2, 8, 11], [2, 8.5, 8.7], [2, 10, 11]);
  expect(origins(parent, child("guardian", 8, [start(), end(), 9, start()]))).toEqual([
    [2, "at 8", true],
    [2, null, false],
  ]);
});

test("a missing subagent is named by its id, never by its task", () => {
  const [parent] = linkThreads([parentWith([1, 4, 5, idAt(4, "c"), true], [1, 4, 5, "/root/secret", true])]);
  expect(parent.findings.map(({ message }) => /of (.*) was not found/.exec(message)[1])).toEqual([
    "subagent 0000000c",
    "a subagent",
  ]);
});

describe("a reviewer that names no parent", () => {
  const orphan = (at, events, fields) => child("review", at, events, { parentId: null, ...fields });
  const reviewed = (...events) => threadOf([oldChat([100, 10]), reviewStarted(), events, reviewEnded, answer]);

  test("is found by its turn id", () => {
    const [parent, other] = [reviewed(start(idAt(50))), orphan(5, open(idAt(6)))];
    const reviewer = orphan(50, open(idAt(50)));
    linkThreads([parent, other, reviewer]);
    expect([reviewer.parentId, other.parentId, reviewer.turns[0].origin.turn.index]).toEqual([PARENT_ID, null, 2]);
    expect(codesOf(parent)).not.toContain("child-not-found");
  });

  test.each([
    ["in the same folder at the same time", 6, {}, PARENT_ID],
    ["later", 11, {}, null],
    ["in another folder", 6, { cwd: "/other" }, null],
    ["as a guardian", 6, { relation: "guardian" }, null],
  ])("without turn ids, that ran %s", (_, at, fields, parentId) => {
    const [parent, reviewer] = [reviewed(prompt()), orphan(at, oldChat([50, 5]), fields)];
    linkThreads([parent, reviewer]);
    expect([reviewer.parentId, codesOf(parent)]).toEqual([parentId, parentId ? [] : ["child-not-found"]]);
  });

  test("is missed with its size, where the parent's file holds a copy of its token_count lines", () => {
    const [parent] = linkThreads([reviewed(prompt(), count([50, 5]), count([120, 12], [70, 7]))]);
    expect(messageOf(parent, "child-not-found")).toContain("turn 2 was not found; its 132 tokens are left out");
  });
});
