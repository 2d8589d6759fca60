import { finished } from "node:stream/promises";
import { CsvError, parse } from "csv-parse";
import { parse as parseAll } from "csv-parse/sync";
import { InspectError } from "../support/errors.ts";
import { type DecimalMark, decimalMarkIn, RowFields } from "./fields.ts";

const DELIMITERS = [",", ";", "\t", "|"];

/** A spreadsheet may have a title, or a line such as `sep=;`, above the header. */
const MOST_TITLE_LINES = 20;

const MOST_ROW_BYTES = 2 ** 24;

const OPTIONS = { bom: true, relax_column_count: true, relax_quotes: true, record_delimiter: ["\r\n", "\n", "\r"] };

/** "Input Tokens" is `input_tokens`. A name such as `startTime` keeps its capital, as in JSON. */
function columnName(cell: string): string {
  const name = cell.trim();
  return /^[a-z]+[A-Z][a-z]+$/.test(name) ? name : name.toLowerCase().replace(/[\s-]+/g, "_");
}

export interface CsvLayout {
  delimiter: string;
  columns: string[];
  /** How many records stand above the first row. */
  above: number;
  decimalMark: DecimalMark;
}

/** Finds the header in the start of a file, by what its names are. */
export function csvLayout(head: Buffer, isHeader: (names: string[]) => boolean): CsvLayout | null {
  for (const delimiter of DELIMITERS) {
    const records = parseAll(head, { ...OPTIONS, delimiter, skip_records_with_error: true, to: 1000 });
    const index = records.slice(0, MOST_TITLE_LINES).findIndex((cells) => isHeader(cells.map(columnName)));
    const columns = records[index]?.map(columnName);
    if (!columns) continue;
    const marks = new Set(records.slice(index + 1).flatMap((cells) => cells.map((cell) => decimalMarkIn(cell.trim()))));
    const [mark, other] = ([".", ","] as const).filter((one) => marks.has(one));
    const decimalMark = other ? null : (mark ?? (delimiter === "," ? "." : null));
    return { delimiter, columns, above: index + 1, decimalMark };
  }
  return null;
}

/** The line of sums that people add at the end of a sheet. */
const isSumLine = (cells: readonly string[]): boolean =>
  /^(?:grand |sub)?(?:totals?|sum|summe|gesamt):?$/i.test(cells.find((cell) => cell !== "")?.trim() ?? "");

/** Gives each row, and returns the line on which the file is cut short, if it is. */
export async function readCsv(
  file: string,
  chunks: AsyncIterable<Buffer>,
  { delimiter, columns: firstColumns, above, decimalMark }: CsvLayout,
  isHeader: (names: string[]) => boolean,
  onRow: (row: RowFields) => void,
): Promise<number | null> {
  const parser = parse({ ...OPTIONS, delimiter, max_record_size: MOST_ROW_BYTES });
  const done = finished(parser, { readable: false }).catch((error: unknown) => error);
  let columns = firstColumns;
  let [records, line, headerLine] = [0, 0, 0];
  let dropsEmptyCells = false;

  function take(cells: string[], mayBeCut: boolean): boolean {
    const at = line + 1;
    line = at;
    for (const cell of cells) if (cell.includes("\n")) line += cell.split("\n").length - 1;
    if (++records === above) headerLine = line;
    if (records <= above || cells.every((cell) => cell.trim() === "") || isSumLine(cells)) return true;
    if (cells[0]?.startsWith("#")) return true;
    // Exports that were joined with `cat` have a header each.
    if (!cells.some((cell) => /^\d/.test(cell)) && isHeader(cells.map(columnName))) {
      columns = cells.map(columnName);
      return true;
    }
    if (cells.length < columns.length) {
      if (mayBeCut && !dropsEmptyCells) return false;
      dropsEmptyCells = true;
    }
    if (cells.slice(columns.length).some((cell) => cell.trim() !== ""))
      throw new InspectError(
        `cannot read ${file}, line ${at}: it has ${cells.length} cells for ${columns.length} columns`,
      );
    const values: Record<string, string> = {};
    columns.forEach((name, index) => {
      values[name] ??= cells[index] ?? "";
    });
    onRow(new RowFields(values, { file, line: at, row: at - headerLine }, decimalMark));
    return true;
  }

  // The last record is held back: only the end of the file shows whether it is whole.
  let held: string[] | null = null;
  function drain(): void {
    for (let cells: string[] | null = parser.read(); cells !== null; cells = parser.read()) {
      if (held) take(held, false);
      held = cells;
    }
  }

  let endsLine = true;
  for await (const chunk of chunks) {
    if (chunk.length > 0) endsLine = chunk.at(-1) === 0x0a || chunk.at(-1) === 0x0d;
    parser.write(Buffer.from(chunk));
    drain();
    if (parser.errored) break;
  }
  parser.end();
  const fault = await done;
  drain();
  const isWhole = held === null || take(held, !endsLine && !fault);
  if (!(fault instanceof CsvError)) return isWhole ? null : line;
  if (fault.code === "CSV_QUOTE_NOT_CLOSED") return line + 1;
  throw new InspectError(`cannot read ${file}: a row after line ${line} is no CSV, or is longer than 16 MiB`);
}
