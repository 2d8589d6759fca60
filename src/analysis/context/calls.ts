import type { Thread } from "../../model/thread.ts";
import type { ToolCall } from "../../model/tool-call.ts";
import type { ContextItem } from "./attribution.ts";

/** Gives a function that finds the whole tool call which an item makes or answers. It needs `Detail.all`. */
export function callFinder(_threads: readonly Thread[]): (item: ContextItem) => ToolCall | null {
  return (item) => item.call;
}
