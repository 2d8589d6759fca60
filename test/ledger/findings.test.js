import { expect, test } from "vitest";
import { idAt } from "../support/rollout.js";
import { abort, answer, chat, compacted, count, end, header, input, open, start, threadOf } from "./events.js";

const BEFORE = [chat([100, 10]), chat([300, 30], [200, 20])];

test.each([
  ["counter-restart", chat([400, 40]), "drops 330 tokens"],
  ["counter-rewind", chat([500, 50], [400, 40]), "drops 220 tokens"],
  ["second-writer", [chat([150, 15], [50, 5]), chat([700, 70], [400, 40])], "moves by +165"],
  ["overflow-fill", [open(), count(100_000, 99_670)], "(+99,670)"],
  ["counter-gap", chat([705, 70], [400, 40]), "moves by +5 tokens"],
  ["counter-gap", [count([300, 30], [5, 5])], "does not fit the running total (+10 tokens)"],
  ["unrecorded-compaction", [start(), compacted(), end()], "in turn 3, a compaction request left no usage"],
  ["cut-short-request", [open(), answer, input], "(input estimated at 220)"],
  ["unrecorded-request", [open(), abort()], "in turn 3, a request was interrupted"],
  ["unfinished-turn", open("c"), "turn 3 has no end record"],
])("%s: %#", (code, events, words) => {
  expect(threadOf([BEFORE, events]).findings.at(-1)).toMatchObject({ code, message: expect.stringContaining(words) });
});

test("a clean thread has none, and neither has a turn that no record could have ended", () => {
  expect(threadOf([BEFORE, open()]).findings).toEqual([]);
});

test("a fork says where its own work begins, how much it inherited and how that is known", () => {
  const parentId = header().id;
  const events = [chat([100, 10], [100, 10], idAt(1)), chat([300, 30], [200, 20], idAt(110))];
  expect(threadOf(events, header({ parentId, forkedFromId: parentId }, 100)).findings).toEqual([
    {
      code: "inherited",
      source: { file: "a", line: 8 },
      message: expect.stringMatching(/110 tokens from thread 0000000a \(the copied turns' ids/),
    },
  ]);
});
