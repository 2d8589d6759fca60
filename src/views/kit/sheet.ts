import { type Cost, wholeCost } from "../../analysis/cost/cost.ts";
import type { Totals } from "../../model/totals.ts";
import type { Usage } from "../../model/usage.ts";
import { isUnknown, requestCount } from "./requests.ts";

/** A number that the files do not hold. It is an empty cell in CSV. */
export const UNKNOWN = Symbol("unknown");

export type Cell = string | number | boolean | null | typeof UNKNOWN;

/** Flat rows for CSV: plain values, and no total or nested row. */
export interface Sheet {
  columns: string[];
  rows: Iterable<Cell[]>;
}

/** The columns of a sheet by their titles, each with how to find its cell. */
export type Fields<Row> = Record<string, (row: Row) => Cell>;

export function sheet<Row>(rows: readonly Row[], fields: Fields<Row>): Sheet {
  const cells = Object.values(fields);
  return { columns: Object.keys(fields), rows: rows.map((row) => cells.map((cell) => cell(row))) };
}

export function tokenFields<Row extends { totals: Totals }>(): Fields<Row> {
  const field = (name: keyof Usage) => (row: Row) => (isUnknown(row.totals) ? UNKNOWN : row.totals.usage[name]);
  return {
    input: field("input"),
    cached_input: field("cachedInput"),
    cache_write_input: field("cacheWriteInput"),
    output: field("output"),
    reasoning_output: field("reasoningOutput"),
    total: field("total"),
  };
}

export function usageFields<Row extends { totals: Totals }>(): Fields<Row> {
  return {
    requests: ({ totals }) => requestCount(totals),
    unrecorded_requests: ({ totals }) => totals.unrecordedRequests,
    ...tokenFields(),
  };
}

/** `cost_usd` is unknown unless every token has a price. `priced_usd` is the cost of those that have one. */
export function costFields<Row extends { cost: Cost | null }>(wanted: boolean): Fields<Row> {
  if (!wanted) return {};
  const priced = ({ cost }: Row) => (cost?.pricedTokens ? Number(cost.usd.toFixed(6)) : null);
  return {
    cost_usd: (row) => (row.cost && wholeCost(row.cost) === null ? UNKNOWN : priced(row)),
    unpriced_tokens: ({ cost }) => cost?.unpricedTokens ?? 0,
    priced_usd: priced,
  };
}
