import { createHash } from "node:crypto";
import type { ContextAnalysis } from "../../analysis/context/context.ts";
import { costOf } from "../../analysis/cost/cost.ts";
import type { Explanation } from "../../analysis/explain/explain.ts";
import { contextLeft } from "../../model/context-window.ts";
import { agentLabel, familiesOf } from "../../model/family.ts";
import { CATEGORIES } from "../../model/history.ts";
import type { Request } from "../../model/request.ts";
import type { Session } from "../../model/session.ts";
import type { Thread } from "../../model/thread.ts";
import { modelsOf, requestsOf, totalsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import { sum } from "../../model/usage.ts";
import { maxBy } from "../../support/collections.ts";
import { grouped, shortId } from "../../support/words.ts";
import { CATEGORY_NAMES, costliest, itemLabel } from "../context/categories.ts";
import { accountLines, agrees, unrecordedSentences, WAYS } from "../explain/words.ts";
import { type Counted, costCell, costNote, requestsColumn, usageColumns } from "../kit/columns.ts";
import { fold, othersNote } from "../kit/diagnostics.ts";
import type { ReportOptions } from "../kit/document.ts";
import { turnLabel } from "../kit/heading.ts";
import { noticeSummary } from "../kit/notices.ts";
import { duration, lineList, percent, truncate } from "../kit/text.ts";
import { MARKS, reportRows } from "../report/rows.ts";
import { timed } from "../report/turn.ts";
import { spanLabel, type Timeline } from "../trace/timeline.ts";
import type { PageChart, PageData, PageRow, PageSpan, PageTable } from "./data.ts";

export interface PageSources {
  session: Session;
  analyses: ContextAnalysis[];
  explanation: Explanation;
  timelines: Timeline[];
}

const ITEMS_SHOWN = 25;
const LABEL_WIDTH = 120;
const SHORT_MARKS: Record<string, string> = { N: "notice", V: "realtime", "?": "unrecorded" };
const ACCOUNTS_SHOWN = ["final-total", "sum-of-last", "tokens-used", "tree-total", "app-server-sum"];

const threadName = (thread: Thread): string =>
  `${shortId(thread.id)}${thread.relation === "root" ? "" : ` (${agentLabel(thread)})`}`;

/** `text` lists the columns that hold words. Those that are empty in every row are left out. */
function tableOf(titles: string[], text: number[], rows: PageRow[]): PageTable {
  const filled = titles.map((_, index) => rows.some((row) => row.cells[index]));
  const used = (_: unknown, index: number) => filled[index];
  return {
    columns: titles.map((title, index) => ({ title, numeric: !text.includes(index) })).filter(used),
    rows: rows.map((row) => ({ ...row, cells: row.cells.filter(used) })),
  };
}

function chartOf({ thread, samples }: ContextAnalysis): PageChart {
  const position = new Map(samples.map(({ request }, index) => [request, index]));
  const marks: PageChart["marks"] = [];
  let next = 0;
  for (const turn of thread.turns) {
    for (const request of turn.requests) {
      const own = position.get(request);
      if (turn.notices.some((notice) => notice.request === request))
        marks.push({ request: own ?? next, kind: "notice" });
      next = own === undefined ? next : own + 1;
      if (turn.compactions.some((one) => one.request === request && one.install))
        marks.push({ request: next, kind: "compaction" });
    }
  }
  const series = CATEGORIES.map((category, index) => ({
    category,
    name: CATEGORY_NAMES[category],
    tokens: samples.map(({ tokens }) => tokens[index] ?? 0),
  }));
  return {
    name: threadName(thread),
    window: thread.counter?.window ?? null,
    turns: samples.map(({ turn }) => turn.index),
    times: samples.map(({ request }) => request.endedAt ?? 0),
    series: series.filter(({ tokens }) => tokens.some(Boolean)),
    marks,
  };
}

function turnsTable(session: Session, { content, price }: ReportOptions): PageTable {
  const counted = (requests: Request[]): Counted => ({
    totals: totalsOf(requests),
    cost: price && costOf(requests, price),
  });
  const all = counted(requestsOf(session.threads.flatMap((thread) => thread.turns)));
  const usage = usageColumns(all.totals);
  const cells = (requests: Request[]) => {
    const row = counted(requests);
    return usage.map((column) => column.cell(row, 0));
  };
  const titles = usage.map(({ title }) => title);
  const requestRows = (requests: Request[]) =>
    requests.map((request, index): PageRow => {
      const tools = request.toolCalls.map((call) => call.name + (call.error ? ` (${call.error})` : "")).join(", ");
      return {
        cells: [
          String(index + 1),
          request.phase,
          String(request.source.line),
          ...cells([request]),
          timed(request),
          truncate(tools, LABEL_WIDTH),
        ],
      };
    });
  const labelOf = (turn: Turn) =>
    content ? truncate(turnLabel(turn), LABEL_WIDTH) : turn.kind === "prompt" ? "" : `(${turn.kind})`;
  const families = familiesOf(session.threads);
  const rows = families.flatMap((family) =>
    reportRows(family, labelOf).map(({ turn, label, marks, requests, durationMs }): PageRow => {
      const left = contextLeft(turn?.context ?? null);
      const name = turn ? `${families.length > 1 ? `${shortId(family[0].id)} ` : ""}Turn ${turn.index}` : label;
      const notes = Object.entries(MARKS)
        .filter(([mark]) => marks.includes(mark))
        .map(([mark, meaning]) => SHORT_MARKS[mark] ?? meaning);
      return {
        cells: [
          turn && label ? `${name}: ${label}` : name,
          requestsColumn.cell(counted(requests), 0),
          ...cells(requests),
          left === null ? "" : `${left}%`,
          duration(durationMs),
          notes.join(", "),
        ],
        look: turn ? undefined : "nested",
        detail:
          requests.length > 0
            ? tableOf(
                ["Request", "Phase", "Line", ...titles, "Time", "Tools"],
                [1, titles.length + 4],
                requestRows(requests),
              )
            : undefined,
      };
    }),
  );
  const total: PageRow = {
    cells: ["Total", requestsColumn.cell(all, 0), ...usage.map((column) => column.cell(all, 0)), "", "", ""],
    look: "total",
  };
  return tableOf(["Turn", "Req", ...titles, "Left", "Time", "Notes"], [0, titles.length + 4], [...rows, total]);
}

function waterfallSpans({ rows, startMs, endMs, turn }: Timeline): PageSpan[] {
  const share = (time: number) =>
    Number(Math.min(1, Math.max(0, (time - startMs) / (endMs - startMs || 1))).toFixed(4));
  return rows.map(({ span, depth, kind, tokens, inferred }) => ({
    label: depth === 0 ? `turn ${turn.index}` : spanLabel(span) + (span.error ? ` (${span.error})` : ""),
    kind,
    depth,
    from: share(span.startMs),
    to: share(span.endMs),
    notices: span.events.filter(({ name }) => name === "SafetyBuffering").map(({ timeMs }) => share(timeMs)),
    time: (inferred ? "~" : "") + duration(span.endMs - span.startMs),
    tokens: tokens === null ? "" : grouped(tokens),
    failed: span.error !== null,
  }));
}

function reconciliation({ threads, findings }: Explanation): Pick<PageData, "accounts" | "accountNotes"> {
  const named = (thread: Thread, text: string) => (threads.length > 1 ? `${threadName(thread)}: ${text}` : text);
  const shown = threads.flatMap((one) =>
    one.figures.filter(({ name }) => ACCOUNTS_SHOWN.includes(name)).map((figure) => ({ ...one, figure })),
  );
  const accounts = shown
    .filter(({ figure }) => !agrees(figure))
    .map(({ thread, totals, figure }) => {
      const steps = accountLines(figure, totals.usage.total).map(
        ({ amount, code, text, sources }): PageRow => ({
          cells: [amount, text, sources.length > 0 ? lineList(sources, 3) : ""],
          look: code === "unexplained" ? "alert" : undefined,
        }),
      );
      const result: PageRow = { cells: [grouped(figure.value), figure.name, ""], look: "total" };
      return {
        title: named(thread, `${figure.name}, ${WAYS[figure.name]}`),
        table: tableOf(["Tokens", "Step", "Where"], [1, 2], [...steps, result]),
      };
    });
  const accountNotes = [
    ...shown
      .filter(({ figure }) => agrees(figure))
      .map(({ thread, figure }) => named(thread, `${figure.name} equals the recorded usage.`)),
    ...threads.flatMap(({ thread, unrecorded }) =>
      unrecordedSentences(unrecorded, 3).map((text) => named(thread, `Unrecorded: ${text}.`)),
    ),
    ...fold(findings, false).map(
      (folded) =>
        `${folded.first.code}, line ${folded.first.source.line}: ${folded.first.message}${folded.others.length > 0 ? ` (${othersNote(folded)})` : ""}.`,
    ),
  ];
  return { accounts, accountNotes };
}

function itemsTable(analyses: readonly ContextAnalysis[], content: boolean): PageTable {
  const input = sum(analyses, ({ totals }) => totals.usage.input);
  const top = analyses.flatMap(({ thread, items }) => costliest(items, ITEMS_SHOWN).map((item) => ({ thread, item })));
  const rows = top
    .sort((a, b) => b.item.carriedTokens - a.item.carriedTokens)
    .slice(0, ITEMS_SHOWN)
    .map(({ thread, item }) => ({
      cells: [
        itemLabel(item, content),
        analyses.length > 1 ? shortId(thread.id) : "",
        String(item.source?.line ?? ""),
        ...[item.tokens, item.requests, item.carriedTokens].map(grouped),
        percent(item.carriedTokens, input),
      ],
    }));
  return tableOf(["Item", "Thread", "Line", "Size", "Requests", "Carried", "Share"], [0, 1], rows);
}

export function pageData({ session, analyses, explanation, timelines }: PageSources, options: ReportOptions): PageData {
  const [first] = session.threads;
  const turns = session.threads.flatMap((thread) => thread.turns);
  const requests = requestsOf(turns);
  const { usage, recordedRequests, unrecordedRequests } = totalsOf(requests);
  const cost = options.price && costOf(requests, options.price);
  const started = first?.createdAt
    ? `${new Date(first.createdAt).toISOString().slice(0, 16).replace("T", " ")} UTC`
    : "";
  const busiest = maxBy(timelines, ({ turn }) => totalsOf(turn.requests).usage.total);
  const facts = [
    { label: "Total tokens", value: recordedRequests > 0 ? grouped(usage.total) : "not recorded" },
    { label: "Input cached", value: percent(usage.cachedInput, usage.input) },
    { label: "Output", value: recordedRequests > 0 ? grouped(usage.output) : "" },
    {
      label: "Requests",
      value: grouped(recordedRequests) + (unrecordedRequests > 0 ? ` + ${grouped(unrecordedRequests)} unrecorded` : ""),
    },
    { label: "API-price equivalent", value: costCell(cost) },
  ];
  return {
    title: `Codex session ${first ? threadName(first) : ""}`,
    subtitle: [modelsOf(requests).join(", "), first?.codexVersion && `Codex ${first.codexVersion}`, started]
      .filter(Boolean)
      .join(" · "),
    facts: facts.filter(({ value }) => value),
    charts: analyses.filter(({ samples }) => samples.length > 0).map(chartOf),
    turns: turnsTable(session, options),
    turnNotes: [
      noticeSummary(turns),
      ...(cost ? [costNote(cost)] : []),
      ...(options.content ? [] : ["Prompts and labels appear only with --content."]),
    ],
    waterfalls: timelines.map((timeline) => ({
      name: `${threadName(timeline.thread)}, turn ${timeline.turn.index}`,
      spans: waterfallSpans(timeline),
    })),
    costliestWaterfall: busiest ? timelines.indexOf(busiest) : 0,
    ...reconciliation(explanation),
    items: itemsTable(analyses, options.content),
  };
}

/** The data stands in a block that is never run, and the policy lets only our own script run and nothing be fetched. */
export function pageHtml(data: PageData, { script, style }: { script: string; style: string }): string {
  const hash = createHash("sha256").update(script).digest("base64");
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
<link rel="icon" href="data:,">
<title>Codex session</title>
<style>${style}</style>
<noscript>This page needs JavaScript. It uses no network.</noscript>
<main></main>
<script type="application/json" id="data">${JSON.stringify(data).replaceAll("<", "\\u003c")}</script>
<script>${script}</script>
</html>`;
}
