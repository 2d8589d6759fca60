import type { OfThread } from "../../analysis/context/overview.ts";
import type { ListedCompaction } from "../../analysis/context/summary.ts";
import { costOf } from "../../analysis/cost/cost.ts";
import { grouped, shortId } from "../../support/words.ts";
import { costCell } from "../kit/columns.ts";
import { paint, wrap } from "../kit/text.ts";
import { CATEGORY_NAMES } from "./categories.ts";
import type { ContextView } from "./columns.ts";

function sizesSentence({ compaction: { install, contextBefore }, nextInput }: ListedCompaction): string {
  const before = contextBefore === null ? "a context of unknown size" : `${grouped(contextBefore)} tokens`;
  if (!install) return `${before} were sent, but nothing was installed.`;
  const estimate = install.estimatedTokens === null ? "" : ` (Codex estimated ${grouped(install.estimatedTokens)})`;
  return `from ${before} to ${nextInput === null ? "a size not yet measured" : grouped(nextInput)}${estimate}.`;
}

function costSentence({ price }: ContextView, { compaction: { request } }: ListedCompaction): string {
  if (!request) return "It is a new context window, for which no summary was requested.";
  if (!request.usage) return "Its own cost was not recorded.";
  return `Its own cost: ${grouped(request.usage.total)} tokens${price ? ` (${costCell(costOf([request], price))})` : ""}.`;
}

function paragraph(view: ContextView, row: OfThread<ListedCompaction>): string[] {
  const { turn, compaction, kept, threadId } = row;
  const where = view.overview.threadCount > 1 ? `Thread ${shortId(threadId)}, turn` : "Turn";
  const parts = kept.map(({ category, tokens }) => `${CATEGORY_NAMES[category]} ${grouped(tokens)}`);
  const sentences = [
    `${where} ${turn.index}, line ${(compaction.install ?? compaction.request)?.source.line}: ${sizesSentence(row)}`,
    ...(parts.length > 0 ? [`Kept: ${parts.join(", ")}.`] : []),
    costSentence(view, row),
  ];
  return wrap(view.screen, sentences.join(" "), "  - ");
}

/** The compactions of the largest contexts, in the order in which they ran. */
export function compactionList(view: ContextView): string[] {
  const { rows, rest } = view.overview.compactions.ranked();
  if (rows.length === 0) return [];
  rows.sort(
    (a, b) =>
      (a.turn.startedAt ?? 0) - (b.turn.startedAt ?? 0) ||
      (a.compaction.install?.source.line ?? 0) - (b.compaction.install?.source.line ?? 0),
  );
  const more = paint(view.screen, "dim", `and ${grouped(rest.rows)} more; --limit N shows more`);
  return [
    paint(view.screen, "bold", "Compactions"),
    ...rows.flatMap((row) => paragraph(view, row)),
    ...(rest.rows > 0 ? [more] : []),
  ];
}
