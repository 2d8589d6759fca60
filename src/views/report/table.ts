// The report's table of turns. To add a column, add it to `turnColumns`.
import { costOf, type Pricer } from "../../analysis/cost/cost.ts";
import { contextLeft } from "../../model/context-window.ts";
import type { Request } from "../../model/request.ts";
import { totalsOf } from "../../model/totals.ts";
import { largest } from "../../support/collections.ts";
import { barColumn, type Counted, requestsColumn, usageColumns } from "../kit/columns.ts";
import { duration } from "../kit/formats.ts";
import { turnLabel } from "../kit/heading.ts";
import { type Column, table } from "../kit/table.ts";
import { paint, type Screen, safe, truncate, wrap } from "../kit/text.ts";
import { MARKS, type ReportRow } from "./rows.ts";

export type CountedRow = ReportRow & Counted;

export const counted = (requests: readonly Request[], price: Pricer | null): Counted => ({
  totals: totalsOf(requests),
  cost: price && costOf(requests, price),
});

/** The rows with their figures, and their total. */
export function countedRows(rows: readonly ReportRow[], price: Pricer | null): [CountedRow[], CountedRow] {
  const withFigures = (row: ReportRow): CountedRow => ({ ...row, ...counted(row.requests, price) });
  const requests = rows.flatMap((row) => row.requests);
  return [
    rows.map(withFigures),
    withFigures({ turn: null, label: "", marks: "", requests, durationMs: null, notes: [], steering: [] }),
  ];
}

export const turnNumberColumn = (total: CountedRow): Column<CountedRow> => ({
  title: "Turn",
  align: "right",
  cell: (row) => (row === total ? "Total" : String(row.turn?.index ?? "")),
});

export const timeColumn: Column<CountedRow> = {
  title: "Time",
  align: "right",
  cell: (row) => duration(row.durationMs),
};

function turnColumns(
  screen: Screen,
  rows: readonly CountedRow[],
  total: CountedRow,
  title: string,
): Column<CountedRow>[] {
  const tallest = largest(rows, (row) => row.totals.usage.total);
  const left = ({ turn }: CountedRow) => {
    const share = contextLeft(turn?.context ?? null);
    return share === null ? "" : `${share}%`;
  };
  return [
    turnNumberColumn(total),
    { title: "", style: "yellow", cell: (row) => row.marks },
    { title, least: 12, cell: (row) => (row.turn ? turnLabel(row.turn) : row.label) },
    requestsColumn,
    ...usageColumns(total.totals),
    { title: "Left", align: "right", rank: 2, cell: left },
    timeColumn,
    barColumn((row) => (row === total ? 0 : row.totals.usage.total / tallest), screen.width < 120 ? 5 : 12),
  ];
}

function legend(screen: Screen, rows: readonly ReportRow[]): string[] {
  const used = Object.entries<string>(MARKS).filter(([mark]) => rows.some((row) => row.marks.includes(mark)));
  if (rows.some(({ steering }) => steering.length > 0)) used.push([">", "typed while the turn ran"]);
  const text = used.map(([mark, meaning]) => `${mark} ${meaning}`).join(", ");
  return text ? wrap(screen, text).map((line) => paint(screen, "dim", line)) : [];
}

/** A row's notes run across the columns, since a reason that is cut short is none. */
export function turnTable(
  screen: Screen,
  plain: readonly ReportRow[],
  price: Pricer | null,
  title = "Prompt",
): string[] {
  if (plain.length === 0) return [];
  const [rows, total] = countedRows(plain, price);
  const styleOf = (row: CountedRow) => (row === total ? "bold" : row.turn ? undefined : "dim");
  const [head = "", ...lines] = table(screen, turnColumns(screen, rows, total, title), [...rows, total], styleOf);
  const indent = " ".repeat("Total  ".length + largest(rows, ({ marks }) => marks.length && marks.length + 2) + 2);
  const across = (text: string) => truncate(indent + safe(text), screen.width);
  const body = [...rows, total].flatMap(({ notes, steering }, index) => [
    lines[index] ?? "",
    ...notes.map((note) => paint(screen, note.startsWith("failed") ? "red" : "dim", across(note))),
    ...steering.map((text) => paint(screen, "dim", across(`> ${text}`))),
  ]);
  return [head, ...body, ...legend(screen, rows)];
}
