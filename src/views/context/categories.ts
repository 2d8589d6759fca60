import type { ContextItem } from "../../analysis/context/items/held.ts";
import { BASE_INSTRUCTIONS } from "../../analysis/context/setup.ts";
import type { Category } from "../../model/history.ts";
import { type ToolOutcome, toolLabel, toolName } from "../../model/tool-call.ts";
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

const OUTCOME_MARKS: Partial<Record<ToolOutcome, string>> = {
  failed: "failed",
  aborted: "aborted",
  "not-run": "never ran",
};

type NamedItem = Pick<ContextItem, "category" | "call" | "name" | "source" | "label">;

/** What kind of thing an item is, in words that hold nothing of the conversation. */
function itemKind({ category, call, name, source }: Omit<NamedItem, "label">): string {
  if (category === "instructions" && !source) return BASE_INSTRUCTIONS;
  if (category === "inherited" || (!call && !name)) return CATEGORY_NAMES[category];
  if (name || !call) return name ?? "";
  return `${toolName(call)} ${category === "tool-call" ? "call" : category === "image" ? "image" : "output"}`;
}

/** Without `content`, a label holds nothing of the conversation. */
export function itemLabel(item: NamedItem, content: boolean): string {
  const { category, call, name, label } = item;
  const mark = call && category === "tool-output" && OUTCOME_MARKS[call.outcome];
  const marked = (kind: string) => (mark ? `${kind} (${mark})` : kind);
  // The text of what Codex adds begins with a tag, which says no more than its name.
  if (!content || !label || (name && category !== "tool-output")) return marked(itemKind(item));
  if (category !== "tool-output" || !call?.command) return `${marked(itemKind(item))}: ${oneLine(label)}`;
  // A poll's own arguments are only numbers.
  return `${marked("output")}: ${label.startsWith("{") ? toolLabel(call) : oneLine(label)}`;
}
