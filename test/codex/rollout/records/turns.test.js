import { describe, expect, test } from "vitest";
import { BOTH_PATHS, event } from "../../support.js";

describe.each(BOTH_PATHS)("%s", (_, read) => {
  test.each(["task_started", "turn_started"])("reads the start, the mode and the origin of %s", async (type) => {
    const lines = [
      event(type, { turn_id: "a", started_at: 1_800_000_000, collaboration_mode_kind: "plan" }),
      event(type, { turn_id: "external-import-turn-1", collaboration_mode_kind: "default" }),
    ];
    expect(await read(lines)).toMatchObject([
      { kind: "turn-started", turnId: "a", startedAt: 1_800_000_000_000, planMode: true, imported: false },
      { kind: "turn-started", startedAt: null, planMode: false, imported: true },
    ]);
  });

  test.each(["task_complete", "turn_complete"])("finds the error of %s behind a long answer", async (type) => {
    const error = { message: "Error running remote compact task: no", codex_error_info: { http_failed: {} } };
    expect(await read([event(type, { turn_id: "a", last_agent_message: '"'.repeat(9000), error })])).toMatchObject([
      { kind: "turn-ended", turnId: "a", status: "failed", error: { name: "http_failed", compaction: "remote" } },
    ]);
  });

  test("takes the turns that a migration made up for no turns", async () => {
    const types = ["task_started", "entered_review_mode", "turn_aborted", "task_complete"];
    expect(await read(types.map((type) => event(type, { turn_id: "rollout-7" })))).toMatchObject([
      { kind: "migrated-turn" },
      { kind: "review-started", turnId: null },
      { kind: "turn-ended", turnId: null },
    ]);
  });
});
