import { expect, test } from "vitest";
import { addUnrecorded } from "../../../src/ledger/requests/added-request.ts";
import { answer, call, context, count, moment, open, threadOf, tokensByTurn } from "../events.js";

test("a request that only a capture shows stands in the order of time, with the settings and size before it", () => {
  const thread = threadOf([open(), call, count([100, 10]), 10, context("other"), answer, count([300, 30], [200, 20])]);
  const { at, source } = moment(9);
  const added = addUnrecorded(
    thread.turns[0],
    "compaction",
    { startedAt: at, endedAt: at, timing: "recorded" },
    source,
  );
  expect(tokensByTurn(thread)).toEqual([[110, ["compaction"], 220]]);
  expect(added).toMatchObject({ settings: { model: "m" }, estimatedInput: 110, startedAt: at });
});
