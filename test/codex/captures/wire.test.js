import { describe, expect, test } from "vitest";
import {
  buffering,
  delta,
  ENABLED,
  HEADER,
  LISTS,
  noticesIn,
  offers,
  overSocket,
  overSse,
  reportWith,
  typed,
} from "./wire.js";

describe("wire rules", () => {
  test.each([
    "response.created",
    "response.output_text.delta",
    "response.completed",
    "response.failed",
    "response.unheard_of",
  ])("an event of type %s can carry a notice", async (type) => {
    expect(await noticesIn(overSse([{ ...buffering(), type }]))).toMatchObject([
      { model: "asked", useCases: ["cyber"], reasons: ["risk"] },
    ]);
  });

  test.each([
    ["retry_model wins", { retry_model: "wire" }, undefined, ["wire", "event"]],
    ["even if it is empty", { retry_model: "" }, undefined, ["", "event"]],
    ["null has no fallback", { retry_model: null }, undefined, [null, "event"]],
    ["the header fills in when the key is absent", {}, undefined, ["from-header", "header"]],
    ["without a header there is none", {}, {}, [null, null]],
    ["enabled: false is no gate", {}, { [HEADER]: "from-header", [ENABLED]: "false" }, ["from-header", "header"]],
    ["other keys are ignored", { faster_model: "no", show_buffering_ui: false }, undefined, ["from-header", "header"]],
    ["empty lists are a notice", { use_cases: [], reasons: [] }, undefined, ["from-header", "header"]],
  ])("%s", async (_, extra, headers, offer) => {
    expect(await offers(overSse([buffering(extra)], headers))).toEqual([offer]);
  });

  test.each(
    [
      false,
      true,
      null,
      "yes",
      5,
      [LISTS],
      {},
      { reasons: [] },
      { use_cases: [] },
      { ...LISTS, use_cases: "cyber" },
      { ...LISTS, retry_model: 5 },
    ].map((value) => [value]),
  )("%j gives no notice, and its text still arrives", async (value) => {
    expect(await noticesIn(overSocket([buffering(), delta({ safety_buffering: value })]))).toMatchObject([
      { waitMs: 1000 },
    ]);
  });

  test("a notice comes before the text of its own event, order is kept, and repeats are not merged", async () => {
    const [same, other] = [buffering().safety_buffering, buffering({ reasons: ["other"] }).safety_buffering];
    const notices = await noticesIn(
      overSocket([buffering(), delta({ safety_buffering: same }), delta({ safety_buffering: other })]),
    );
    expect(notices.map(({ reasons, waitMs }) => [reasons[0], waitMs])).toEqual([
      ["risk", 1000],
      ["risk", 0],
      ["other", null],
    ]);
  });

  test.each([
    ["is a notice", typed(), 1],
    ["gives way to a top-level false", typed({ safety_buffering: false }), 0],
    ["gives way to a top-level null", typed({ safety_buffering: null }), 0],
    ["is one notice beside a top-level one", typed({ safety_buffering: LISTS }), 1],
    ["is nothing on another event", typed({ type: "response.created" }), 0],
    ["is nothing with another type", typed({ metadata: { type: "other", ...LISTS } }), 0],
  ])("the typed form %s", async (_, event, count) => {
    expect((await noticesIn(overSse([event]))).length).toBe(count);
  });

  test.each([
    [{ kind: "compaction" }, buffering(), "compaction"],
    [{ kind: "prewarm", turn: "" }, buffering(), "prewarm"],
    [{ version: "0.144.6" }, typed(), "old-client"],
    [{ version: "0.125.0" }, buffering(), "old-client"],
  ])("what Codex drops is reported apart: %j", async (request, event, dropped) => {
    const report = await reportWith(overSse([event], {}, request));
    expect([report.threads[0].turns[0].notices, report.strayNotices, report.findings]).toMatchObject([
      [],
      [{ dropped }],
      [{ code: "dropped-notice" }],
    ]);
  });

  test("over SSE, headers inside an event are ignored", async () => {
    expect(await offers(overSse([{ ...buffering(), headers: { [HEADER]: "inside" } }]))).toEqual([
      ["from-header", "header"],
    ]);
  });

  const set = { type: "codex.response.metadata", headers: { [HEADER.toUpperCase()]: "set" } };
  test.each([
    ["the handshake is ignored", [[buffering()]], [null]],
    ["an event's headers count, in any case of letters", [[set, buffering()]], ["set"]],
    [
      "they are read before the same event's notice",
      [[set, { ...buffering(), headers: { [HEADER]: "new" } }]],
      ["new"],
    ],
    ["other headers keep the value", [[set, { type: "x", headers: { other: "1" } }, buffering()]], ["set"]],
    ["enabled alone clears it", [[set, { type: "x", headers: { [ENABLED]: "true" } }, buffering()]], [null]],
    ["the next response starts without it", [[set, buffering()], [buffering()]], ["set", null]],
  ])("over a WebSocket, %s", async (_, responses, models) => {
    expect((await offers(overSocket(...responses))).map(([model]) => model)).toEqual(models);
  });
});
