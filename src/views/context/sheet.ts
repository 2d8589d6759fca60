import type { ContextAnalysis } from "../../analysis/context/context.ts";
import { type Sheet, sheet } from "../kit/sheet.ts";

export function categoriesSheet(analyses: readonly ContextAnalysis[]): Sheet {
  return sheet(
    analyses.flatMap(({ thread, categories }) => categories.map((share) => ({ thread, ...share }))),
    {
      thread_id: ({ thread }) => thread.id,
      category: ({ category }) => category,
      items: ({ items }) => items,
      tokens: ({ tokens }) => tokens,
      carried_tokens: ({ carriedTokens }) => carriedTokens,
    },
  );
}
