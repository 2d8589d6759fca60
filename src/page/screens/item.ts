// An item of the context, the items of a category or a tool, and a tool call, whose arguments and output are items.
import { grouped } from "../../support/words.ts";
import { duration, percent } from "../../views/kit/formats.ts";
import { type Child, element, link, swatch } from "../dom.ts";
import { byline, facts, lineCommand, note, quote, section, startText, timeText } from "../parts.ts";
import {
  at,
  callHref,
  data,
  items,
  lifeOf,
  only,
  type PageItem,
  type PageSpan,
  requestHref,
  requests,
  spans,
} from "../session.ts";
import { tableOfItems } from "../tables.ts";
import { type PageScreen, trailToPlace } from "./screen.ts";

export const ITEMS_NOTE =
  "An item is paid for again in every request that carries it. Each request's input is recorded; how it divides among its items is estimated.";

const NEEDS_CONTENT = "Its text is in the page only with --content. The command above prints its line.";

const shareOfInput = (carried: number): string => `${percent(carried, data.totals.input ?? 0)} of all input`;

function beginning({ text, whyNoText, call, tool }: PageItem): Child {
  if (whyNoText) return note(`It has no text. ${whyNoText}`);
  if (!data.hasContent) return note(NEEDS_CONTENT);
  const span = call === null ? null : at(spans(), call);
  const start = span ? (tool === null ? span.arguments : span.result) : text || null;
  if (start === null) return note("The page keeps no text of such an item. The command above prints its line.");
  return start ? section("How it begins", [quote(start)]) : note("It has no text, since it is empty.");
}

export function itemScreen(item: PageItem): PageScreen {
  const { label, tokens, resizes, carried, file, line } = item;
  const category = at(data.categories, item.category);
  const [first, last] = [at(requests(), item.first), at(requests(), item.last)];
  const call = item.call === null ? null : at(spans(), item.call);
  const lastSize = resizes?.at(-1)?.[1];
  return {
    title: label,
    trail: trailToPlace(item),
    lead: [
      byline(
        element("span", {}, [swatch(category.colour), category.name]),
        call && link(callHref(call), "the call"),
        file === null || line === null ? "no line of the rollout holds it" : lineCommand({ file, line }),
      ),
      facts([
        [
          "Size",
          `~${grouped(tokens)}`,
          lastSize === undefined ? "tokens" : `tokens, and ~${grouped(lastSize)} in the end`,
        ],
        ["Carried", `~${grouped(carried)}`, shareOfInput(carried)],
        ["Requests", grouped(item.requests)],
        ["First request", link(requestHref(first), first.number)],
        ["Last request", link(requestHref(last), last.number)],
      ]),
    ],
    chart: { stacking: "context", chosen: lifeOf(item) },
    body: [beginning(item)],
  };
}

/** The items of one category or one tool, which together were carried so much. */
export function itemsScreen(title: string, carried: number, belongs: (item: PageItem) => boolean): PageScreen {
  const rows = items().filter(belongs);
  return {
    title,
    trail: [{ name: "Context", href: "#context" }],
    lead: [
      facts([
        ["Items", grouped(rows.length)],
        ["Carried", `~${grouped(carried)}`, shareOfInput(carried)],
      ]),
    ],
    body: [note(ITEMS_NOTE), tableOfItems({ name: `Items of ${title}`, rows, sortBy: "Carried" })],
  };
}

export function callScreen(call: PageSpan): PageScreen {
  const { index, label, ms, inferred, waitedMs, personMs, error, request } = call;
  const rows = items().filter((item) => item.call === index);
  const textSection = (title: string, text: string | null) => (text ? section(title, [quote(text)]) : null);
  return {
    title: label,
    trail: trailToPlace(call),
    lead: [
      byline(startText(call), lineCommand(call)),
      facts([
        ["Time", timeText(ms, inferred)],
        ["Waited to start", waitedMs ? duration(waitedMs) : null, personMs ? `${duration(personMs)} for you` : ""],
        ["Outcome", error || "completed"],
      ]),
    ],
    chart: request === null ? undefined : { chosen: only(request) },
    body: [
      section("What it added to the context", [
        rows.length > 0
          ? tableOfItems({ name: "Items of a call", rows })
          : note("No request with recorded usage carried its arguments or its output."),
      ]),
      textSection("How its arguments begin", call.arguments),
      textSection("How its output begins", call.result),
      data.hasContent ? null : note(NEEDS_CONTENT),
    ],
  };
}
