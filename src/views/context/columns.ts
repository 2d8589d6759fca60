// What the lists of `inspect context` have in common.
import type { ContextOverview } from "../../analysis/context/overview.ts";
import type { Ranked } from "../../analysis/context/shares.ts";
import type { Pricer } from "../../analysis/cost/cost.ts";
import { grouped, shortId } from "../../support/words.ts";
import { percent } from "../kit/formats.ts";
import type { Column } from "../kit/table.ts";
import { paint, type Screen } from "../kit/text.ts";

export interface ContextView {
  screen: Screen;
  overview: ContextOverview;
  price: Pricer | null;
  /** The most rows in any one list. */
  limit: number;
  /** Whether all lists are shown, each with what it leaves out. */
  verbose: boolean;
  /** Lays a table out, for the terminal or in Markdown. */
  draw<Row>(columns: Column<Row>[], rows: readonly Row[], total?: Row): string[];
}

export function numberColumn<Row>(title: string, amountOf: (row: Row) => number, rank?: number): Column<Row> {
  return { title, align: "right", rank, cell: (row) => grouped(amountOf(row)) };
}

export function sourceColumn<Row>(lineOf: (row: Row) => number | undefined): Column<Row> {
  return { title: "Line", align: "right", cell: (row) => String(lineOf(row) ?? "") };
}

/** Empty, and so left out, where there is only one thread. */
export function threadColumn({ overview }: ContextView): Column<{ threadId: string }> {
  return { title: "Thread", cell: ({ threadId }) => (overview.threadCount > 1 ? shortId(threadId) : "") };
}

/** Some input tokens, and their share of all the input. */
export function carriedColumns<Row>(
  { overview }: ContextView,
  carriedOf: (row: Row) => number,
  title = "Carried",
): Column<Row>[] {
  return [
    numberColumn(title, carriedOf),
    { title: "Share", align: "right", cell: (row) => percent(carriedOf(row), overview.totals.usage.input) },
  ];
}

/** A list that was cut to the limit says what it left out. */
export function list<Row>(
  { screen, draw, verbose }: ContextView,
  columns: Column<Row>[],
  { rows, rest }: Ranked<Row>,
): string[] {
  if (rows.length === 0) return [];
  const note = `and ${grouped(rest.rows)} more, with ${grouped(rest.tokens)} tokens`;
  return [...draw(columns, rows), ...(verbose && rest.rows > 0 ? [paint(screen, "dim", note)] : [])];
}
