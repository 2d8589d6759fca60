import type { ContextAnalysis } from "../../analysis/context/context.ts";
import { withoutWork } from "../../analysis/context/overview.ts";
import type { Thread } from "../../model/thread.ts";
import { numberedThreads } from "../kit/posting.ts";
import { type Sheet, sheet } from "../kit/sheet.ts";

export type ThreadCategories = Pick<ContextAnalysis, "categories"> & { thread: Thread };

/** All that the sheet needs of an analysis, so that its items and turns can be let go. */
export const categoriesOf = ({ thread, categories }: ContextAnalysis): ThreadCategories => ({
  thread: withoutWork(thread),
  categories,
});

/** One row for each category of each thread. */
export function categoriesSheet(threads: readonly ThreadCategories[], { forPosting }: { forPosting: boolean }): Sheet {
  const named = threads.map(({ thread }) => thread);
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
