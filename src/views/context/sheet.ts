import type { ThreadContext } from "../../analysis/context/summary.ts";
import { type Sheet, sheet } from "../kit/sheet.ts";

export type ThreadCategories = Pick<ThreadContext, "identity" | "categories">;

/** One row for each category of each thread. */
export function categoriesSheet(threads: readonly ThreadCategories[]): Sheet {
  return sheet(
    threads.flatMap(({ identity: { id }, categories }) => categories.map((share) => ({ id, share }))),
    {
      thread_id: ({ id }) => id,
      category: ({ share }) => share.category,
      items: ({ share }) => share.items,
      tokens: ({ share }) => share.tokens,
      carried_tokens: ({ share }) => share.carriedTokens,
    },
  );
}
