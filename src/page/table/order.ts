import type { PageColumn } from "./columns.ts";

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

export function arranged<Row>(
  rows: readonly Row[],
  columns: readonly PageColumn<Row>[],
  { by, descending, filter }: Arrangement,
): readonly Row[] {
  const wanted = filter.trim().toLowerCase();
  const words = columns.filter(({ isNumber }) => !isNumber);
  const matching = wanted
    ? rows.filter((row) =>
        words.some(({ value }) =>
          String(value(row) ?? "")
            .toLowerCase()
            .includes(wanted),
        ),
      )
    : rows;
  const column = columns.find(({ title }) => title === by);
  if (!column) return matching;
  const { compare } = new Intl.Collator("en", { numeric: true });
  const sign = descending ? -1 : 1;
  return matching
    .map((row) => ({ row, value: column.value(row) }))
    .sort(({ value: a }, { value: b }) => {
      // What is unknown comes last in either direction.
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return sign * (typeof a === "number" ? a - Number(b) : compare(a, String(b)));
    })
    .map(({ row }) => row);
}
