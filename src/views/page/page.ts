import { costOf } from "../../analysis/cost/cost.ts";
import { familiesOf, placedTurns } from "../../model/family.ts";
import type { Need } from "../../model/needs.ts";
import type { Request } from "../../model/request.ts";
import type { Session } from "../../model/session.ts";
import type { Thread } from "../../model/thread.ts";
import { modelsOf, totalsOf } from "../../model/totals.ts";
import { plural } from "../../support/words.ts";
import { costNote } from "../kit/columns.ts";
import type { ReportOptions } from "../kit/document.ts";
import { noticeSummary, straySummary } from "../kit/notices.ts";
import { forPosting } from "../kit/posting.ts";
import { contextRows } from "./context.ts";
import type { PackedLists, PageData } from "./data.ts";
import { countsOf, timeOf } from "./figures.ts";
import { PageNames } from "./names.ts";
import { pack } from "./packing.ts";
import { Places } from "./places.ts";
import { explanations, findingRows, highlightRows, limitRows, noticeRows } from "./remarks.ts";
import { requestRows, spanRows, threadName, threadRows, turnRows } from "./rows.ts";

export interface PageOptions extends ReportOptions {
  /** The command that shows a line of a file, but for the line's number. */
  showCommand(file: string): string;
  /** The names of Codex's own tools, which are the only ones that are fit to post. */
  codexTools: ReadonlySet<string>;
}

function headings(roots: readonly Thread<Need>[], requests: readonly Request[]): Pick<PageData, "title" | "subtitle"> {
  const models = modelsOf(requests).join(", ");
  const [root] = roots;
  if (!root || roots.length > 1) return { title: plural(roots.length, "Codex session"), subtitle: models };
  const started = root.createdAt && `${new Date(root.createdAt).toISOString().slice(0, 16).replace("T", " ")} UTC`;
  const facts = [models, root.codexVersion && `Codex ${root.codexVersion}`, started];
  return { title: `Codex session ${threadName(root)}`, subtitle: facts.filter(Boolean).join(" · ") };
}

export function pageData(
  original: Session<Need>,
  { content, price, showCommand, codexTools }: PageOptions,
): PageData & PackedLists {
  const session = forPosting(original, content);
  const places = new Places(session.threads);
  const names = new PageNames(content, codexTools);
  const context = contextRows(places, names, content);
  const sources = { places, context, names, content, price };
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
    ...headings(roots, places.requests),
    files: [...places.files.keys()].map(showCommand),
    totals: {
      ...countsOf(places.requests, price),
      turns: turns.length,
      unrecordedRequests: totalsOf(places.requests).unrecordedRequests,
    },
    time: timeOf(placedTurns(roots)),
    categories: context.categories,
    uncached: context.uncached,
    cacheNote: context.cacheNote,
    threads: threadRows(sources),
    ...lists,
    tools: context.tools,
    misses: context.misses,
    polls: context.polls,
    compactions: context.compactions,
    notices: noticeRows(places),
    highlights: highlightRows(places),
    limits: limitRows(session.threads),
    explanations: explanations(session),
    findings,
    footnotes: [
      `${noticeSummary(turns)} ${straySummary(session)}`.trim(),
      price ? costNote(costOf(places.requests, price)) : "",
      content
        ? ""
        : "Prompts, commands, and the names of subagents, MCP servers and their tools are in the page only with --content.",
    ],
  };
}
