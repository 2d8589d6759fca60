// The pieces that several screens are made of.
import { grouped } from "../support/words.ts";
import { duration, percent } from "../views/kit/formats.ts";
import type { Counts, PageLine, Slice, TimeParts } from "../views/page/data.ts";
import { button, type Child, element, leadingRow, link, portion, swatch } from "./dom.ts";
import { at, categoryHref, data, type PageSpan, turnOf } from "./session.ts";

/** What stands between backticks is a command. */
export function note(text: string): Child {
  const pieces = text.split("`").map((piece, index) => (index % 2 === 1 ? element("code", {}, [piece]) : piece));
  return text ? element("p", { class: "note" }, pieces) : null;
}

export function section(title: string, children: readonly Child[], more?: { name: string; href: string }): HTMLElement {
  const heading = element("h2", {}, [
    title,
    more ? element("a", { class: "more", href: more.href }, [more.name]) : null,
  ]);
  return element("section", {}, [heading, ...children]);
}

/** Side by side where there is room. */
export const columns = (...sections: Child[]): HTMLElement => element("div", { class: "columns" }, sections);

/** A figure with its name and a remark. One without a value is left out. */
export type Fact = [name: string, value: Child, remark?: string];

export function facts(list: readonly Fact[]): HTMLElement {
  const cards = list.map(([name, value, remark]) =>
    value
      ? element("div", {}, [
          element("dt", {}, [name]),
          element("dd", {}, [value, remark ? element("small", {}, [remark]) : null]),
        ])
      : null,
  );
  return element("dl", { class: "facts" }, cards);
}

export const known = (amount: number | null): string => (amount === null ? "unknown" : grouped(amount));

/** A tilde marks a time that is worked out from the lines around it. */
export const timeText = (ms: number | null, inferred = false): string =>
  ms === null ? "unknown" : (inferred ? "~" : "") + duration(ms);

// Sweden writes dates as ISO does.
const CLOCK = new Intl.DateTimeFormat("sv-SE", { dateStyle: "short", timeStyle: "medium" });

/** Every time on the page is in the reader's time zone, which the heading names. */
export const TIME_ZONE = CLOCK.resolvedOptions().timeZone;

/** 2026-03-02 14:35:07 */
export const clock = (time: number | null): string => (time === null ? "" : CLOCK.format(time));

/** When a span began. */
export const startText = (span: PageSpan): string =>
  span.startMs === null || span.ms === null
    ? ""
    : (span.inferred ? "~" : "") + clock(turnOf(span).originAt + span.startMs);

export function usageFacts({
  total,
  input,
  cached,
  uncached,
  cacheWrite,
  output,
  reasoning,
  costText,
}: Counts): Fact[] {
  if (input === null) return [["Tokens", "not recorded"]];
  return [
    ["Tokens", known(total)],
    ["Input", known(input), input > 0 ? `${percent(cached ?? 0, input)} cached` : ""],
    ["Uncached input", known(uncached), cacheWrite ? `${grouped(cacheWrite)} written to the cache` : ""],
    ["Output", known(output), reasoning ? `${grouped(reasoning)} of reasoning` : ""],
    ["API-price equivalent", costText, costText.endsWith("+") ? "at least: some tokens have no price" : ""],
  ];
}

/** One bar, divided among the shares. */
export function stack(shares: readonly Slice[], whole: number): HTMLElement {
  const pieces = shares.map(({ name, colour, amount }) =>
    amount > 0
      ? element("i", { title: name, style: `background:var(--${colour});width:${portion(amount, whole)}` })
      : null,
  );
  return element("div", { class: "stack" }, pieces);
}

/** How a whole divides: a line for each share, with its figure and its bar. */
export function breakdown(
  shares: readonly (Slice & { href?: string })[],
  whole: number | null,
  format: (amount: number) => string = grouped,
): HTMLElement {
  const lines = shares
    .filter(({ amount }) => amount > 0)
    .sort((a, b) => b.amount - a.amount)
    .map((share) =>
      element("tr", {}, [
        element("th", { scope: "row" }, [swatch(share.colour), link(share.href ?? null, share.name)]),
        element("td", { class: "number" }, [format(share.amount)]),
        element("td", { class: "number note" }, [percent(share.amount, whole ?? 0)]),
        element("td", {}, [stack([share], whole ?? 0)]),
      ]),
    );
  for (const line of lines) leadingRow(line);
  return element("table", { class: "breakdown" }, [element("tbody", {}, lines)]);
}

/** What all requests carried. Each category leads to its items. */
export const categoryBreakdown = (): HTMLElement =>
  breakdown(
    data.categories.map((category, index) => ({ ...category, href: categoryHref(index) })),
    data.totals.input,
  );

export const timeShares = ({ modelMs, toolsMs, waitingMs, otherMs }: TimeParts): Slice[] => [
  { name: "model", colour: "sample", amount: modelMs ?? 0 },
  { name: "tools", colour: "tool", amount: toolsMs ?? 0 },
  { name: "waiting for you", colour: "waiting", amount: waitingMs ?? 0 },
  { name: "other", colour: "other", amount: otherMs ?? 0 },
];

/** The page does not hold the rollout's lines, so it gives the command that prints one. */
export function lineCommand({ file, line }: PageLine): HTMLElement {
  const { name, command: start } = at(data.files, file);
  const command = `${start}${line}`;
  const code = element("code", { title: command }, [command]);
  const copy = button(["Copy"], () => {
    getSelection()?.selectAllChildren(code);
    // Where the browser denies the clipboard, the command stays selected for the user to copy.
    navigator.clipboard?.writeText(command).then(
      () => copy.replaceChildren("Copied"),
      () => {},
    );
  });
  return element("span", { class: "command" }, [element("span", {}, [`line ${line} of ${name}`]), code, copy]);
}

/** Text from the conversation. */
export const quote = (text: string): Child => (text ? element("pre", { tabindex: "0" }, [text]) : null);

/** A line of short facts, parted by dots. */
export function byline(...pieces: Child[]): HTMLElement {
  const spans = pieces.map((piece) => (piece ? element("span", {}, [piece]) : null));
  return element("p", { class: "byline" }, spans);
}
