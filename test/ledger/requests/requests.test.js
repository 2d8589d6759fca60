import { describe, expect, test } from "vitest";
import { Requests } from "../../../src/ledger/requests/requests.ts";
import { RequestSettings } from "../../../src/ledger/requests/settings.ts";
import { TrackedTurn } from "../../../src/ledger/turns/tracked-turn.ts";
import { UNKNOWN_ORIGIN } from "../../../src/model/origin.ts";
import { moment, record, start, timesOf, tokensByTurn, usage } from "../events.js";

const ACTIONS = {
  prompt: (requests, turn, now) => requests.prompt(turn, now),
  context: (requests, _, now) => requests.prepareNext(now),
  progress: (requests, turn, now) => requests.progress(turn, now),
  result: (requests, _, now) => requests.toolResult(now),
  input: (requests, _, now) => requests.input(now),
  repeat: (requests, turn, now) => requests.repeated(null, turn, now),
  count: (requests, turn, now) => requests.payByCount(usage([100, 10]), turn, now),
  record: (requests, turn, now) => requests.payByRecord(record("r", [200, 20]), usage([200, 20]), turn, now),
  zeros: (requests, turn, now) => requests.payByRecord(record("r", 0), usage(0), turn, now),
  end: (requests, turn, now) => requests.turnEnded(turn, now),
  abort(requests, tracked, now) {
    tracked.turn.status = "interrupted";
    requests.turnEnded(tracked, now);
  },
};

/** Plays one turn. A word is an action or the role of an item, a second after the last or at the time after its `@`. */
function play(script, { hasStartRecord = true } = {}) {
  const requests = new Requests(new RequestSettings(UNKNOWN_ORIGIN), () => {});
  const tracked = new TrackedTurn(moment(0), "prompt", null);
  if (hasStartRecord) tracked.start(start());
  let at = 0;
  for (const [index, word] of script.split(" ").entries()) {
    const [name, time] = word.split("@");
    at = time ? Number(time) : at + 1;
    const action = ACTIONS[name] ?? ((_, turn, now) => requests.output(name, turn, now));
    action(requests, tracked, moment(index + 1, at));
  }
  const { turn } = tracked;
  return { requests, tokens: tokensByTurn({ turns: [turn] })[0], times: turn.requests.map(timesOf), turn };
}

describe("pairing output with usage", () => {
  test.each([
    ["reasoning call count result answer count", [110, 110]],
    ["reasoning call result count answer count", [110, 110]],
    ["call call result result count", [110]],
    ["call result answer count", ["no-usage", 110]],
    ["count answer", [110, "unfinished"]],
    ["answer end", ["no-usage"]],
    ["answer context count", ["no-usage", 110]],
    ["reasoning input answer count", ["cut-short", 110]],
    ["repeat answer count", [110]],
    ["answer repeat count", [110]],
    ["answer repeat repeat count", ["no-usage", 110]],
    ["call result repeat count", ["no-usage", 110]],
    ["reasoning repeat answer count", ["no-usage", 110]],
    ["answer record", [220]],
    ["answer repeat record", ["no-usage", 220]],
    ["answer zeros answer record", ["no-usage", 220]],
    ["prompt reasoning abort", ["interrupted"]],
    ["prompt abort@1.5", ["interrupted"]],
    ["prompt abort@1.4", []],
    ["prompt call result abort", ["no-usage"]],
    ["prompt call count result abort", [110, "interrupted"]],
  ])("%s", (script, expected) => {
    expect(play(script).tokens).toEqual(expected);
  });

  test.each([
    ["count reasoning call result call result context count answer", [110, 110]],
    ["progress progress count call result progress count answer", [110, 110]],
    ["count answer input answer", [110, "unfinished"]],
    ["call count result context answer count", [110, 110]],
    ["reasoning input", ["no-usage"]],
  ])("without task_started: %s", (script, expected) => {
    expect(play(script, { hasStartRecord: false }).tokens).toEqual(expected);
  });

  test("a reasoning event opens no request where the items do", () => {
    expect(play("progress").tokens).toEqual([]);
  });

  test("only a response with a message or a call waits for its usage", () => {
    const scripts = ["reasoning", "answer", "call reasoning", "answer count"];
    expect(scripts.map((script) => play(script).requests.awaitsUsage)).toEqual([false, true, true, false]);
  });

  test("a record names the request that the token_count just before it paid for", () => {
    const matches = (script, tokens) => play(script).requests.matchRecord(record("r", tokens), usage(tokens));
    expect([
      matches("answer count", [100, 10]),
      matches("answer count", [100, 11]),
      matches("call count result", [100, 10]),
      matches("answer record", [200, 20]),
    ]).toEqual([true, false, false, false]);
  });

  test("an unrecorded request is estimated by the usage before it", () => {
    expect(play("answer record answer end").turn.requests.map((one) => one.estimatedInput)).toEqual([null, 220]);
  });
});

describe("a request's time", () => {
  test.each([
    ["runs from the prompt to its usage", "prompt answer@5 count@6", ["1-6"]],
    ["ends before its tools", "prompt call@5 result@20 count@21 answer@25", ["1-5", "21-25"]],
    ["starts with the result before it", "prompt call@5 count@6 result@20 answer@25", ["1-6", "20-25"]],
    ["of a stalled stream is not the retry's", "prompt reasoning@5 repeat@305 answer@310", ["1-305", "305-310"]],
    [
      "of a stream that gave nothing is kept",
      "prompt repeat@301 repeat@601 answer@605",
      ["1-301", "301-601", "601-605"],
    ],
    ["holds a slow start", "prompt repeat@60 answer@70", ["1-70"]],
    ["holds no wait for a tool", "prompt call@5 repeat@305 result@306 answer@310", ["1-5", "306-310"]],
    ["holds no pause in which nothing was asked", "prompt answer count repeat@9000 count@9001", ["1-3", "9000-9001"]],
    ["that an interrupt found runs from the prompt", "prompt input@8 abort@9", ["1-9"]],
  ])("%s", (_, script, expected) => {
    expect(play(script).times.map((times) => times.join("-"))).toEqual(expected);
  });

  test("a stalled stream is an unrecorded request, and the usage that follows is the retry's", () => {
    expect(play("prompt repeat@61 count").tokens).toEqual(["no-usage", 110]);
  });

  test("without task_started, a dropped stream lasts until the retry is prepared", () => {
    const { times } = play("prompt reasoning@5 context@305 answer@310", { hasStartRecord: false });
    expect(times).toEqual([
      [1, 305],
      [305, 310],
    ]);
  });

  test("does not start before a turn that it is moved to", () => {
    const { latest } = play("prompt answer@9").requests;
    latest.moveTo(new TrackedTurn(moment(5), "prompt", null));
    expect(timesOf(latest.request)).toEqual([5, 9]);
  });

  test("is unknown if only a long silence stands between the last usage and its own", () => {
    const last = (script) => play(script).turn.requests.map((one) => `${timesOf(one).join("-")} ${one.timing}`)[1];
    expect(
      ["count count@9000", "count count@9", "count context count@9000", "count result@1 count@9000"].map(last),
    ).toEqual(["9000-9000 unknown", "1-9 inferred", "2-9000 inferred", "1-9000 inferred"]);
  });

  test("items that follow their usage do not lengthen it", () => {
    expect(play("prompt count@5 call@30", { hasStartRecord: false }).times).toEqual([[1, 5]]);
  });
});
