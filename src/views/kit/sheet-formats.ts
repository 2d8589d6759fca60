import { stringify } from "csv-stringify/sync";
import { markdownTable } from "markdown-table";
import { grouped } from "../../support/words.ts";
import { markdownText } from "./markdown.ts";
import { type Cell, type Sheet, UNKNOWN } from "./sheet.ts";
import { safe } from "./text.ts";

const CSV = { escape_formulas: true, eof: false, cast: { boolean: String } };

/** A period can have a hundred thousand requests, which are written this many at a time. */
const ROWS_AT_ONCE = 1000;

export function* csvLines({ columns, rows }: { columns: string[]; rows: Iterable<Cell[]> }): Generator<string> {
  const value = (cell: Cell) => (cell === UNKNOWN ? null : typeof cell === "string" ? safe(cell).trim() : cell);
  const waiting: unknown[][] = [columns];
  for (const row of rows) if (waiting.push(row.map(value)) === ROWS_AT_ONCE) yield stringify(waiting.splice(0), CSV);
  if (waiting.length > 0) yield stringify(waiting, CSV);
}

export const toCsv = (sheet: Sheet): string[] => [[...csvLines(sheet)].join("\n")];

export { markdownText };

export function toMarkdown({ columns, rows }: Sheet): string[] {
  const align = columns.map((_, index) => (rows.some((row) => typeof row[index] === "number") ? "r" : "l"));
  const text = (cell: Cell) => {
    if (cell === UNKNOWN) return "?";
    return typeof cell === "number" && Number.isInteger(cell) ? grouped(cell) : markdownText(String(cell ?? ""));
  };
  return [
    markdownTable([columns.map((title) => title.replaceAll("_", " ")), ...rows.map((row) => row.map(text))], { align }),
  ];
}
