import type { ThreadContext } from "../../analysis/context/summary.ts";
import { numberedThreads } from "../kit/posting.ts";
import { type Sheet, sheet } from "../kit/sheet.ts";

export type ThreadCategories = Pick<ThreadContext, "identity" | "categories">;

/** One row for each category of each thread. */
export function categoriesSheet(threads: readonly ThreadCategories[], { forPosting }: { forPosting: boolean }): Sheet {
  const named = threads.map(({ identity }) => identity);
  const ids = (forPosting ? numberedThreads(named) : named).map(({ id }) => id);
  return sheet(
    threads.flatMap(({ categories }, index) => categories.map((share) => ({ id: ids[index] ?? null, share }))),
    {
      thread_id: ({ id }) => id,
      category: ({ share }) => share.category,
      items: ({ share }) => share.items,
      tokens: ({ share }) => share.tokens,
      carried_tokens: ({ share }) => share.carriedTokens,
    },
  );
}
