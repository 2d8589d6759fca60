// The frame around every screen, and the way from one screen to the next.
import { Chart } from "./chart/chart.ts";
import { type Child, element, link } from "./dom.ts";
import { screenAt, TABS } from "./routes.ts";
import type { PageScreen } from "./screens/screen.ts";
import { data } from "./session.ts";
import { drawTables } from "./table/table.ts";

const KEYS =
  "Click a bar or a row to open it, and drag in the chart to zoom. Arrow keys move in the chart and in tables, [ and ] go to the previous and next turn or request, and Escape goes up.";

const tabs = TABS.map(({ name, href }) => link(href, name));
const lead = element("div", { class: "lead", tabindex: "-1" });
const body = element("div", { class: "body" });
const chart = new Chart();

document.body.append(
  element("header", {}, [
    element("h1", {}, [data.title, element("small", {}, [data.subtitle])]),
    element("nav", { "aria-label": "Screens" }, tabs),
  ]),
  element("main", {}, [lead, chart.node, body]),
  element("footer", { class: "note" }, [KEYS]),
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

/** Where the user was on a screen. The browser cannot restore this itself, since the screen is drawn anew. */
interface Place {
  scrollY: number;
  /** The address of the link that had the focus. */
  focused: string | null;
}

/** By a number that each entry of the browser's history is given when it is first shown. */
const places = new Map<number, Place>();
let shown: { entry: number; screen: PageScreen } | undefined;

function show(): void {
  if (shown) places.set(shown.entry, { scrollY, focused: document.activeElement?.getAttribute("href") ?? null });
  if (history.state === null) history.replaceState(Math.random(), "");
  const { screen, tab } = screenAt(location.hash);
  const hadFocus = document.activeElement;
  shown = { entry: history.state, screen };

  document.title = [screen.title, data.title].filter(Boolean).join(" · ");
  for (const one of tabs) one.ariaCurrent = one.getAttribute("href") === tab ? "page" : null;
  lead.replaceChildren(...[heading(screen), ...screen.lead].filter((child) => child !== null));
  body.replaceChildren(...screen.body.filter((child) => child !== null));
  chart.show(screen.chart);
  // The tables must have their height before the page can scroll, and then they draw the rows at that place.
  drawTables();
  const place = places.get(shown.entry);
  scrollTo(0, place?.scrollY ?? 0);
  drawTables();
  const left = place?.focused && body.querySelector<HTMLElement>(`a[href="${place.focused}"]`);
  if (left || !hadFocus?.isConnected) (left || lead).focus({ preventScroll: true });
}

addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey }) => {
  const isTyping = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  // Some keyboards type a bracket with Ctrl and Alt together.
  if (!shown || isTyping || metaKey || (ctrlKey && !altKey)) return;
  const { previous, next, trail } = shown.screen;
  const href = new Map([
    ["[", previous],
    ["]", next],
    ["Escape", trail.at(-1)?.href],
  ]).get(key);
  if (href) location.assign(href);
});

history.scrollRestoration = "manual";
addEventListener("hashchange", show);
show();
