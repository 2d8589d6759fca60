// The report's table of turns. To add a column, add it to `turnColumns`.
import { costOf, type Pricer } from "../../analysis/cost/cost.ts";
import { contextLeft } from "../../model/context-window.ts";
import type { Family } from "../../model/family.ts";
import { requestsOf, totalsOf } from "../../model/totals.ts";
import { largest } from "../../support/collections.ts";
import { barColumn, type Counted, requestsColumn, usageColumns } from "../kit/columns.ts";
import { turnLabel } from "../kit/heading.ts";
import { type Column, table } from "../kit/table.ts";
import { duration, oneLine, paint, type Screen, wrap } from "../kit/text.ts";
import { MARKS, type ReportRow, reportRows } from "./rows.ts";

type Row = ReportRow & Counted;

/** A turn can have been steered dozens of times. `--turn` shows every message. */
const MOST_STEERING_ROWS = 3;

function steeringRows(row: Row): Row[] {
  const steering = row.turn?.steering ?? [];
  const shown = steering.length > MOST_STEERING_ROWS ? steering.slice(0, MOST_STEERING_ROWS - 1) : steering;
  const labels = shown.length < steering.length ? [...shown, `and ${steering.length - shown.length} more`] : shown;
  return labels.map((text) => ({ ...row, turn: null, label: `> ${oneLine(text)}`, isText: true }));
}

function turnColumns(screen: Screen, rows: readonly Row[], total: Row): Column<Row>[] {
  const tallest = largest(rows, (row) => row.totals.usage.total);
  const left = ({ turn }: Row) => {
    const share = contextLeft(turn?.context ?? null);
    return share === null ? "" : `${share}%`;
  };
  const figure = (column: Column<Row>): Column<Row> => ({
    ...column,
    cell: (row, width) => (row.isText ? "" : column.cell(row, width)),
  });
  return [
    { title: "Turn", align: "right", cell: (row) => (row === total ? "Total" : String(row.turn?.index ?? "")) },
    figure({ title: "", style: "yellow", cell: (row) => row.marks }),
    { title: "Prompt", least: 12, cell: (row) => row.label },
    figure(requestsColumn),
    ...usageColumns(total.totals).map(figure),
    { title: "Left", align: "right", rank: 2, cell: left },
    figure({ title: "Time", align: "right", cell: (row) => duration(row.durationMs) }),
    figure(barColumn((row) => (row === total ? 0 : row.totals.usage.total / tallest), screen.width < 120 ? 5 : 12)),
  ];
}

function legend(screen: Screen, rows: readonly Row[]): string[] {
  const used = Object.entries<string>(MARKS).filter(([mark]) => rows.some((row) => row.marks.includes(mark)));
  if (rows.some(({ turn }) => turn?.steering.length)) used.push([">", "typed while the turn ran"]);
  const text = used.map(([mark, meaning]) => `${mark} ${meaning}`).join(", ");
  return text ? wrap(screen, text).map((line) => paint(screen, "dim", line)) : [];
}

export function turnTable(screen: Screen, family: Family, price: Pricer | null): string[] {
  // With a spread, the rows would have many layouts, and every cell would be slow to read.
  const counted = ({ turn, label, marks, requests, durationMs, isText }: ReportRow): Row => {
    const [totals, cost] = [totalsOf(requests), price && costOf(requests, price)];
    return { turn, label, marks, requests, durationMs, isText, totals, cost };
  };
  const counting = reportRows(family, turnLabel).map(counted);
  if (counting.length === 0) return [];
  const requests = family.flatMap((thread) => requestsOf(thread.turns));
  const total = counted({ turn: null, label: "", marks: "", requests, durationMs: null });
  const rows = counting.flatMap((row) => (row.turn?.steering.length ? [row, ...steeringRows(row)] : row));
  const styleOf = (row: Row) => (row === total ? "bold" : row.turn ? undefined : "dim");
  return [...table(screen, turnColumns(screen, rows, total), [...rows, total], styleOf), ...legend(screen, rows)];
}
