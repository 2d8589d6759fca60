/** What the page's script is given. Everything is counted and worded already; the script only draws. */

export interface PageTable {
  columns: { title: string; numeric: boolean }[];
  rows: PageRow[];
}

export interface PageRow {
  cells: string[];
  look?: "total" | "nested" | "alert";
  /** What the row opens into. */
  detail?: PageTable;
}

export interface PageChart {
  name: string;
  window: number | null;
  /** One entry for each request. */
  turns: number[];
  times: number[];
  series: { category: string; name: string; tokens: number[] }[];
  marks: { request: number; kind: "compaction" | "notice" }[];
}

export interface PageSpan {
  label: string;
  kind: string;
  depth: number;
  /** Shares of the turn's time, from 0 to 1. */
  from: number;
  to: number;
  notices: number[];
  time: string;
  tokens: string;
  failed: boolean;
}

export interface PageData {
  title: string;
  subtitle: string;
  facts: { label: string; value: string }[];
  charts: PageChart[];
  turns: PageTable;
  turnNotes: string[];
  waterfalls: { name: string; spans: PageSpan[] }[];
  /** The one to show first. */
  costliestWaterfall: number;
  accounts: { title: string; table: PageTable }[];
  accountNotes: string[];
  items: PageTable;
}
