/** How long a table may be without `--limit`. */
export const MOST_LINES = 30;

/** The `most` heaviest of some rows, and the others, both in the order that they had. */
export function heaviest<Row>(
  rows: readonly Row[],
  most: number,
  weigh: (row: Row) => number,
): [kept: readonly Row[], others: Row[]] {
  if (rows.length <= most) return [rows, []];
  const ranked = rows.map((row) => ({ row, weight: weigh(row) })).sort((a, b) => b.weight - a.weight);
  const kept = new Set(ranked.slice(0, most).map(({ row }) => row));
  return [rows.filter((row) => kept.has(row)), rows.filter((row) => !kept.has(row))];
}

/** Applies `--limit` to the lists of a JSON document, and counts what that leaves out. */
export class Shortener {
  /** By the name of the list. Lists of one name, such as each thread's `turns`, are added up. */
  readonly omitted: Record<string, number> = {};

  constructor(private readonly most = Number.POSITIVE_INFINITY) {}

  /** Without `weigh`, the first rows stay. */
  keep<Row>(name: string, rows: readonly Row[], weigh: (row: Row) => number = () => 0): readonly Row[] {
    const [kept, others] = heaviest(rows, this.most, weigh);
    this.leaveOut(name, others.length);
    return kept;
  }

  leaveOut(name: string, count: number): void {
    if (count > 0) this.omitted[name] = (this.omitted[name] ?? 0) + count;
  }
}

/** The `limit` heaviest groups of lines. Without a limit, as many of the heaviest as fit in `MOST_LINES`. */
export function fitting<Group>(
  groups: readonly Group[],
  limit: number | null,
  weigh: (group: Group) => number,
  linesOf: (group: Group) => number,
) {
  if (limit !== null) return heaviest(groups, limit, weigh);
  const candidates = heaviest(groups, MOST_LINES, weigh)[0].toSorted((a, b) => weigh(b) - weigh(a));
  let lines = 0;
  const fit = candidates.filter((group) => {
    lines += linesOf(group);
    return lines <= MOST_LINES;
  });
  return heaviest(groups, Math.max(1, fit.length), weigh);
}
