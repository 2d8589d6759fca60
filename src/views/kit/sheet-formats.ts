import { stringify } from "csv-stringify/sync";
import { markdownTable } from "markdown-table";
import { grouped } from "../../support/words.ts";
import { markdownText } from "./markdown.ts";
import { type Cell, type Sheet, UNKNOWN } from "./sheet.ts";
import { safe } from "./text.ts";

export function toCsv(sheet: Sheet): string[] {
  const value = (cell: Cell) => (cell === UNKNOWN ? null : typeof cell === "string" ? safe(cell).trim() : cell);
  const rows = sheet.rows.map((row) => row.map(value));
  return [stringify([sheet.columns, ...rows], { escape_formulas: true, eof: false, cast: { boolean: String } })];
}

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
