import { entryOf } from "../../support/collections.ts";

/** What some items cost together. */
export interface Share {
  items: number;
  tokens: number;
  carriedTokens: number;
}

/** Adds items, or shares of items, up by a key. `Label` says what the items with one key have in common. */
export class Shares<Label extends object> {
  private readonly byKey = new Map<string, Label & Share>();

  add(
    key: string,
    labelOf: () => Label,
    { items = 1, tokens, carriedTokens }: Omit<Share, "items"> & Partial<Share>,
  ): void {
    const share = entryOf(this.byKey, key, () => ({ ...labelOf(), items: 0, tokens: 0, carriedTokens: 0 }));
    share.items += items;
    share.tokens += tokens;
    share.carriedTokens += carriedTokens;
  }

  /** The costliest first. */
  ranked(): (Label & Share)[] {
    return [...this.byKey.values()].sort((a, b) => b.carriedTokens - a.carriedTokens);
  }
}

/** The largest of a stream of rows, and the size of the rest. */
export interface Ranked<Row> {
  rows: Row[];
  rest: { rows: number; tokens: number };
}

/** Keeps the rows with the most tokens, in memory that does not grow with the number of rows. */
export class Ranking<Row> {
  private kept: { row: Row; tokens: number }[] = [];
  private readonly rest = { rows: 0, tokens: 0 };
  /** A row with no more tokens than this can no longer be among the largest. */
  private threshold = -1;

  constructor(private readonly most: number) {}

  add(tokens: number, rowOf: () => Row): void {
    if (tokens <= this.threshold) this.leaveOut(tokens);
    else if (this.kept.push({ row: rowOf(), tokens }) >= 2 * this.most) this.cut();
  }

  /** Takes the largest of some other rows, and the size of their rest. */
  addRanked<Other>({ rows, rest }: Ranked<Other>, tokensOf: (row: Other) => number, rowOf: (row: Other) => Row): void {
    for (const row of rows) this.add(tokensOf(row), () => rowOf(row));
    this.rest.rows += rest.rows;
    this.rest.tokens += rest.tokens;
  }

  ranked(): Ranked<Row> {
    this.cut();
    return { rows: this.kept.map(({ row }) => row), rest: { ...this.rest } };
  }

  private cut(): void {
    this.kept.sort((a, b) => b.tokens - a.tokens);
    for (const { tokens } of this.kept.splice(this.most)) this.leaveOut(tokens);
    this.threshold = this.kept[this.most - 1]?.tokens ?? -1;
  }

  private leaveOut(tokens: number): void {
    this.rest.rows++;
    this.rest.tokens += tokens;
  }
}

export function ranked<Row>(rows: Iterable<Row>, most: number, tokensOf: (row: Row) => number): Ranked<Row> {
  const ranking = new Ranking<Row>(most);
  for (const row of rows) ranking.add(tokensOf(row), () => row);
  return ranking.ranked();
}
