import type { OfThread } from "../../analysis/context/overview.ts";
import type { ListedCompaction } from "../../analysis/context/summary.ts";
import { grouped } from "../../support/words.ts";
import { percent } from "../kit/formats.ts";
import { errorInWords, kindOfCompaction } from "../kit/turn-notes.ts";
import { CATEGORY_NAMES } from "./categories.ts";
import { type ContextView, list, numberColumn, sourceColumn, threadColumn } from "./columns.ts";

const known = (tokens: number | null | undefined): string => (typeof tokens === "number" ? grouped(tokens) : "?");

function kindOf({ compaction: { request, method = null }, place }: ListedCompaction): string {
  return request ? kindOfCompaction(method, place) || "compaction" : "new context window";
}

function outcome({ compaction: { install, error = null }, kept: [most], nextInput }: ListedCompaction): string {
  if (!install) return `failed: ${errorInWords(error)}`;
  return most && nextInput ? `${percent(most.tokens, nextInput)} ${CATEGORY_NAMES[most.category]}` : "";
}

/** The compactions of the largest contexts. `Used` is the compaction's own request, and `After` the next one's input. */
export function compactionList(view: ContextView): string[] {
  const rows = view.overview.compactions.ranked();
  // The reason of a failure is worth more room than a table of several threads has to spare.
  const hasFailed = rows.rows.some(({ compaction }) => !compaction.install);
  return list<OfThread<ListedCompaction>>(
    view,
    [
      { title: "Compactions", cell: kindOf },
      threadColumn(view),
      { ...numberColumn("Turn", ({ turn }: ListedCompaction) => turn.index), rank: 3 },
      sourceColumn(({ compaction }) => (compaction.install ?? compaction.request)?.source.line),
      { title: "Before", align: "right", cell: ({ compaction }) => known(compaction.contextBefore) },
      {
        title: "After",
        align: "right",
        cell: ({ compaction, nextInput }) => (compaction.install ? known(nextInput) : ""),
      },
      {
        title: "Used",
        align: "right",
        rank: 2,
        cell: ({ compaction: { request } }) => (request ? known(request.usage?.total) : ""),
      },
      { title: "Kept most", least: hasFailed ? 40 : 12, cell: outcome },
    ],
    rows,
  );
}
