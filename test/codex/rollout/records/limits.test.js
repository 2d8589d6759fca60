import { describe, expect, test } from "vitest";
import { BOTH_PATHS, event, INFO, TIMESTAMP } from "../../support.js";

const count = (rate_limits, info = INFO) => event("token_count", { info, rate_limits });
const window = (minutes, usedPercent, resetsAt = null) => ({ minutes, usedPercent, resetsAt });
const general = (...windows) => ({ limitId: "codex", limitName: null, planType: null, credits: null, windows });

describe.each(BOTH_PATHS)("%s", (_, read) => {
  test.each([
    [
      "the flat shape of 0.40",
      {
        primary_used_percent: 11.5,
        secondary_used_percent: 37,
        primary_window_minutes: 300,
        secondary_window_minutes: 10_080,
      },
      general(window(300, 11.5), window(10_080, 37)),
    ],
    [
      "the seconds to a reset of 0.47",
      { primary: { used_percent: 1, window_minutes: 300, resets_in_seconds: 60 }, secondary: null },
      general(window(300, 1, Date.parse("2026-03-02T10:01:00Z"))),
    ],
    [
      "a reset that is not known",
      { primary: { used_percent: 0, window_minutes: 300, resets_in_seconds: null } },
      general(window(300, 0)),
    ],
    [
      "a weekly window in first place",
      { limit_id: "codex", primary: { used_percent: 4, window_minutes: 10_080, resets_at: 1_800_000_000 } },
      general(window(10_080, 4, 1_800_000_000_000)),
    ],
    [
      "another bucket without windows",
      { limit_id: "premium", limit_name: "Premium", primary: null, secondary: null, plan_type: "team" },
      { limitId: "premium", limitName: "Premium", planType: "team", credits: null, windows: [] },
    ],
    ["null", null, null],
    ["none", undefined, null],
  ])("reads %s, with and without info", async (_, written, limits) => {
    expect(await read([count(written), count(written, null)])).toMatchObject([
      { kind: "count", limits },
      { kind: "empty-count", limits },
    ]);
  });

  test("counts the seconds to a reset from each line's own time", async () => {
    const line = count({ primary: { used_percent: 1, window_minutes: 300, resets_in_seconds: 60 } });
    const events = await read([line, line.replace(TIMESTAMP, "2026-03-02T11:00:00.000Z")]);
    expect(events.map(({ limits }) => new Date(limits.windows[0].resetsAt).toISOString())).toEqual([
      "2026-03-02T10:01:00.000Z",
      "2026-03-02T11:01:00.000Z",
    ]);
  });

  test("follows every change", async () => {
    const percents = [1, 1, 2, 2.25, 1, 100];
    const events = await read(percents.map((used_percent) => count({ primary: { used_percent } })));
    expect(events.map(({ limits }) => limits.windows[0].usedPercent)).toEqual(percents);
  });
});
