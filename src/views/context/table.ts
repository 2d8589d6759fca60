import { type CacheMiss, isRebuild } from "../../analysis/context/cache/misses.ts";
import { type ContextAnalysis, carriedByTurn } from "../../analysis/context/context.ts";
import { costOf, type Pricer } from "../../analysis/cost/cost.ts";
import { CATEGORIES } from "../../model/history.ts";
import { toolLabel } from "../../model/tool-call.ts";
import { requestsOf } from "../../model/totals.ts";
import { sum, uncachedInput } from "../../model/usage.ts";
import { groupBy, largest, maxBy } from "../../support/collections.ts";
import { grouped, plural } from "../../support/words.ts";
import { barColumn, costCell, costNote } from "../kit/columns.ts";
import { threadHeading, turnLabel } from "../kit/heading.ts";
import { type Column, table } from "../kit/table.ts";
import { duration, paint, paragraphs, percent, type Screen, wrap } from "../kit/text.ts";
import { CATEGORY_NAMES, costliest, itemLabel } from "./categories.ts";

export interface ContextView {
  screen: Screen;
  price: Pricer | null;
  /** The most rows in any one list. */
  limit: number;
}

const number = <Row>(title: string, amountOf: (row: Row) => number | null | undefined): Column<Row> => ({
  title,
  align: "right",
  cell: (row) => (amountOf(row) == null ? "" : grouped(amountOf(row) ?? 0)),
});

const lineColumn = <Row>(lineOf: (row: Row) => number | undefined): Column<Row> => ({
  title: "Line",
  align: "right",
  cell: (row) => String(lineOf(row) ?? ""),
});

function carriedColumns<Row>(input: number, carriedOf: (row: Row) => number): Column<Row>[] {
  return [
    number("Carried", carriedOf),
    { title: "Share", align: "right", cell: (row) => percent(carriedOf(row), input) },
  ];
}

/** A list cut to the limit says what it left out. */
function shortened<Row>(
  { screen, limit }: ContextView,
  columns: Column<Row>[],
  rows: readonly Row[],
  tokensOf: (row: Row) => number,
): string[] {
  if (rows.length === 0) return [];
  const rest = rows.slice(limit);
  const note = `and ${grouped(rest.length)} more, with ${grouped(sum(rest, tokensOf))} tokens; --limit N shows more`;
  return [...table(screen, columns, rows.slice(0, limit)), ...(rest.length > 0 ? [paint(screen, "dim", note)] : [])];
}

function categoryTable({ screen }: ContextView, { categories, totals }: ContextAnalysis): string[] {
  type Row = (typeof categories)[number];
  const most = largest(categories, (row) => row.carriedTokens);
  return table<Row>(
    screen,
    [
      { title: "Category", cell: (row) => CATEGORY_NAMES[row.category] },
      number("Items", (row) => row.items),
      number("Size", (row) => row.tokens),
      ...carriedColumns<Row>(totals.usage.input, (row) => row.carriedTokens),
      barColumn((row) => row.carriedTokens / most, 10),
    ],
    categories,
  );
}

function toolTable(view: ContextView, { tools, totals }: ContextAnalysis): string[] {
  type Row = (typeof tools)[number];
  return shortened<Row>(
    view,
    [
      { title: "Tool outputs", least: 20, cell: ({ tool, command }) => (command ? `${tool} ${command}` : tool) },
      number("Items", (row) => row.items),
      number("Size", (row) => row.tokens),
      ...carriedColumns<Row>(totals.usage.input, (row) => row.carriedTokens),
    ],
    tools,
    (row) => row.carriedTokens,
  );
}

function itemTable(view: ContextView, { items, totals }: ContextAnalysis): string[] {
  type Row = (typeof items)[number];
  return shortened<Row>(
    view,
    [
      { title: "Costliest items", least: 20, cell: (item) => itemLabel(item, true) },
      lineColumn((item) => item.source?.line),
      number("Size", (item) => item.tokens),
      number("Req", (item) => item.requests),
      ...carriedColumns<Row>(totals.usage.input, (item) => item.carriedTokens),
    ],
    costliest(items, items.length),
    (item) => item.carriedTokens,
  );
}

function turnTable(view: ContextView, { samples, totals, turns }: ContextAnalysis): string[] {
  const rows = carriedByTurn(samples).map(({ turn, carried }) => ({
    turn,
    input: sum(CATEGORIES, (category) => carried[category] ?? 0),
    most: maxBy(CATEGORIES, (category) => carried[category] ?? 0) ?? "unattributed",
    carried,
  }));
  type Row = (typeof rows)[number];
  const { price } = view;
  return turns.length < 2
    ? []
    : shortened<Row>(
        view,
        [
          number("Turn", ({ turn }) => turn.index),
          { title: "Costliest turns", least: 15, cell: ({ turn }) => turnLabel(turn) },
          ...carriedColumns<Row>(totals.usage.input, (row) => row.input),
          { title: "Cost", align: "right", cell: ({ turn }) => costCell(price && costOf(turn.requests, price)) },
          {
            title: "Mostly",
            rank: 1,
            cell: ({ most, carried, input }) => `${percent(carried[most] ?? 0, input)} ${CATEGORY_NAMES[most]}`,
          },
        ],
        rows.sort((a, b) => b.input - a.input),
        (row) => row.input,
      );
}

function compactionLines({ screen, price, limit }: ContextView, { compactions }: ContextAnalysis): string[] {
  const lines = compactions
    .slice(0, limit)
    .flatMap(({ turn, compaction: { request, install, contextBefore }, nextInput, kept }) => {
      const before = contextBefore === null ? "an unknown context" : grouped(contextBefore);
      const estimate = install?.estimatedTokens == null ? "" : ` (Codex estimated ${grouped(install.estimatedTokens)})`;
      const after = install
        ? `to ${nextInput === null ? "a size not yet measured" : grouped(nextInput)}${estimate}`
        : "but was not installed";
      const keeps =
        kept.length > 0
          ? ` Kept: ${kept.map(({ category, tokens }) => `${CATEGORY_NAMES[category]} ${grouped(tokens)}`).join(", ")}.`
          : "";
      const cost = request.usage
        ? `${grouped(request.usage.total)} tokens${price ? ` (${costCell(costOf([request], price))})` : ""}`
        : "not recorded";
      return wrap(
        screen,
        `Turn ${turn.index}, line ${(install ?? request).source.line}: from ${before} ${after}.${keeps} Its own cost: ${cost}.`,
        "  - ",
      );
    });
  const more =
    compactions.length > limit ? [`  and ${grouped(compactions.length - limit)} more; --limit N shows more`] : [];
  return lines.length > 0 ? [paint(screen, "bold", "Compactions"), ...lines, ...more] : [];
}

function pollingTable(view: ContextView, { polling, totals }: ContextAnalysis): string[] {
  type Row = (typeof polling)[number];
  return shortened<Row>(
    view,
    [
      {
        title: "Polling runs",
        least: 20,
        cell: ({ call }) => (call ? toolLabel(call) : ""),
      },
      number("Turn", ({ turn }) => turn.index),
      lineColumn(({ source }) => source.line),
      number("Req", (run) => run.requests.length),
      ...carriedColumns<Row>(totals.usage.input, (run) => run.inputTokens),
    ],
    polling.toSorted((a, b) => b.inputTokens - a.inputTokens),
    (run) => run.inputTokens,
  );
}

const causeText = ({ cause, pauseMs }: CacheMiss): string =>
  cause === "pause" ? `pause of ${duration(pauseMs)}` : cause.replace("-", " ");

function cacheSection(view: ContextView, { cacheMisses, totals }: ContextAnalysis): string[] {
  const atStake = (misses: readonly CacheMiss[]) => sum(misses, (miss) => miss.uncachedTokens);
  const uncached = uncachedInput(totals.usage);
  const lost = cacheMisses.filter((miss) => !isRebuild(miss));
  const rebuilt = cacheMisses.filter(isRebuild);
  const causes = [...groupBy(lost, (miss) => miss.cause)]
    .map(([cause, misses]) => `${misses.length} ${cause.replace("-", " ")}`)
    .join(", ");
  const sentences = [
    lost.length > 0
      ? `${plural(lost.length, "cache miss holds", "cache misses hold")} ${grouped(atStake(lost))} tokens, ${percent(atStake(lost), uncached)} of all uncached input (likely causes: ${causes}).`
      : "No request lost the cache.",
    rebuilt.length > 0
      ? `${plural(rebuilt.length, "request")} at a compaction or fork had to fill it anew: ${grouped(atStake(rebuilt))} tokens, ${percent(atStake(rebuilt), uncached)}.`
      : "",
  ];
  const rows = shortened<CacheMiss>(
    view,
    [
      { title: "Cache misses", cell: causeText },
      number("Turn", ({ turn }) => turn.index),
      lineColumn(({ request }) => request.source.line),
      number("Input", ({ request }) => request.usage?.input),
      number("Uncached", (miss) => miss.uncachedTokens),
    ],
    cacheMisses.toSorted((a, b) => b.uncachedTokens - a.uncachedTokens),
    (miss) => miss.uncachedTokens,
  );
  return [...rows, ...wrap(view.screen, sentences.join(" ").trim())];
}

function threadReport(view: ContextView, analysis: ContextAnalysis): string[] {
  const { screen, price } = view;
  const { thread, turns, totals } = analysis;
  if (totals.recordedRequests === 0) return paragraphs(threadHeading(screen, thread), ["No usage recorded."]);
  const scope = turns.length < thread.turns.length ? `In turn ${turns[0]?.index}, ` : "";
  const cost = price && costOf(requestsOf(turns), price);
  const summary = `${scope}${plural(totals.recordedRequests, "request")} read ${grouped(totals.usage.input)} input tokens. An item is paid for again in every request that carries it.`;
  const sections = [categoryTable, toolTable, itemTable, turnTable, compactionLines, pollingTable, cacheSection];
  return paragraphs(
    threadHeading(screen, thread),
    wrap(screen, summary),
    ...sections.map((section) => section(view, analysis)),
    cost ? wrap(screen, `Input and output together: ${costCell(cost)}. ${costNote(cost)}`) : [],
  );
}

export const contextReport = (view: ContextView, analyses: readonly ContextAnalysis[]): string[] =>
  paragraphs(...analyses.map((analysis) => threadReport(view, analysis)));
