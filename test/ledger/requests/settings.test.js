import { expect, test } from "vitest";
import { UNKNOWN_ORIGIN } from "../../../src/model/origin.ts";
import { requestsOf } from "../../../src/model/totals.ts";
import {
  answer,
  call,
  chat,
  compacted,
  context,
  count,
  end,
  header,
  open,
  prompt,
  record,
  result,
  start,
  threadOf,
} from "../events.js";

const tier = (serviceTier, provider = null) => ({ kind: "service-tier", serviceTier, provider });
const settingsOf = (events, head) => requestsOf(threadOf(events, head).turns).map(({ settings }) => settings);
const tiersOf = (events) => settingsOf(events).map(({ serviceTier }) => serviceTier);

test("a tier that is set before the prompt holds for that turn", () => {
  expect(
    tiersOf([start(), context(), tier("flex"), prompt(), answer, end(), tier("priority"), open(), answer]),
  ).toEqual(["flex", "priority"]);
});

test("a tier that is changed in mid-turn holds from the next turn", () => {
  const first = [open(), tier("priority"), call, result, answer, end()];
  expect(tiersOf([first, open(), answer])).toEqual([null, null, "priority"]);
  expect(tiersOf([first, open(), tier("flex"), answer, end(), open(), answer])).toEqual([
    null,
    null,
    "priority",
    "flex",
  ]);
  expect(tiersOf([first, tier("flex"), open(), answer])).toEqual([null, null, "flex"]);
});

test("requests share their settings until something changes, and name the provider", () => {
  const origin = { ...UNKNOWN_ORIGIN, provider: "ollama", localProvider: true };
  const events = [
    chat([100, 10]),
    open(),
    answer,
    count([300, 30], [200, 20]),
    context("m", { effort: "high" }),
    answer,
  ];
  const [first, second, third] = settingsOf(events, header({ origin }));
  expect(second).toBe(first);
  expect(third).toEqual({ model: "m", effort: "high", serviceTier: null, provider: "ollama", local: true });
});

test("a thread that is resumed with another provider follows it", () => {
  const resumed = tier(null, { provider: "ollama", localProvider: true });
  expect(settingsOf([chat([100, 10]), resumed, open(), answer])).toMatchObject([
    { provider: null, local: false },
    { provider: "ollama", local: true },
  ]);
});

test("a record's model holds, but a compaction before a change of model went to the old one", () => {
  const compaction = [start(), record("r1", [100, 10], { model: "new" }), compacted()];
  const sample = [
    context("new"),
    prompt(),
    answer,
    end(),
    open(),
    answer,
    record("r2", [50, 5], { model: "rerouted" }),
  ];
  expect(settingsOf([chat([100, 10]), compaction, sample]).map(({ model }) => model)).toEqual([
    "m",
    "m",
    "new",
    "rerouted",
  ]);
  expect(settingsOf(compaction)[0].model).toBe("new");
});
