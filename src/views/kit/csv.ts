import { stringify } from "csv-stringify/sync";
import { type Cell, type Sheet, UNKNOWN } from "./sheet.ts";
import { safe } from "./text.ts";

const CSV = { escape_formulas: true, eof: false, cast: { boolean: String } };

/** A period can have a hundred thousand requests, which are written this many at a time. */
const ROWS_AT_ONCE = 1000;

export function* csvLines({ columns, rows }: Sheet): Generator<string> {
  const value = (cell: Cell) => (cell === UNKNOWN ? null : typeof cell === "string" ? safe(cell).trim() : cell);
  const waiting: unknown[][] = [columns];
  for (const row of rows) if (waiting.push(row.map(value)) === ROWS_AT_ONCE) yield stringify(waiting.splice(0), CSV);
  if (waiting.length > 0) yield stringify(waiting, CSV);
}
