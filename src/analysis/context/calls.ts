import type { Thread } from "../../model/thread.ts";
import type { ToolCall } from "../../model/tool-call.ts";
import { requestsOf } from "../../model/totals.ts";
import type { ContextItem } from "./attribution.ts";

/** Gives a function that finds the whole tool call which an item makes or answers. */
export function callFinder(threads: readonly Thread<"calls">[]): (item: ContextItem) => ToolCall | null {
  const calls = new Map<string, ToolCall>();
  for (const thread of threads)
    for (const call of requestsOf(thread.turns).flatMap((request) => thread.calls.of(request)))
      calls.set(`${call.source.line} ${call.source.file}`, call);
  return ({ callLine, source }) => calls.get(`${callLine} ${source?.file}`) ?? null;
}
