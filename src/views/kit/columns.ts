import type { Cost } from "../../analysis/cost/cost.ts";
import type { Totals } from "../../model/totals.ts";
import type { Usage } from "../../model/usage.ts";
import { grouped, listed, plural } from "../../support/words.ts";
import { requestCount } from "./requests.ts";
import type { Column } from "./table.ts";
import { bar, dollars, percent } from "./text.ts";

export interface Counted {
  totals: Totals;
  cost: Cost | null;
}

/** Requests without usage are unknown, not zero. */
export function tokensCell(
  { usage, recordedRequests, unrecordedRequests }: Totals,
  amountOf: (usage: Usage) => number,
): string {
  return recordedRequests === 0 && unrecordedRequests > 0 ? "?" : grouped(amountOf(usage));
}

export function costCell(cost: Cost | null): string {
  if (!cost || cost.pricedTokens + cost.unpricedTokens === 0) return "";
  return cost.pricedTokens === 0 ? "unpriced" : dollars(cost.usd) + (cost.unpricedTokens > 0 ? "+" : "");
}

export const requestsColumn: Column<Counted> = {
  title: "Req",
  align: "right",
  cell: ({ totals }) => grouped(requestCount(totals)),
};

/** The columns that every table of usage has. Reasoning and cache writes appear where there are any and there is room. */
export function usageColumns({ usage }: Totals): Column<Counted>[] {
  const tokens = (title: string, amountOf: (usage: Usage) => number, rank?: number): Column<Counted> => ({
    title,
    align: "right",
    rank,
    cell: ({ totals }) => (rank && amountOf(usage) === 0 ? "" : tokensCell(totals, amountOf)),
  });
  return [
    tokens("Input", (one) => one.input),
    {
      title: "Cached",
      align: "right",
      rank: 1,
      cell: ({ totals }) => percent(totals.usage.cachedInput, totals.usage.input),
    },
    tokens("Cache write", (one) => one.cacheWriteInput, 9),
    tokens("Output", (one) => one.output),
    tokens("Reasoning", (one) => one.reasoningOutput, 8),
    tokens("Total", (one) => one.total),
    { title: "Cost", align: "right", cell: ({ cost }) => costCell(cost) },
  ];
}

export function barColumn<Row>(shareOf: (row: Row) => number, width: number): Column<Row> {
  return { title: "", most: width, rank: 4, style: "cyan", cell: (row) => bar(shareOf(row), width) };
}

export function costNote(cost: Cost): string {
  const unpriced = `${plural(cost.unpricedTokens, "token is", "tokens are")} unpriced (${listed(cost.unpricedModels)}); --prices FILE gives a model a price.`;
  const tiered = `${plural(cost.tieredRequests, "priority or flex request is", "priority or flex requests are")} priced at standard rates.`;
  const notes = [cost.unpricedTokens > 0 && unpriced, cost.tieredRequests > 0 && tiered];
  return ["Cost is an API-price equivalent, not a subscription's bill.", ...notes.filter(Boolean)].join(" ");
}
