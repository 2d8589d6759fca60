// Writes a long list field by field, so that no key is repeated, and a value that recurs is written only once.

type Column<Value> = Value[] | { values: Value[]; picks: number[] };

export type Packed<Row> = { [Key in keyof Row]?: Column<Row[Key]> };

function packColumn<Value>(all: Value[]): Column<Value> {
  const values = [...new Set(all)];
  if (values.length > all.length / 4) return all;
  const places = new Map(values.map((value, index) => [value, index]));
  return { values, picks: all.map((value) => places.get(value) ?? 0) };
}

export function pack<Row extends object>(rows: readonly Row[]): Packed<Row> {
  const keys = Object.keys(rows[0] ?? {}) as (keyof Row)[];
  return Object.fromEntries(keys.map((key) => [key, packColumn(rows.map((row) => row[key]))])) as Packed<Row>;
}

/** Gives each row its `index` too. */
export function unpack<Row extends object>(packed: Packed<Row>): (Row & { index: number })[] {
  const columns = Object.entries(packed as Record<string, Column<unknown>>).map(
    ([key, column]) => [key, Array.isArray(column) ? column : column.picks.map((pick) => column.values[pick])] as const,
  );
  // Rows that begin as copies of one object share its shape, and are filled several times as fast.
  const blank = Object.fromEntries(columns.map(([key]) => [key, null]));
  return (columns[0]?.[1] ?? []).map((_, index) => {
    const row: Record<string, unknown> = { ...blank, index };
    for (const [key, values] of columns) row[key] = values[index];
    return row as Row & { index: number };
  });
}
