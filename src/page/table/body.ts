import type { Stretch } from "../../views/page/data.ts";
import { clamp, element, leadingRow, link, moved } from "../dom.ts";
import { holds, point } from "../session.ts";
import type { TableLayout } from "./columns.ts";
import { markMatch } from "./order.ts";

/** What a table does with its rows. */
export interface RowOptions<Row> {
  /** Where a row leads. Its first cell is the link. */
  href?: (row: Row) => string | null;
  /** The requests that a row stands for, which the chart lights up. */
  stretch?: (row: Row) => Stretch | null;
  /** False where most rows stand for any one request, so that lighting them up would say nothing. */
  lights?: boolean;
  look?: (row: Row) => string;
}

/** The height of a row, and of one that has a second line. */
const ROW_PIXELS = 30;
const TALL_ROW_PIXELS = 46;

/** Rows are drawn this far above and below the screen, so that a short table is always whole. */
const SPARE_ROWS = 30;

/** Draws the rows that are on the screen. Padding stands in for the others. */
export class TableBody<Row> {
  readonly node = element("tbody");
  private rows: readonly Row[] = [];
  private layout: TableLayout<Row> = { fitted: [], below: null, room: 0 };
  /** The text that the filter looks for. */
  private wanted = "";
  private drawn = new Map<number, HTMLTableRowElement>();
  /** The one row that the Tab key stops at. */
  private current = 0;

  constructor(private readonly options: RowOptions<Row>) {
    this.node.addEventListener("keydown", (event) => {
      const next = moved(event.key, this.current, this.rows.length, ["ArrowUp", "ArrowDown"]);
      if (next === null) return;
      event.preventDefault();
      this.moveTo(next);
    });
    this.node.addEventListener("pointerleave", () => point(null));
  }

  private get rowPixels(): number {
    return this.layout.below ? TALL_ROW_PIXELS : ROW_PIXELS;
  }

  /** The row that has the keyboard's focus, if one has. */
  get focused(): number | null {
    return this.node.contains(document.activeElement) ? this.current : null;
  }

  show(rows: readonly Row[], layout: TableLayout<Row>, wanted: string): void {
    [this.rows, this.layout, this.wanted, this.drawn] = [rows, layout, wanted, new Map()];
    this.node.style.setProperty("--row", `${this.rowPixels}px`);
    this.node.replaceChildren();
    this.draw();
  }

  draw(): void {
    const top = Math.floor(-this.node.getBoundingClientRect().top / this.rowPixels);
    const count = Math.ceil(innerHeight / this.rowPixels) + 2 * SPARE_ROWS;
    const first = clamp(top - SPARE_ROWS, 0, this.rows.length - count);
    const visible = this.rows.slice(first, first + count);
    const drawn = new Map(
      visible.map((row, at) => [first + at, this.drawn.get(first + at) ?? this.row(row, first + at)]),
    );
    // A row that stays is left in its place, or it would lose the focus.
    for (const [index, node] of this.drawn) if (!drawn.has(index)) node.remove();
    let previous: Element | undefined;
    for (const node of drawn.values()) {
      if (!node.isConnected) previous ? previous.after(node) : this.node.prepend(node);
      previous = node;
    }
    this.drawn = drawn;
    this.node.style.setProperty("--above", `${first * this.rowPixels}px`);
    this.node.style.setProperty("--below", `${(this.rows.length - first - visible.length) * this.rowPixels}px`);
    this.makeCurrent(drawn.has(this.current) ? this.current : clamp(top, first, first + visible.length - 1));
  }

  light(pointed: Stretch | null): void {
    if (this.options.lights === false) return;
    for (const [index, node] of this.drawn) {
      const row = this.rows[index];
      const own = row && this.options.stretch?.(row);
      node.classList.toggle("lit", Boolean(own && pointed && holds(own, pointed)));
    }
  }

  /** Gives a row that is drawn the focus, and scrolls nothing. */
  focus(index: number): void {
    this.drawn.get(index)?.querySelector("a")?.focus({ preventScroll: true });
  }

  private moveTo(index: number): void {
    if (!this.drawn.has(index)) {
      scrollBy(0, this.node.getBoundingClientRect().top + index * this.rowPixels - innerHeight / 2);
      this.draw();
    }
    this.focus(index);
    this.drawn.get(index)?.scrollIntoView({ block: "nearest" });
  }

  private makeCurrent(current: number): void {
    this.current = current;
    for (const [index, node] of this.drawn)
      node.querySelector("a")?.setAttribute("tabindex", index === current ? "0" : "-1");
  }

  private cells(row: Row): HTMLElement[] {
    const { fitted, below, room } = this.layout;
    const cells = fitted.map(({ column: { cell, text, isNumber }, width }, place) => {
      const content = place === 0 ? link(this.options.href?.(row) ?? null, cell(row)) : cell(row);
      const node = element("td", isNumber ? { class: "number" } : { title: text(row) }, [content]);
      if (this.wanted) markMatch(node, this.wanted, width);
      return node;
    });
    if (below) {
      const line = element("small", { class: "below" }, [below(row)]);
      if (this.wanted) markMatch(line, this.wanted, room);
      cells[0]?.append(line);
    }
    return cells;
  }

  private row(row: Row, index: number): HTMLTableRowElement {
    const attributes = { class: this.options.look?.(row) ?? "", "aria-rowindex": String(index + 2) };
    const node = element("tr", attributes, this.cells(row));
    const pointAtRow = () => point(this.options.stretch?.(row) ?? null);
    node.addEventListener("pointerenter", pointAtRow);
    node.addEventListener("focusin", () => {
      this.makeCurrent(index);
      pointAtRow();
    });
    leadingRow(node);
    return node;
  }
}
