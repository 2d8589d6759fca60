import { createHash } from "node:crypto";
import { costOf } from "../../analysis/cost/cost.ts";
import { createPricer } from "../../analysis/cost/prices.ts";
import type { SavingsOptions } from "../../analysis/savings/savings.ts";
import { familiesOf, placedTurns } from "../../model/family.ts";
import type { Need } from "../../model/needs.ts";
import type { Request } from "../../model/request.ts";
import type { Session } from "../../model/session.ts";
import type { Thread } from "../../model/thread.ts";
import { modelsOf, totalsOf } from "../../model/totals.ts";
import { plural } from "../../support/words.ts";
import { costNote } from "../kit/columns.ts";
import type { ReportOptions } from "../kit/document.ts";
import { forPosting } from "../kit/posting.ts";
import { contextRows } from "./context.ts";
import { type PackedLists, type PageData, pack } from "./data.ts";
import { fileNamer, MAIN_FILE, PageNames, threadName } from "./names.ts";
import { Places } from "./places.ts";
import {
  adviceRows,
  explanations,
  failureRows,
  findingRows,
  highlightRows,
  limitRows,
  noticeNote,
  noticeRows,
} from "./remarks.ts";
import { countsOf, pageRequests, pageSpans, pageThreads, pageTurns, timePartsOf, triggerSlices } from "./rows.ts";

export interface PageOptions extends ReportOptions, Pick<SavingsOptions, "configured"> {
  /** The command that shows a line of a file, but for the line's number. */
  showCommand(file: string): string;
  /** The names of Codex's own tools, which are the only ones that are fit to post. */
  codexTools: ReadonlySet<string>;
}

function headings(
  roots: readonly Thread[],
  requests: readonly Request[],
): Pick<PageData, "title" | "subtitle" | "startedAt"> {
  const models = modelsOf(requests).join(", ");
  const [root] = roots;
  if (!root || roots.length > 1)
    return { title: plural(roots.length, "Codex session"), subtitle: models, startedAt: null };
  const subtitle = [models, root.codexVersion && `Codex ${root.codexVersion}`].filter(Boolean).join(" · ");
  return { title: `Codex session ${threadName(root)}`, subtitle, startedAt: root.createdAt };
}

export function pageData(
  original: Session<Need>,
  { content, price, showCommand, codexTools, configured }: PageOptions,
): PageData & PackedLists {
  const session = forPosting(original, content);
  const places = new Places(session.threads);
  const names = new PageNames(content, codexTools);
  const context = contextRows(places, names, content);
  const sources = { places, context, names, content, price };
  const roots = familiesOf(session.threads).map(([root]) => root);
  const turns = places.turns.map(({ turn }) => turn);
  const lists = {
    turns: pack(pageTurns(sources)),
    requests: pack(pageRequests(sources)),
    spans: pack(pageSpans(sources)),
    items: pack(context.items),
  };
  const nameOf = fileNamer(session);
  const threads = pageThreads(sources);
  return {
    ...headings(roots, places.requests),
    hasContent: content,
    totals: {
      ...countsOf(places.requests, price),
      turns: turns.length,
      codexShows: roots.length === 1 ? (threads[0]?.codexShows ?? null) : null,
      unrecordedRequests: totalsOf(places.requests).unrecordedRequests,
    },
    time: timePartsOf(placedTurns(roots)),
    categories: context.categories,
    uncached: context.uncached,
    triggers: triggerSlices(places.turns),
    cacheNote: context.cacheNote,
    threads,
    ...lists,
    tools: context.tools,
    misses: context.misses,
    polls: context.polls,
    compactions: context.compactions,
    notices: noticeRows(places),
    noticeNote: noticeNote(session),
    highlights: [...failureRows(places), ...highlightRows(places)],
    ...adviceRows(session, { pricer: price ?? createPricer(new Map()), configured }),
    limits: limitRows(session.threads),
    explanations: explanations(session, nameOf),
    findings: findingRows(session, places),
    // Only now has every line been asked for.
    files: [...places.files.keys()].map((file) => ({
      name: nameOf(file),
      isMain: nameOf(file) === MAIN_FILE,
      command: showCommand(file),
    })),
    footnotes: [
      price ? costNote(costOf(places.requests, price)) : "",
      content
        ? ""
        : "Prompts, commands, and the names of subagents, MCP servers and their tools are in the page only with --content.",
    ],
  };
}

const block = ([id, value]: [string, unknown]): string =>
  `<script type="application/json" id="${id}-block">${JSON.stringify(value).replaceAll("<", "\\u003c")}</script>`;

/** The data stands in blocks that are never run, and the policy lets only our own script run and nothing be fetched. */
export function pageHtml(
  { turns, requests, spans, items, ...data }: PageData & PackedLists,
  { script, style }: { script: string; style: string },
): string {
  const hash = createHash("sha256").update(script).digest("base64");
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
<link rel="icon" href="data:,">
<title>Codex session</title>
<style>${style}</style>
<body>
<noscript>This page needs JavaScript. It uses no network.</noscript>
${Object.entries({ data, turns, requests, spans, items }).map(block).join("\n")}
<script>${script}</script>
</html>
`;
}
