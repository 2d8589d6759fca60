import { grouped } from "../../support/words.ts";
import { button, element, portion } from "../dom.ts";
import { onPoint } from "../session.ts";
import { type RowOptions, TableBody } from "./body.ts";
import { type ColumnFor, type PageColumn, type TableLayout, tableLayout } from "./columns.ts";
import { type Arrangement, afterClick, inOrder, rowFinder, wantedBy } from "./order.ts";

export interface TableOptions<Row> extends RowOptions<Row> {
  /** Says what the rows are. No two tables of a screen have the same name. */
  name: string;
  rows: readonly Row[];
  columns: readonly ColumnFor<Row>[];
  /** The column to sort by at first, from the largest. */
  sortBy?: string;
  /** Shows only the first so many rows, in whichever order they are, until the user asks for all. */
  most?: number;
}

/** The browser's search finds only the rows that are drawn, so a longer table has a filter of its own. */
const ROWS_WITHOUT_FILTER = 40;

/** The width of a digit in a table, in pixels. */
let digitPixels: number | undefined;

function measureDigit(parent: HTMLElement): number {
  const probe = parent.appendChild(element("div", { style: "width:100ch" }));
  const pixels = probe.offsetWidth / 100;
  probe.remove();
  return pixels;
}

/** How the user left the tables of a screen, by their names. */
export type TableStates = Record<string, { arrangement: Arrangement; focused: number | null }>;

/** A table that can be sorted and filtered, that drops columns to fit, and that draws only what is on the screen. */
class Table<Row> {
  readonly node: HTMLElement;
  readonly body: TableBody<Row>;
  private readonly columns: PageColumn<Row>[];
  private readonly head = element("tr");
  private readonly grid: HTMLElement;
  private readonly count = element("output", { class: "note" });
  private readonly input = element("input", { type: "search", placeholder: "Filter" });
  private readonly filter = element("div", { class: "filter" }, [this.input, this.count]);
  private readonly opener: HTMLElement;
  readonly name: string;
  arrangement: Arrangement;
  private width = 0;
  private layout: TableLayout<Row> = { fitted: [], below: null, room: 0 };
  private find: (wanted: string) => readonly Row[] = () => [];

  constructor(private readonly options: TableOptions<Row>) {
    const { name, rows, columns, sortBy = null } = options;
    this.name = name;
    this.columns = columns.flatMap((columnFor) => columnFor(rows) ?? []);
    this.arrangement = { by: sortBy, descending: true, filter: "", isOpened: false };
    this.body = new TableBody(options);
    this.grid = element("table", { "aria-label": name }, [element("thead", {}, [this.head]), this.body.node]);
    this.input.ariaLabel = `Filter: ${name}`;
    this.input.addEventListener("input", () => this.arrange({ ...this.arrangement, filter: this.input.value }));
    this.opener = button([], () => this.arrange({ ...this.arrangement, isOpened: !this.arrangement.isOpened }), {
      class: "opener",
    });
    this.node = element("div", { class: "rows" }, [this.filter, this.grid, this.opener]);
  }

  draw(): void {
    if (this.node.clientWidth === this.width) {
      this.body.draw();
      return;
    }
    this.width = this.node.clientWidth;
    digitPixels ??= measureDigit(this.node);
    this.layout = tableLayout(this.columns, this.width / digitPixels);
    this.find = rowFinder(this.options.rows, this.layout);
    this.input.value = this.arrangement.filter;
    this.arrange(this.arrangement);
  }

  private arrange(arrangement: Arrangement): void {
    const { rows: all, most = all.length } = this.options;
    const count = arrangement.isOpened ? all.length : most;
    this.filter.hidden = count <= ROWS_WITHOUT_FILTER;
    this.opener.hidden = all.length <= most;
    this.opener.textContent = arrangement.isOpened ? "Show fewer" : `Show all ${grouped(all.length)}`;
    this.arrangement = arrangement;
    const { fitted, room } = this.layout;
    const wanted = this.filter.hidden ? "" : wantedBy(arrangement);
    const rows = inOrder(this.find(wanted), this.columns, arrangement).slice(0, count);
    this.head.replaceChildren(...fitted.map(({ column, width }) => this.heading(column, portion(width, room))));
    this.grid.setAttribute("aria-rowcount", String(rows.length + 1));
    this.count.textContent = `${rows.length < all.length ? `${grouped(rows.length)} of ` : ""}${grouped(all.length)} rows`;
    this.body.show(rows, this.layout, wanted);
  }

  private heading(column: PageColumn<Row>, share: string): HTMLElement {
    const { by, descending } = this.arrangement;
    const sorted = by !== column.title ? "" : descending ? "descending" : "ascending";
    const sort = () => {
      this.arrange(afterClick(this.arrangement, column));
      [...this.head.querySelectorAll("button")].find((one) => one.textContent === column.title)?.focus();
    };
    const attributes = { scope: "col", class: column.isNumber ? "number" : "", style: `width:${share}` };
    return element("th", { ...attributes, "aria-sort": sorted }, [button([column.title], sort)]);
  }
}

let tables: (Pick<Table<unknown>, "node" | "name" | "arrangement" | "draw"> & {
  body: Pick<TableBody<unknown>, "light" | "focus" | "focused">;
})[] = [];

/** A table is empty until it stands in the document and `drawTables` is called. */
export function sortableTable<Row>(options: TableOptions<Row>): HTMLElement {
  const made = new Table(options);
  tables.push(made);
  return made.node;
}

export function drawTables(): void {
  tables = tables.filter(({ node }) => node.isConnected);
  for (const one of tables) one.draw();
}

export const tableStates = (): TableStates =>
  Object.fromEntries(tables.map(({ name, arrangement, body }) => [name, { arrangement, focused: body.focused }]));

/** Comes before the tables are first drawn. */
export function arrangeTables(states: TableStates): void {
  for (const one of tables) one.arrangement = states[one.name]?.arrangement ?? one.arrangement;
}

export function focusTables(states: TableStates): void {
  for (const { name, body } of tables) {
    const row = states[name]?.focused;
    if (typeof row === "number") body.focus(row);
  }
}

addEventListener("scroll", drawTables);
addEventListener("resize", drawTables);
onPoint((stretch) => {
  for (const { body } of tables) body.light(stretch);
});
