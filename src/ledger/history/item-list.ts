import type { CallKind, Category, ItemEntry, ItemList, ItemSize } from "../../model/history.ts";
import type { Request } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import type { Turn } from "../../model/turn.ts";

/** What many items in a row have in common. */
interface Stretch {
  file: string;
  turn: Turn | null;
}

/** The places of an item's numbers in its row. */
const [LINE, WEIGHT, CEILING, CALL_LINE, NUMBERS] = [0, 1, 2, 3, 4];

/** The places of its other values. */
const [CATEGORY, NAME_OR_CALL, LABEL, REQUEST, STRETCH, VALUES] = [0, 1, 2, 3, 4, 5];

/** Rows are kept in pages, so that the list grows without being copied. */
const PAGE_ROWS = 1024;

export interface ItemOrigin {
  source: Source;
  turn: Turn | null;
  /** The request that wrote the item, or that called the tool whose output it is. */
  request: Request | null;
  call: CallKind | null;
  callLine: number;
  label: string | null;
}

/** A gigabyte of rollout holds half a million items. As rows in shared arrays they take a third of the memory of objects. */
export class PackedItems implements ItemList {
  length = 0;
  private readonly pages: { numbers: Int32Array; values: unknown[] }[] = [];
  private open: { numbers: number[]; values: unknown[] } = { numbers: [], values: [] };
  private stretch: Stretch = { file: "", turn: null };

  add(
    { category, weight, ceiling, name }: ItemSize,
    { source, turn, request, call, callLine, label }: ItemOrigin,
  ): void {
    const { numbers, values } = this.open;
    numbers.push(source.line, weight, ceiling, callLine);
    values.push(category, call ?? name, label, request, this.stretchOf(source.file, turn));
    if (++this.length % PAGE_ROWS === 0) this.turnPage();
  }

  at(index: number): ItemEntry {
    const { numbers, values } = this.pageOf(index);
    const row = index % PAGE_ROWS;
    const { file, turn } = values[row * VALUES + STRETCH] as Stretch;
    const request = values[row * VALUES + REQUEST] as Request | null;
    const nameOrCall = values[row * VALUES + NAME_OR_CALL] as string | CallKind | null;
    const category = values[row * VALUES + CATEGORY] as Category;
    const isWritten = category !== "tool-output" && category !== "image";
    return {
      category,
      weight: numbers[row * NUMBERS + WEIGHT] as number,
      ceiling: numbers[row * NUMBERS + CEILING] as number,
      name: typeof nameOrCall === "string" ? nameOrCall : null,
      label: values[row * VALUES + LABEL] as string | null,
      source: { file, line: numbers[row * NUMBERS + LINE] as number },
      turn,
      writtenBy: isWritten ? request : null,
      calledBy: isWritten ? null : request,
      call: typeof nameOrCall === "string" ? null : nameOrCall,
      callLine: numbers[row * NUMBERS + CALL_LINE] as number,
    };
  }

  weightAt(index: number): number {
    return this.pageOf(index).numbers[(index % PAGE_ROWS) * NUMBERS + WEIGHT] as number;
  }

  moveToTurn(index: number, turn: Turn): void {
    const { values } = this.pageOf(index);
    values[(index % PAGE_ROWS) * VALUES + STRETCH] = this.stretchOf(this.at(index).source.file, turn);
  }

  private stretchOf(file: string, turn: Turn | null): Stretch {
    if (this.stretch.file !== file || this.stretch.turn !== turn) this.stretch = { file, turn };
    return this.stretch;
  }

  private pageOf(index: number) {
    return this.pages[Math.floor(index / PAGE_ROWS)] ?? this.open;
  }

  /** The copies have no room to spare, as arrays that grew by `push` have. */
  private turnPage(): void {
    this.pages.push({ numbers: Int32Array.from(this.open.numbers), values: this.open.values.slice() });
    this.open = { numbers: [], values: [] };
  }
}
