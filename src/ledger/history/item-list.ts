import type { CallKind, Category, ItemEntry, ItemList, ItemSize } from "../../model/history.ts";
import type { Request } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import type { Turn } from "../../model/turn.ts";

export interface ItemOrigin {
  source: Source;
  turn: Turn | null;
  /** The request that wrote the item, or that called the tool whose output it is. */
  request: Request | null;
  call: CallKind | null;
  callLine: number;
  label: string | null;
}

/** The columns of an item's row. From `CATEGORY` on they hold places in the page's `values`, and the last in its labels. */
const [LINE, WEIGHT, CEILING, BYTES, CALL_LINE, CATEGORY, NAME_OR_CALL, SERVER, FILE, TURN, REQUEST, LABEL, COLUMNS] = [
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12,
];

const PAGE_ROWS = 1024;

type Value = string | CallKind | Turn | Request | null;

/** Lists each value once, in the order of their first use. */
class Distinct<T> {
  readonly values: T[] = [];
  private readonly places = new Map<T, number>();

  placeOf(value: T): number {
    const known = this.places.get(value);
    if (known !== undefined) return known;
    this.places.set(value, this.values.length);
    return this.values.push(value) - 1;
  }
}

interface Page {
  rows: ArrayLike<number>;
  values: readonly Value[];
  labels: readonly (string | null)[];
}

const emptyPage = () => ({
  rows: [] as number[],
  values: new Distinct<Value>(),
  labels: new Distinct<string | null>(),
});

/**
 * A gigabyte of rollout holds half a million items, which as objects took 200 MB. Here each is a row of numbers, and the
 * labels of a full page are kept as UTF-8 until the page is read.
 */
export class PackedItems implements ItemList {
  length = 0;
  private readonly full: { rows: Int32Array; values: Value[]; labels: Buffer }[] = [];
  private open = emptyPage();
  private lastRead: { place: number; page: Page } | null = null;

  add(
    { category, weight, ceiling, bytes, name, server }: ItemSize,
    { source, turn, request, call, callLine, label }: ItemOrigin,
  ): void {
    if (this.open.rows.length === PAGE_ROWS * COLUMNS) this.turnPage();
    const { rows, values, labels } = this.open;
    rows.push(source.line, weight, ceiling, bytes, callLine);
    rows.push(values.placeOf(category), values.placeOf(call ?? name), values.placeOf(server));
    rows.push(values.placeOf(source.file), values.placeOf(turn), values.placeOf(request), labels.placeOf(label));
    this.length++;
  }

  at(index: number): ItemEntry {
    const { rows, values, labels } = this.pageOf(index);
    const number = (column: number) => rows[cellOf(index, column)] as number;
    const category = values[number(CATEGORY)] as Category;
    const nameOrCall = values[number(NAME_OR_CALL)] as string | CallKind | null;
    const request = values[number(REQUEST)] as Request | null;
    const isWritten = category !== "tool-output" && category !== "image";
    return {
      category,
      weight: number(WEIGHT),
      ceiling: number(CEILING),
      name: typeof nameOrCall === "string" ? nameOrCall : null,
      bytes: number(BYTES),
      server: values[number(SERVER)] as string | null,
      label: labels[number(LABEL)] ?? null,
      source: { file: values[number(FILE)] as string, line: number(LINE) },
      turn: values[number(TURN)] as Turn | null,
      writtenBy: isWritten ? request : null,
      calledBy: isWritten ? null : request,
      call: typeof nameOrCall === "string" ? null : nameOrCall,
      callLine: number(CALL_LINE),
    };
  }

  weightAt(index: number): number {
    return (this.full[placeOfPage(index)] ?? this.open).rows[cellOf(index, WEIGHT)] as number;
  }

  moveToTurn(index: number, turn: Turn): void {
    const page = this.full[placeOfPage(index)];
    if (page) page.rows[cellOf(index, TURN)] = page.values.push(turn) - 1;
    else this.open.rows[cellOf(index, TURN)] = this.open.values.placeOf(turn);
  }

  private pageOf(index: number): Page {
    const place = placeOfPage(index);
    const page = this.full[place];
    if (!page) return { rows: this.open.rows, values: this.open.values.values, labels: this.open.labels.values };
    if (this.lastRead?.place !== place)
      this.lastRead = { place, page: { ...page, labels: JSON.parse(page.labels.toString()) } };
    return this.lastRead.page;
  }

  private turnPage(): void {
    const { rows, values, labels } = this.open;
    this.full.push({
      rows: new Int32Array(rows),
      values: values.values.slice(),
      labels: Buffer.from(JSON.stringify(labels.values)),
    });
    this.open = emptyPage();
  }
}

const placeOfPage = (index: number): number => Math.floor(index / PAGE_ROWS);
const cellOf = (index: number, column: number): number => (index % PAGE_ROWS) * COLUMNS + column;
