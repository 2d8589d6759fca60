import { largest } from "../../support/collections.ts";
import { grouped } from "../../support/words.ts";
import { type Child, element, portion } from "../dom.ts";

export interface PageColumn<Row> {
  title: string;
  /** In characters. A column that grows takes at least this much. */
  width: number;
  /** Its share of the room that is left over. */
  grow?: number;
  /** Where not all columns fit, the highest rank goes first. A column without one always stays. */
  rank?: number;
  isNumber?: boolean;
  /** If the column does not fit, its text stands below the first cell, after these words. */
  below?: string;
  /** What the column is sorted by. */
  value(row: Row): number | string | null;
  /** What its cell reads, which is what the filter searches. */
  text(row: Row): string;
  cell(row: Row): Child;
}

/** Makes a column for some rows, or none if they have nothing to show in it. */
export type ColumnFor<Row> = (rows: readonly Row[]) => PageColumn<Row> | null;

type Placing = Pick<PageColumn<unknown>, "rank" | "below">;

/** A text that can grow begins with this many characters, and any other is cut at the second figure. */
const LEAST_CUT_TEXT = 16;
const WIDEST_TEXT = 28;

/** Room for the arrow that marks the sorted column. */
const ARROW = 1.5;

export function text<Row>(
  title: string,
  value: (row: Row) => string,
  { rank, below, grow, cell = value }: Placing & { grow?: number; cell?: (row: Row) => Child } = {},
): ColumnFor<Row> {
  return (rows) => {
    const longest = largest(rows, (row) => value(row).length);
    const least = grow && longest > LEAST_CUT_TEXT ? LEAST_CUT_TEXT : Math.min(longest, WIDEST_TEXT);
    const width = Math.max(title.length + ARROW, least);
    return longest === 0
      ? null
      : { title, width, grow: longest > width ? grow : undefined, rank, below, value, text: value, cell };
  };
}

interface AmountOptions<Row> extends Placing {
  format?: (amount: number) => string;
  /** In place of `format`, where a cell says more than its amount. */
  text?: (row: Row) => string;
  /** The colour of a bar below the figure. */
  bar?: string;
  /** The amount of a full bar, if not the largest in the column. */
  full?: number;
  /** What stands for a figure that is null. */
  unknown?: string;
}

/** A bar takes a little of the room that is left over, and text takes most. */
const BAR_GROWTH = 0.08;

export function amount<Row>(
  title: string,
  value: (row: Row) => number | null,
  { rank, below, format = grouped, bar, full, unknown = "?", text }: AmountOptions<Row> = {},
): ColumnFor<Row> {
  return (rows) => {
    const most = largest(rows, (row) => value(row) ?? 0);
    if (most === 0 && rank !== undefined) return null;
    const figure = (row: Row): string => {
      const known = value(row);
      return text ? text(row) : known === null ? unknown : format(known);
    };
    const withBar = (row: Row) =>
      element(
        "div",
        { class: "gauge", style: `--colour:var(--${bar});--share:${portion(value(row) ?? 0, full ?? most)}` },
        [figure(row)],
      );
    const longest = text ? largest(rows, (row) => text(row).length) : Math.max(format(most).length, unknown.length);
    const column = { title, width: Math.max(title.length + ARROW, longest + 1), rank, below, value, text: figure };
    return { ...column, isNumber: true, ...(bar ? { grow: BAR_GROWTH, cell: withBar } : { cell: figure }) };
  };
}

/** The room on both sides of a cell's content, in characters. */
const PADDING = 2;

const LEAST_GROWTH = 0.4;

/** How a table's columns stand in some room. */
export interface TableLayout<Row> {
  /** Those that fit, each with its width in characters. */
  fitted: { column: PageColumn<Row>; width: number }[];
  /** What stands below a row's first cell. Null if nothing does in any row. */
  below: ((row: Row) => string) | null;
  room: number;
}

/** `room` is in characters. */
export function tableLayout<Row>(all: readonly PageColumn<Row>[], room: number): TableLayout<Row> {
  const needed = (columns: readonly PageColumn<Row>[]) => columns.reduce((sum, { width }) => sum + width + PADDING, 0);
  let kept = all;
  for (const column of all.filter(({ rank }) => rank !== undefined).sort((a, b) => (b.rank ?? 0) - (a.rank ?? 0)))
    if (needed(kept) > room) kept = kept.filter((other) => other !== column);
  const spare = room - needed(kept);
  // Where only bars grow, the browser spreads most of the spare room over all columns.
  const growth = Math.max(
    LEAST_GROWTH,
    kept.reduce((sum, { grow = 0 }) => sum + grow, 0),
  );
  const fitted = kept.map((column) => ({
    column,
    width: column.width + PADDING + (spare * (column.grow ?? 0)) / growth,
  }));
  const moved = all.filter((column) => column.below !== undefined && !kept.includes(column));
  const below = (row: Row) =>
    moved.flatMap((column) => (column.text(row) ? column.below + column.text(row) : [])).join(" · ");
  return { fitted, below: moved.length > 0 ? below : null, room };
}
