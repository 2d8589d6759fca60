import type { Stretch } from "../../views/page/data.ts";
import { clamp, element, moved } from "../dom.ts";
import { holds, point } from "../session.ts";
import type { PageColumn } from "./columns.ts";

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

/** As in `table.css`. */
const ROW_PIXELS = 30;

/** Rows are drawn this far above and below the screen, so that a short table is always whole. */
const SPARE_ROWS = 30;

/** Draws the rows that are on the screen. Padding stands in for the others. */
export class TableBody<Row> {
  readonly node = element("tbody");
  private rows: readonly Row[] = [];
  private columns: readonly PageColumn<Row>[] = [];
  private drawn = new Map<number, HTMLTableRowElement>();
  /** The one row that the Tab key stops at. */
  private current = 0;

  constructor(private readonly options: RowOptions<Row>) {
    this.node.addEventListener("keydown", (event) => {
      const next = moved(event.key, this.current, this.rows.length, ["ArrowUp", "ArrowDown"]);
      if (next === null) return;
      event.preventDefault();
      this.focus(next);
    });
    this.node.addEventListener("pointerleave", () => point(null));
  }

  show(rows: readonly Row[], columns: readonly PageColumn<Row>[]): void {
    [this.rows, this.columns, this.drawn] = [rows, columns, new Map()];
    this.node.replaceChildren();
    this.draw();
  }

  draw(): void {
    const top = Math.floor(-this.node.getBoundingClientRect().top / ROW_PIXELS);
    const count = Math.ceil(innerHeight / ROW_PIXELS) + 2 * SPARE_ROWS;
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
    this.node.style.setProperty("--above", `${first * ROW_PIXELS}px`);
    this.node.style.setProperty("--below", `${(this.rows.length - first - visible.length) * ROW_PIXELS}px`);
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

  private focus(index: number): void {
    if (!this.drawn.has(index)) {
      scrollBy(0, this.node.getBoundingClientRect().top + index * ROW_PIXELS - innerHeight / 2);
      this.draw();
    }
    const node = this.drawn.get(index);
    node?.querySelector("a")?.focus({ preventScroll: true });
    node?.scrollIntoView({ block: "nearest" });
  }

  private makeCurrent(current: number): void {
    this.current = current;
    for (const [index, node] of this.drawn)
      node.querySelector("a")?.setAttribute("tabindex", index === current ? "0" : "-1");
  }

  private row(row: Row, index: number): HTMLTableRowElement {
    const href = this.options.href?.(row);
    const cells = this.columns.map(({ cell, value, isNumber }, place) => {
      const content = place === 0 && href ? element("a", { href }, [cell(row)]) : cell(row);
      const words = value(row);
      return element("td", { class: isNumber ? "number" : "", title: typeof words === "string" ? words : "" }, [
        content,
      ]);
    });
    const look = `${href ? "leads" : ""} ${this.options.look?.(row) ?? ""}`.trim();
    const node = element("tr", { class: look, "aria-rowindex": String(index + 2) }, cells);
    const pointAtRow = () => point(this.options.stretch?.(row) ?? null);
    node.addEventListener("pointerenter", pointAtRow);
    node.addEventListener("focusin", () => {
      this.makeCurrent(index);
      pointAtRow();
    });
    node.addEventListener("click", ({ target }) => {
      const isOnLink = target instanceof Element && target.closest("a");
      if (isOnLink || getSelection()?.isCollapsed === false) return;
      // With the focus on the row, Back brings the keyboard to it again.
      node.querySelector("a")?.focus({ preventScroll: true });
      node.querySelector("a")?.click();
    });
    return node;
  }
}
