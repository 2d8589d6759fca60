// The lists that say what the input was made of.
import { namedTokens } from "../../analysis/context/context.ts";
import type { Member } from "../../analysis/context/overview.ts";
import { setupName } from "../../analysis/context/setup.ts";
import { ranked, type Share } from "../../analysis/context/shares.ts";
import { agentLabel, isChild } from "../../model/family.ts";
import { toolLabel } from "../../model/tool-call.ts";
import { sum } from "../../model/usage.ts";
import { largest, maxBy } from "../../support/collections.ts";
import { lastPartOf, shortId } from "../../support/words.ts";
import { barColumn, costCell, requestsColumn, tokensCell } from "../kit/columns.ts";
import { percent } from "../kit/formats.ts";
import { shortFolder, turnLabel } from "../kit/heading.ts";
import type { Column } from "../kit/table.ts";
import { oneLine, widthOf } from "../kit/text.ts";
import { CATEGORY_NAMES, itemLabel } from "./categories.ts";
import { type ContextView, carriedColumns, list, numberColumn, sourceColumn, threadColumn } from "./columns.ts";

const carriedOf = (share: Share): number => share.carriedTokens;

const shareColumns = (view: ContextView, itemsTitle = "Items"): Column<Share>[] => [
  numberColumn(itemsTitle, (share) => share.items),
  numberColumn("Size", (share) => share.tokens),
  ...carriedColumns(view, carriedOf),
];

/** The sessions, or in one session its threads. */
export function memberList(view: ContextView): string[] {
  const { overview } = view;
  if (overview.threadCount < 2) return [];
  const bySession = overview.familyCount > 1;
  const title = ({ identity, prompt }: Member) =>
    isChild(identity) ? agentLabel(identity) : oneLine(prompt?.text ?? "");
  const columns: Column<Member>[] = [
    { title: bySession ? "Session" : "Thread", cell: ({ identity }) => shortId(identity.id) },
    {
      title: "Project",
      rank: 1,
      cell: ({ identity: { cwd } }) => (bySession && cwd && lastPartOf(cwd).slice(0, 20)) || "",
    },
    { title: bySession ? "First prompt" : "", least: 14, cell: title },
    requestsColumn,
    { title: "Input", align: "right", cell: ({ totals }) => tokensCell(totals, (usage) => usage.input) },
    {
      title: "Share",
      align: "right",
      cell: ({ totals }) => (totals.recordedRequests ? percent(totals.usage.input, overview.totals.usage.input) : ""),
    },
    { title: "Cost", align: "right", cell: ({ cost }) => costCell(cost) },
  ];
  return list(view, columns, (bySession ? overview.families : overview.threads).ranked());
}

/** A category with less of the input than this shares a row with the like, unless all lists are shown. */
const SMALL_SHARE = 0.02;

export function categoryList(view: ContextView): string[] {
  const all = view.overview.categories.ranked().map((share) => ({ ...share, name: CATEGORY_NAMES[share.category] }));
  const together = (name: string, shares: readonly Share[]) => ({
    name,
    items: sum(shares, (share) => share.items),
    tokens: sum(shares, (share) => share.tokens),
    carriedTokens: sum(shares, carriedOf),
  });
  const total = together("Total", all);
  const small = view.verbose ? [] : all.filter((share) => share.carriedTokens < SMALL_SHARE * total.carriedTokens);
  const rows = small.length > 1 ? [...all.slice(0, -small.length), together(`${small.length} others`, small)] : all;
  const most = largest(rows, carriedOf);
  const bar = barColumn<Share>((row) => (row === total ? 0 : row.carriedTokens / most), 10);
  return view.draw<typeof total>(
    [{ title: "Category", cell: ({ name }) => name }, ...shareColumns(view), bar],
    rows,
    total,
  );
}

/** Skills and MCP servers are listed however small they are, since the question is whether to keep them. */
export function setupList(view: ContextView, namesServers = true): string[] {
  let servers = 0;
  const all = view.overview.setup
    .ranked()
    .map((share) => (namesServers || share.server === null ? share : { ...share, server: String(++servers) }));
  const { rows } = ranked(all, view.limit, carriedOf);
  const optional = all.filter((share) => !rows.includes(share) && (share.server !== null || share.part === "skills"));
  const shown = [...rows, ...optional.slice(0, view.limit)];
  const others = all.filter((share) => !shown.includes(share));
  return list<(typeof all)[number]>(
    view,
    [{ title: "Instructions, skills and MCP servers", least: 20, cell: setupName }, ...shareColumns(view)],
    { rows: shown, rest: { rows: others.length, tokens: sum(others, carriedOf) } },
  );
}

/** For posting. Programs, and tools that are not Codex's own, say what the user works with, so none is named. */
export function toolList(view: ContextView, codexTools: ReadonlySet<string>): string[] {
  let others = 0;
  const rows = view.overview.tools
    .ranked()
    .map((share) => (codexTools.has(share.tool) ? share : { ...share, tool: `other tool ${++others}` }));
  return list<(typeof rows)[number]>(
    view,
    [{ title: "Tool outputs", cell: ({ tool }) => tool }, ...shareColumns(view)],
    ranked(rows, view.limit, carriedOf),
  );
}

export function commandList(view: ContextView): string[] {
  const rows = view.overview.commands.ranked();
  return list<(typeof rows)[number]>(
    view,
    [
      { title: "Tool outputs", least: 20, cell: ({ tool, command }) => (command ? `${tool} ${command}` : tool) },
      ...shareColumns(view),
    ],
    ranked(rows, view.limit, carriedOf),
  );
}

/** The room that the figures beside a file's path take. */
const FIGURES_WIDTH = 42;

/** The end of a path says the most, so it is the start that is cut. */
function pathEnd(path: string, width: number): string {
  const parts = shortFolder(path).split(/(?=[\\/])/);
  const fits = parts.findIndex((_, first) => widthOf(parts.slice(first).join("")) < width);
  return fits === 0 ? parts.join("") : `…${parts.slice(fits).join("")}`;
}

export function fileList(view: ContextView): string[] {
  const rows = view.overview.files.ranked();
  return list<(typeof rows)[number]>(
    view,
    [
      { title: "Files read", least: 20, cell: ({ file }) => pathEnd(file, view.screen.width - FIGURES_WIDTH) },
      ...shareColumns(view, "Reads"),
    ],
    ranked(rows, view.limit, carriedOf),
  );
}

export function itemList(view: ContextView): string[] {
  const rows = view.overview.items.ranked();
  type Row = (typeof rows.rows)[number];
  return list<Row>(
    view,
    [
      {
        title: "Costliest items",
        least: 20,
        cell: ({ item }) => itemLabel({ ...item, label: item.label?.text ?? null }, true),
      },
      threadColumn(view),
      sourceColumn(({ item }) => item.source?.line),
      numberColumn("Size", ({ item }) => item.tokens, 1),
      numberColumn("Req", ({ item }) => item.requests, 2),
      ...carriedColumns<Row>(view, ({ item }) => item.carriedTokens),
    ],
    rows,
  );
}

export function turnList(view: ContextView): string[] {
  const rows = view.overview.turns.ranked();
  type Row = (typeof rows.rows)[number];
  const inputOf = ({ tokens }: Row) => sum(tokens, Number);
  function mostly(row: Row): string {
    const most = maxBy(namedTokens(row.tokens), (part) => part.tokens);
    return most ? `${percent(most.tokens, inputOf(row))} ${CATEGORY_NAMES[most.category]}` : "";
  }
  if (rows.rows.length + rows.rest.rows < 2) return [];
  return list<Row>(
    view,
    [
      threadColumn(view),
      numberColumn("Turn", ({ turn }) => turn.index),
      {
        title: "Costliest turns",
        least: 15,
        cell: ({ turn, prompt }) => turnLabel({ ...turn, prompt: prompt?.text ?? null }),
      },
      ...carriedColumns(view, inputOf),
      { title: "Cost", align: "right", cell: ({ cost }) => costCell(cost) },
      { title: "Mostly", rank: 1, cell: mostly },
    ],
    rows,
  );
}

export function pollingList(view: ContextView): string[] {
  const rows = view.overview.polling.ranked();
  type Row = (typeof rows.rows)[number];
  return list<Row>(
    view,
    [
      { title: "Polling runs", least: 20, cell: ({ call }) => (call ? toolLabel(call) : "") },
      threadColumn(view),
      numberColumn("Turn", ({ turn }) => turn.index),
      sourceColumn(({ source }) => source.line),
      numberColumn("Req", (run) => run.requests),
      ...carriedColumns<Row>(view, (run) => run.inputTokens),
    ],
    rows,
  );
}
