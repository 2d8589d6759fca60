import type { Cost } from "../../analysis/cost/cost.ts";
import type { Totals } from "../../model/totals.ts";
import { requestCount } from "./requests.ts";

type Cell = string | number | boolean | null;

/** Flat rows for CSV and Markdown: plain values, and no total or nested row. */
export interface Sheet {
  columns: string[];
  rows: Cell[][];
}

export type Fields<Row> = Record<string, (row: Row) => Cell>;

export function sheet<Row>(rows: readonly Row[], fields: Fields<Row>): Sheet {
  return { columns: Object.keys(fields), rows: rows.map((row) => Object.values(fields).map((field) => field(row))) };
}

export function usageFields<Row extends { totals: Totals }>(): Fields<Row> {
  return {
    requests: ({ totals }) => requestCount(totals),
    unrecorded_requests: ({ totals }) => totals.unrecordedRequests,
    input: ({ totals }) => totals.usage.input,
    cached_input: ({ totals }) => totals.usage.cachedInput,
    cache_write_input: ({ totals }) => totals.usage.cacheWriteInput,
    output: ({ totals }) => totals.usage.output,
    reasoning_output: ({ totals }) => totals.usage.reasoningOutput,
    total: ({ totals }) => totals.usage.total,
  };
}

export function costFields<Row extends { cost: Cost | null }>(wanted: boolean): Fields<Row> {
  const usd = ({ cost }: Row) => (cost?.pricedTokens ? Number(cost.usd.toFixed(6)) : null);
  return wanted ? { cost_usd: usd, unpriced_tokens: ({ cost }) => cost?.unpricedTokens ?? 0 } : {};
}
