import type { ContextItem } from "../../analysis/context/attribution.ts";
import type { Category } from "../../model/history.ts";
import { oneLine } from "../kit/text.ts";

export const CATEGORY_NAMES: Record<Category, string> = {
  instructions: "instructions and tools",
  environment: "AGENTS.md and environment",
  realtime: "realtime instructions",
  user: "user messages",
  "agent-message": "messages from agents",
  assistant: "assistant text",
  reasoning: "reasoning",
  "tool-call": "tool calls",
  "tool-output": "tool outputs",
  image: "images",
  summary: "compaction summary",
  inherited: "inherited history",
  unattributed: "unattributed",
};

/** Without `content`, a label holds nothing of the conversation. */
export function itemLabel({ category, call, label, source }: ContextItem, content: boolean): string {
  if (category === "instructions" && !source) return "base instructions and tool definitions";
  const kind =
    call && category !== "inherited"
      ? `${call.name} ${category === "tool-call" ? "call" : category === "image" ? "image" : "output"}`
      : CATEGORY_NAMES[category];
  return content && label
    ? `${call?.command && category === "tool-output" ? "output" : kind}: ${oneLine(label)}`
    : kind;
}

export const costliest = (items: readonly ContextItem[], count: number): ContextItem[] =>
  items.toSorted((a, b) => b.carriedTokens - a.carriedTokens).slice(0, count);
