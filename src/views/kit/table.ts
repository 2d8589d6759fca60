import Table from "cli-table3";
import { sum } from "../../model/usage.ts";
import { entryOf, largest } from "../../support/collections.ts";
import { paint, type Screen, type Style, safe, truncate, widthOf } from "./text.ts";

export interface Column<Row> {
  title: string;
  /** `width` is given only to a column that stretches. */
  cell(row: Row, width: number): string;
  align?: "right";
  /** A column of text takes the room that is left, from this much up, and is cut to fit. */
  least?: number;
  /** A drawing takes as much as it may have, whatever is in it. */
  most?: number;
  /** Where there is not room for all, columns are dropped from the highest rank down. Without one, a column stays. */
  rank?: number;
  style?: Style;
}

const GAP = 2;

/** A column of this rank or higher also gives way until the text has this much more than its least. */
const LUXURY_RANK = 4;
const COMFORT = 6;

const BORDERS =
  "top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid";
const CHARS = { ...Object.fromEntries(BORDERS.split(" ").map((name) => [name, ""])), middle: " ".repeat(GAP) };
const STYLE = { head: [], border: [], "padding-left": 0, "padding-right": 0 };

interface Measured<Row> {
  column: Column<Row>;
  cells: string[] | null;
  natural: number;
  width: number;
}

function measure<Row>(column: Column<Row>, rows: readonly Row[]): Measured<Row> {
  const cells = column.most ? null : rows.map((row) => safe(column.cell(row, 0)));
  const content = cells ? largest(cells, widthOf) : (column.most ?? 0);
  const natural = content === 0 ? 0 : Math.max(content, widthOf(column.title));
  return { column, cells, natural, width: Math.min(natural, column.least ?? natural) };
}

/** Drops columns until the rest fit, then gives what is left to those that stretch. A number is never cut. */
function fitColumns<Row>(measured: Measured<Row>[], width: number): Measured<Row>[] {
  let kept = measured.filter(({ natural }) => natural > 0);
  const spare = () => width - sum(kept, (one) => one.width + GAP) + GAP;
  const comfort = sum(kept, ({ natural, width }) => Math.min(natural - width, COMFORT));
  for (const optional of kept
    .filter(({ column }) => column.rank)
    .sort((a, b) => (b.column.rank ?? 0) - (a.column.rank ?? 0))) {
    if (spare() < ((optional.column.rank ?? 0) >= LUXURY_RANK ? comfort : 0))
      kept = kept.filter((one) => one !== optional);
  }
  for (const one of kept) {
    if (one.column.least) one.width = Math.min(one.natural, Math.max(8, one.width + spare()));
  }
  return kept;
}

/** What stands before and after a cell's text, up to the next column. */
type Margins = readonly [before: string, after: string];

/** By the column's width and alignment, and then by the text's width. */
const knownMargins = new Map<string, Margins[]>();

/**
 * cli-table3 lays out a stand-in for a cell, and every cell of that shape takes its margins. Laying out each cell
 * itself takes 30 µs, which is most of a long report's time, and measures emoji by an older standard than terminals do.
 */
function layOut({ column, width }: Measured<never>, textWidth: number): Margins {
  const standIn = new Table({ chars: CHARS, style: STYLE, colWidths: [width, 1], colAligns: [column.align ?? "left"] });
  standIn.push(["x".repeat(textWidth), "|"]);
  const [before = "", after = ""] = standIn.toString().slice(0, -1).split(/x+/);
  return [before, after];
}

function lineMaker(screen: Screen, columns: readonly Measured<never>[]) {
  const margins = columns.map(({ column, width }) => entryOf(knownMargins, `${width} ${column.align}`, () => []));
  return (cells: readonly string[], styleAt: (index: number) => Style | undefined): string => {
    let line = "";
    columns.forEach((column, index) => {
      const [cell = "", known = []] = [cells[index], margins[index]];
      const textWidth = widthOf(cell);
      const [before, after] = known[textWidth] ?? layOut(column, textWidth);
      known[textWidth] ??= [before, after];
      line += before + paint(screen, styleAt(index), cell) + after;
    });
    return line.trimEnd();
  };
}

/** A table without rules that fits the screen. Columns whose cells are all empty are left out. */
export function table<Row>(
  screen: Screen,
  columns: readonly Column<Row>[],
  rows: readonly Row[],
  styleOf?: (row: Row) => Style | undefined,
): string[] {
  const kept = fitColumns(
    columns.map((column) => measure(column, rows)),
    screen.width,
  );
  if (kept.length === 0) return [];
  const lineOf = lineMaker(screen, kept);
  const body = rows.map((row, index) =>
    lineOf(
      kept.map(({ column, cells, natural, width }) => {
        const cell = cells?.[index] ?? column.cell(row, width);
        return cells && natural <= width ? cell : truncate(cell, width);
      }),
      (at) => kept[at]?.column.style ?? styleOf?.(row),
    ),
  );
  const titles = kept.map(({ column, width }) => truncate(column.title, width));
  return titles.some(Boolean) ? [lineOf(titles, () => "bold"), ...body] : body;
}
