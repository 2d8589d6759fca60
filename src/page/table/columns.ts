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
  /** What the column is sorted and filtered by. */
  value(row: Row): number | string | null;
  cell(row: Row): Child;
}

/** Makes a column for some rows, or none if they have nothing to show in it. */
export type ColumnFor<Row> = (rows: readonly Row[]) => PageColumn<Row> | null;

interface Options<Row> {
  rank?: number;
  cell?: (row: Row) => Child;
}

/** A text that can grow begins with this many characters, and any other is cut at the second figure. */
const LEAST_CUT_TEXT = 16;
const WIDEST_TEXT = 28;

/** Room for the arrow that marks the sorted column. */
const ARROW = 1.5;

export function text<Row>(
  title: string,
  value: (row: Row) => string,
  { rank, grow, cell = value }: Options<Row> & { grow?: number } = {},
): ColumnFor<Row> {
  return (rows) => {
    const longest = largest(rows, (row) => value(row).length);
    const least = grow && longest > LEAST_CUT_TEXT ? LEAST_CUT_TEXT : Math.min(longest, WIDEST_TEXT);
    const width = Math.max(title.length + ARROW, least);
    return longest === 0 ? null : { title, width, grow: longest > width ? grow : undefined, rank, value, cell };
  };
}

interface AmountOptions<Row> extends Options<Row> {
  format?: (amount: number) => string;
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
  { rank, format = grouped, bar, full, unknown = "?", cell }: AmountOptions<Row> = {},
): ColumnFor<Row> {
  return (rows) => {
    const most = largest(rows, (row) => value(row) ?? 0);
    if (most === 0 && rank !== undefined) return null;
    const figure = (row: Row): Child => {
      const known = value(row);
      return cell ? cell(row) : known === null ? unknown : format(known);
    };
    const withBar = (row: Row) =>
      element(
        "div",
        { class: "gauge", style: `--colour:var(--${bar});--share:${portion(value(row) ?? 0, full ?? most)}` },
        [figure(row)],
      );
    const width = Math.max(title.length + ARROW, format(most).length + 1, unknown.length + 1);
    return bar
      ? { title, width, grow: BAR_GROWTH, rank, isNumber: true, value, cell: withBar }
      : { title, width, rank, isNumber: true, value, cell: figure };
  };
}

/** The room on both sides of a cell's content, in characters. */
const PADDING = 2;

const LEAST_GROWTH = 0.4;

/** The columns that fit into `room` characters, each with its share of the table's width. */
export function fittedColumns<Row>(
  all: readonly PageColumn<Row>[],
  room: number,
): { column: PageColumn<Row>; share: string }[] {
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
  return kept.map((column) => ({
    column,
    share: portion(column.width + PADDING + (spare * (column.grow ?? 0)) / growth, room),
  }));
}
