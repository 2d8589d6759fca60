// A thread's goal. The user's changes are events, while the model's show only in the result of the tool that made them.
import type { EventBody } from "../../../model/events.ts";
import { asNumber, asObject, asString, type JsonObject, parseObject, secondsAsTime } from "../../json.ts";
import { always, type DecoderSet, forGoals } from "../decoder.ts";
import { constant, onlyIfBodyBegins } from "../fast/shortcuts.ts";

/** Codex goes on counting after a goal's budget is spent, until the goal is paused, blocked or complete. */
const COUNTING_STATUSES = ["active", "budgetLimited"];

const TOOL_RESULT_START = '{"goal":{';

function goalEvent(goal: JsonObject): EventBody {
  const status = asString(goal.status) ?? "unknown";
  return {
    kind: "goal",
    goal: {
      status,
      counting: COUNTING_STATUSES.includes(status),
      tokensUsed: asNumber(goal.tokensUsed),
      tokenBudget: asNumber(goal.tokenBudget),
      createdAt: secondsAsTime(goal.createdAt),
    },
  };
}

function goalInResult({ output }: JsonObject): EventBody | null {
  if (typeof output !== "string" || !output.startsWith(TOOL_RESULT_START)) return null;
  const goal = asObject(parseObject(output)?.goal);
  return "threadId" in goal && "tokensUsed" in goal ? goalEvent(goal) : null;
}

export const GOAL_DECODERS: DecoderSet = {
  events: {
    thread_goal_updated: always((event) => goalEvent(asObject(event.goal))),
    thread_goal_cleared: always(...constant({ kind: "goal", goal: null })),
  },
  responseItems: { function_call_output: forGoals(goalInResult, onlyIfBodyBegins(TOOL_RESULT_START)) },
};
