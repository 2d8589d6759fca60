// The frame around every screen, and the way from one screen to the next.
import { Chart } from "./chart/chart.ts";
import { type Child, element, link } from "./dom.ts";
import { clock, TIME_ZONE } from "./parts.ts";
import { routeOf, TABS } from "./routes.ts";
import type { PageScreen } from "./screens/screen.ts";
import { data } from "./session.ts";
import { arrangeTables, drawTables, focusTables, tableStates } from "./table/table.ts";
import { type ScreenState, screenStates, storeScreenStates, type Visit, visitOf } from "./visits.ts";

const HELP = matchMedia("(hover: none)").matches
  ? "Tap a bar or a row to open it. Drag across the chart, or pinch it, to zoom."
  : "Click a bar or a row to open it, and drag in the chart to zoom. Arrow keys move in the chart and in tables, [ and ] go to the previous and next turn or request, and Escape returns to where you opened a screen.";

const subtitle = [data.subtitle, clock(data.startedAt), `times in ${TIME_ZONE}`].filter(Boolean).join(" · ");
const tabs = TABS.map(({ name, href }) => element("a", { href }, [name]));
const lead = element("div", { class: "lead", tabindex: "-1" });
const body = element("div", { class: "body" });
const chart = new Chart();
const main = element("main", {}, [lead, chart.node, body]);

document.body.append(
  element("header", {}, [
    element("h1", {}, [data.title, element("small", {}, [subtitle])]),
    element("nav", { "aria-label": "Screens" }, tabs),
  ]),
  main,
  element("footer", { class: "note" }, [HELP]),
);

function heading({ title, trail, previous, next }: PageScreen): Child {
  if (!title) return null;
  const steps = trail.map(({ name, href }) => element("li", {}, [link(href, name)]));
  const arrow = (href: string | undefined, rel: string, words: string) =>
    element("a", { href: href ?? "", rel }, [words]);
  return element("div", { class: "heading" }, [
    element("ol", { "aria-label": "Way here" }, [...steps, element("li", {}, [element("h2", {}, [title])])]),
    previous || next
      ? element("div", { class: "switch" }, [arrow(previous, "prev", "‹ Previous"), arrow(next, "next", "Next ›")])
      : null,
  ]);
}

let shown: Visit | undefined;

const linksOutsideRows = (): HTMLElement[] => [...main.querySelectorAll<HTMLElement>("a:not(.rows a)")];

function leave({ href }: Visit): ScreenState {
  const link = linksOutsideRows().indexOf(document.activeElement as HTMLElement);
  const state = { scrollY, tables: tableStates(), chart: chart.state(), link };
  screenStates.set(href, state);
  return state;
}

function show(): void {
  const left = shown && leave(shown);
  shown = visitOf(routeOf(location.hash), shown);
  const { href, screen, isReturn } = shown;
  const before = screenStates.get(href);
  const state = isReturn ? before : undefined;

  document.title = [screen.title, data.title].filter(Boolean).join(" · ");
  const tab = screen.trail[0]?.href ?? href;
  for (const one of tabs) one.ariaCurrent = one.getAttribute("href") === tab ? "page" : null;
  lead.replaceChildren(...[heading(screen), ...screen.lead].filter((child) => child !== null));
  body.replaceChildren(...screen.body.filter((child) => child !== null));
  if (left && document.activeElement === document.body) lead.focus({ preventScroll: true });
  chart.show(screen.chart, state?.chart);
  // From one request to the next, a table keeps its order.
  arrangeTables({ ...left?.tables, ...before?.tables });
  // The tables must have their height before the page can scroll, and then they draw the rows at that place.
  drawTables();
  scrollTo(0, state?.scrollY ?? 0);
  drawTables();
  if (!state) return;
  linksOutsideRows()[state.link]?.focus({ preventScroll: true });
  focusTables(state.tables);
}

addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey }) => {
  const isTyping = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  // Some keyboards type a bracket with Ctrl and Alt together.
  if (!shown || isTyping || metaKey || (ctrlKey && !altKey)) return;
  const { previous, next, trail } = shown.screen;
  const href = new Map([
    ["[", previous],
    ["]", next],
    ["Escape", shown.openers.at(-1) ?? trail.at(-1)?.href],
  ]).get(key);
  if (href) location.assign(href);
});

history.scrollRestoration = "manual";
addEventListener("hashchange", show);
addEventListener("pagehide", () => {
  if (shown) leave(shown);
  storeScreenStates();
});
show();
