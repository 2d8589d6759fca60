import type { PageData } from "../views/page/data.ts";
import { drawChart } from "./chart.ts";
import { chooser, element } from "./dom.ts";
import { table } from "./table.ts";
import { waterfall } from "./waterfall.ts";

const data: PageData = JSON.parse(document.getElementById("data")?.textContent ?? "{}");
const main = document.querySelector("main") ?? document.body;
const note = (text: string) => element("p", { class: "note" }, [text]);

function section(id: string, title: string, ...children: (Node | null)[]): HTMLElement {
  return main.appendChild(element("section", { id }, [element("h2", {}, [title]), ...children]));
}

function header(): void {
  document.title = data.title;
  const facts = data.facts.map(({ label, value }) =>
    element("div", {}, [element("dt", {}, [label]), element("dd", {}, [value])]),
  );
  main.append(element("header", {}, [element("h1", {}, [data.title]), note(data.subtitle), element("dl", {}, facts)]));
}

function contextSection(): void {
  if (data.charts.length === 0) return;
  const label = "The input of each request, stacked by category. The arrow keys move from request to request.";
  const holder = element("div", { class: "chart", tabindex: "0", role: "group", "aria-label": label });
  const caption = note("");
  section("context", "What filled the context", holder, caption);
  let shown = 0;
  let remove = () => {};
  const show = (index: number) => {
    const chart = data.charts[index];
    if (!chart) return;
    shown = index;
    remove();
    remove = drawChart(holder, chart);
    const window = chart.window ? `The window is ${chart.window.toLocaleString("en-US")} tokens. ` : "";
    caption.textContent = `${window}▼ compaction, ◆ SafetyBuffering notice. Drag to zoom, double-click to go back.`;
  };
  holder.before(
    chooser(
      "Thread",
      data.charts.map(({ name }) => name),
      0,
      show,
    ) ?? "",
  );
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => show(shown));
}

function waterfallSection(): void {
  if (data.waterfalls.length === 0) return;
  const holder = element("div", { class: "waterfall", tabindex: "0", role: "group", "aria-label": "The turn's spans" });
  const show = (index: number) => holder.replaceChildren(waterfall(data.waterfalls[index]?.spans ?? []));
  const choice = chooser(
    "Turn",
    data.waterfalls.map(({ name }) => name),
    data.costliestWaterfall,
    show,
  );
  section(
    "waterfall",
    "What happened when",
    choice,
    holder,
    note("~ marks a time that is inferred from the lines around it."),
  );
}

header();
contextSection();
section("turns", "Turns", table(data.turns), ...data.turnNotes.map(note));
waterfallSection();
section(
  "reconciliation",
  "Why other figures differ",
  element(
    "div",
    { class: "accounts" },
    data.accounts.map((account) => element("div", {}, [element("h3", {}, [account.title]), table(account.table)])),
  ),
  element(
    "ul",
    {},
    data.accountNotes.map((text) => element("li", {}, [text])),
  ),
);
if (data.items.rows.length > 0) {
  section(
    "items",
    "Costliest items",
    note("An item is paid for again in every request that carries it."),
    table(data.items),
  );
}
