import { describe, expect, test } from "vitest";
import { BOTH_PATHS, event, record } from "../../support.js";

const goal = (status) => ({ threadId: "t", objective: "private", status, tokensUsed: 5, createdAt: 1_800_000_000 });
const result = (output) =>
  record("response_item", { type: "function_call_output", call_id: "c", output: JSON.stringify(output) });

describe.each(BOTH_PATHS)("%s", (_, read) => {
  const goalsIn = async (lines) =>
    (await read(lines, { needs: ["goals"] })).filter(({ kind }) => kind === "goal").map((found) => found.goal);

  test("reads a goal without its objective, and its removal", async () => {
    expect(
      await goalsIn([event("thread_goal_updated", { goal: goal("active") }), event("thread_goal_cleared")]),
    ).toEqual([
      { status: "active", counting: true, tokensUsed: 5, tokenBudget: null, createdAt: 1_800_000_000_000 },
      null,
    ]);
  });

  test("reads a goal that the model completed, and no other tool's result", async () => {
    const lines = [result({ goal: { title: "other" } }), result({ a: 1 }), result({ goal: goal("complete") })];
    expect(await goalsIn(lines)).toMatchObject([{ status: "complete", counting: false }]);
  });
});
