import { grouped } from "../../support/words.ts";
import { button, element } from "../dom.ts";
import { onPoint } from "../session.ts";
import { type RowOptions, TableBody } from "./body.ts";
import { type ColumnFor, fittedColumns, type PageColumn } from "./columns.ts";
import { type Arrangement, afterClick, arranged } from "./order.ts";

export interface TableOptions<Row> extends RowOptions<Row> {
  /** Says what the rows are. A table of that name keeps its order and filter while the user is elsewhere. */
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

const arrangements = new Map<string, Arrangement>();

/** A table that can be sorted and filtered, that drops columns to fit, and that draws only what is on the screen. */
class Table<Row> {
  readonly node: HTMLElement;
  readonly body: TableBody<Row>;
  private readonly columns: PageColumn<Row>[];
  private readonly head = element("tr");
  private readonly grid: HTMLElement;
  private readonly count = element("output", { class: "note" });
  private readonly filter: HTMLElement;
  private readonly opener: HTMLElement;
  private arrangement: Arrangement;
  private width = 0;

  constructor(private readonly options: TableOptions<Row>) {
    const { name, rows, columns, sortBy = null } = options;
    this.columns = columns.flatMap((columnFor) => columnFor(rows) ?? []);
    this.arrangement = arrangements.get(name) ?? { by: sortBy, descending: true, filter: "", isOpened: false };
    this.body = new TableBody(options);
    this.grid = element("table", { "aria-label": name }, [element("thead", {}, [this.head]), this.body.node]);
    this.filter = this.filterBox();
    this.opener = button([], () => this.arrange({ ...this.arrangement, isOpened: !this.arrangement.isOpened }), {
      class: "opener",
    });
    this.node = element("div", { class: "rows" }, [this.filter, this.grid, this.opener]);
  }

  draw(): void {
    if (this.node.clientWidth === this.width) this.body.draw();
    else this.arrange(this.arrangement);
  }

  private arrange(arrangement: Arrangement): void {
    const { name, rows: all, most = all.length } = this.options;
    const count = arrangement.isOpened ? all.length : most;
    this.filter.hidden = count <= ROWS_WITHOUT_FILTER;
    this.opener.hidden = all.length <= most;
    this.opener.textContent = arrangement.isOpened ? "Show fewer" : `Show all ${grouped(all.length)}`;
    this.arrangement = arrangement;
    arrangements.set(name, arrangement);
    this.width = this.node.clientWidth;
    digitPixels ??= measureDigit(this.node);
    const fitted = fittedColumns(this.columns, this.width / digitPixels);
    const rows = arranged(all, this.columns, this.filter.hidden ? { ...arrangement, filter: "" } : arrangement).slice(
      0,
      count,
    );
    this.head.replaceChildren(...fitted.map(({ column, share }) => this.heading(column, share)));
    this.grid.setAttribute("aria-rowcount", String(rows.length + 1));
    this.count.textContent = `${rows.length < all.length ? `${grouped(rows.length)} of ` : ""}${grouped(all.length)} rows`;
    this.body.show(
      rows,
      fitted.map(({ column }) => column),
    );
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

  private filterBox(): HTMLElement {
    const label = `Filter: ${this.options.name}`;
    const input = element("input", { type: "search", placeholder: "Filter", "aria-label": label });
    input.value = this.arrangement.filter;
    input.addEventListener("input", () => this.arrange({ ...this.arrangement, filter: input.value }));
    return element("div", { class: "filter" }, [input, this.count]);
  }
}

let tables: { node: HTMLElement; draw(): void; body: Pick<TableBody<unknown>, "light"> }[] = [];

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

addEventListener("scroll", drawTables);
addEventListener("resize", drawTables);
onPoint((stretch) => {
  for (const { body } of tables) body.light(stretch);
});
