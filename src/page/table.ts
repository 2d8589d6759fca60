import type { PageRow, PageTable } from "../views/page/data.ts";
import { element } from "./dom.ts";

/** A row's requests are built when it is first opened, which keeps a long session quick. */
function opener(text: string, row: HTMLElement, detail: PageTable, columns: number): HTMLElement {
  const button = element("button", { type: "button", "aria-expanded": "false", title: text }, [text]);
  let opened: HTMLElement | undefined;
  button.addEventListener("click", () => {
    const open = button.getAttribute("aria-expanded") === "false";
    button.setAttribute("aria-expanded", String(open));
    opened ??= element("tr", { class: "detail" }, [element("td", { colspan: String(columns) }, [table(detail)])]);
    if (open) row.after(opened);
    else opened.remove();
  });
  return button;
}

function tableRow({ cells, look, detail }: PageRow, { columns }: PageTable): HTMLElement {
  const row = element("tr", { class: look ?? "" });
  for (const [index, text] of cells.entries()) {
    const content = index === 0 && detail ? opener(text, row, detail, cells.length) : text;
    row.append(element("td", { class: columns[index]?.numeric ? "number" : "" }, [content]));
  }
  return row;
}

export function table(data: PageTable): HTMLElement {
  const head = data.columns.map(({ title, numeric }) =>
    element("th", { scope: "col", class: numeric ? "number" : "" }, [title]),
  );
  const body = data.rows.map((row) => tableRow(row, data));
  return element("div", { class: "scroll" }, [
    element("table", {}, [element("thead", {}, [element("tr", {}, head)]), element("tbody", {}, body)]),
  ]);
}
