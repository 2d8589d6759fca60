import { element } from "../dom.ts";
import type { PageColumn, TableLayout } from "./columns.ts";

/** How the user has arranged a table. */
export interface Arrangement {
  /** The title of the sorted column, or null for the rows' own order. */
  by: string | null;
  descending: boolean;
  filter: string;
  /** Whether the user has asked for all rows of a table that shows only its first. */
  isOpened: boolean;
}

/** A click sorts figures from the largest and words from A. A second one turns that round, and a third undoes it. */
export function afterClick<Row>(now: Arrangement, { title, isNumber = false }: PageColumn<Row>): Arrangement {
  if (now.by !== title) return { ...now, by: title, descending: isNumber };
  return now.descending === isNumber ? { ...now, descending: !isNumber } : { ...now, by: null };
}

export const wantedBy = ({ filter }: Arrangement): string => filter.trim().toLowerCase();

/** Gives a function that finds the rows which show some text. It works out what each row reads only once. */
export function rowFinder<Row>(
  rows: readonly Row[],
  { fitted, below }: TableLayout<Row>,
): (wanted: string) => readonly Row[] {
  const textOf = (row: Row) => [...fitted.map(({ column }) => column.text(row)), below?.(row)].join("\n").toLowerCase();
  let texts: string[] | undefined;
  return (wanted) => {
    if (!wanted) return rows;
    texts ??= rows.map(textOf);
    return rows.filter((_, index) => texts?.[index]?.includes(wanted));
  };
}

/** So many characters stay before a match that would else lie beyond the end of its cell. */
const LEAD_IN = 6;

/** Marks the wanted text in a cell that has room for so many characters, and brings it into view. */
export function markMatch(cell: HTMLElement, wanted: string, room: number): void {
  const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
  let before = 0;
  for (let node = texts.nextNode(); node instanceof Text; node = texts.nextNode()) {
    const start = node.data.toLowerCase().indexOf(wanted);
    if (start === -1) {
      before += node.length;
      continue;
    }
    const end = start + wanted.length;
    const kept = Math.max(0, Math.floor(room / 2) - before - LEAD_IN);
    const isHidden = before + end + LEAD_IN > room && start > kept + 2 * LEAD_IN;
    const lead = isHidden
      ? `${node.data.slice(0, kept)} … ${node.data.slice(start - LEAD_IN, start)}`
      : node.data.slice(0, start);
    node.replaceWith(lead, element("mark", {}, [node.data.slice(start, end)]), node.data.slice(end));
    return;
  }
}

export function inOrder<Row>(
  rows: readonly Row[],
  columns: readonly PageColumn<Row>[],
  { by, descending }: Arrangement,
): readonly Row[] {
  const column = columns.find(({ title }) => title === by);
  if (!column) return rows;
  const { compare } = new Intl.Collator("en", { numeric: true });
  const sign = descending ? -1 : 1;
  return rows
    .map((row) => ({ row, value: column.value(row) }))
    .sort(({ value: a }, { value: b }) => {
      // What is unknown comes last in either direction.
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return sign * (typeof a === "number" ? a - Number(b) : compare(a, String(b)));
    })
    .map(({ row }) => row);
}
