// Markdown is what one pastes into a pull request or a job's summary, so it has few columns, readable cells and a total.
import { markdownTable } from "markdown-table";
import type { Column } from "./table.ts";
import { oneLine } from "./text.ts";

/** Text stays text: it opens no tag, link or emphasis, ends no cell, and mentions nobody. */
export const markdownText = (text: string): string =>
  oneLine(text)
    .replace(/[\\`*_[\]<>|~&$#]/g, "\\$&")
    .replaceAll("@", "@&#8203;");

/** A terminal's table in Markdown, without its drawings and its empty columns. `total` is a last row in bold. */
export function markdownRows<Row>(columns: readonly Column<Row>[], rows: readonly Row[], total?: Row): string[] {
  const all = total === undefined ? rows : [...rows, total];
  const kept = columns.filter((column) => !column.most && all.some((row) => column.cell(row, 0) !== ""));
  if (kept.length === 0) return [];
  const cellsOf = (row: Row) => kept.map((column) => markdownText(column.cell(row, 0)));
  const last = total === undefined ? [] : [cellsOf(total).map((cell) => cell && `**${cell}**`)];
  const titles = kept.map(({ title }) => markdownText(title));
  return [markdownTable([titles, ...rows.map(cellsOf), ...last], { align: kept.map(({ align }) => align ?? "left") })];
}
