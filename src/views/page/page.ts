import { costOf } from "../../analysis/cost/cost.ts";
import { familiesOf } from "../../model/family.ts";
import type { Session } from "../../model/session.ts";
import type { Thread } from "../../model/thread.ts";
import { modelsOf, totalsOf } from "../../model/totals.ts";
import { plural, shortId } from "../../support/words.ts";
import { costNote } from "../kit/columns.ts";
import type { ReportOptions } from "../kit/document.ts";
import { noticeSummary, straySummary } from "../kit/notices.ts";
import { forPosting } from "../kit/posting.ts";
import { contextRows } from "./context.ts";
import type { PageData } from "./data.ts";
import { countsOf, timeOf } from "./figures.ts";
import { pack } from "./packing.ts";
import { Places } from "./places.ts";
import { findingRows, highlightRows, limitRows, noticeRows, otherFigures } from "./remarks.ts";
import { requestRows, spanRows, threadName, threadRows, turnRows } from "./rows.ts";

/** A thread's id finds its first file in the Codex home. Any other file's name is left for the user to fill in. */
function showCommands(files: Iterable<string>, original: readonly Thread[]): string[] {
  const ids = new Map(original.flatMap(({ id, source }) => (source.file.endsWith(id) ? [] : [[source.file, id]])));
  return [...files].map((file) => {
    const id = ids.get(file);
    return id && /^[\w-]+$/.test(id) ? `inspect show ${shortId(id)} ` : "inspect show FILE:";
  });
}

function subtitle({ threads: [first], requests }: Places): string {
  const started = first?.createdAt && `${new Date(first.createdAt).toISOString().slice(0, 16).replace("T", " ")} UTC`;
  return [modelsOf(requests).join(", "), first?.codexVersion && `Codex ${first.codexVersion}`, started]
    .filter(Boolean)
    .join(" · ");
}

/** Takes a session that was read at `Detail.items`. */
export function pageData(original: Session, { content, price }: ReportOptions): PageData {
  const session = forPosting(original, content);
  const places = new Places(session.threads);
  const context = contextRows(places, content);
  const sources = { places, context, content, price };
  const roots = familiesOf(session.threads).map(([root]) => root);
  const turns = places.turns.map(({ turn }) => turn);
  const lists = {
    turns: pack(turnRows(sources)),
    requests: pack(requestRows(sources)),
    spans: pack(spanRows(sources)),
    items: pack(context.items),
  };
  const findings = findingRows(session, places);
  return {
    title:
      roots[0] && roots.length === 1 ? `Codex session ${threadName(roots[0])}` : plural(roots.length, "Codex session"),
    subtitle: subtitle(places),
    files: showCommands(places.files.keys(), original.threads),
    totals: {
      ...countsOf(places.requests, price),
      turns: turns.length,
      unrecordedRequests: totalsOf(places.requests).unrecordedRequests,
    },
    time: timeOf(roots.flatMap((root) => root.turns)),
    categories: context.categories,
    uncached: context.uncached,
    cacheNote: context.cacheNote,
    threads: threadRows(sources),
    lists,
    tools: context.tools,
    misses: context.misses,
    compactions: context.compactions,
    notices: noticeRows(places),
    highlights: highlightRows(places),
    limits: limitRows(session.threads),
    ...otherFigures(session),
    findings,
    footnotes: [
      `${noticeSummary(turns)} ${straySummary(session)}`.trim(),
      price ? costNote(costOf(places.requests, price)) : "",
      content ? "" : "Prompts, commands and subagents' names are in the page only with --content.",
    ],
  };
}
