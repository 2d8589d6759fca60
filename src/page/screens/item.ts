import { grouped } from "../../support/words.ts";
import { percent } from "../../views/kit/formats.ts";
import { element, link, swatch } from "../dom.ts";
import { byline, facts, lineCommand, note, quote, section } from "../parts.ts";
import { at, data, lifeOf, type PageItem, requestHref, requests, spans, turnOf } from "../session.ts";
import { spanWaterfall } from "../waterfall.ts";
import { type PageScreen, trailTo } from "./screen.ts";

export function itemScreen(item: PageItem): PageScreen {
  const { label, tokens, carried, file, line, text } = item;
  const category = at(data.categories, item.category);
  const [first, last] = [at(requests(), item.first), at(requests(), item.last)];
  const call = spans().filter((span) => span.item === item.index);
  return {
    title: label,
    trail: [...trailTo(turnOf(first)), { name: `Request ${first.number}`, href: requestHref(first) }],
    lead: [
      byline(
        element("span", {}, [swatch(category.colour), category.name]),
        file === null || line === null ? "no line of the rollout holds it" : lineCommand({ file, line }),
      ),
      facts([
        ["Size", `~${grouped(tokens)}`, "tokens"],
        ["Carried", `~${grouped(carried)}`, `${percent(carried, data.totals.input ?? 0)} of all input`],
        ["Requests", grouped(item.requests)],
        ["First request", link(requestHref(first), first.number)],
        ["Last request", link(requestHref(last), last.number)],
      ]),
    ],
    chart: { stacking: "context", chosen: lifeOf(item) },
    body: [
      call.length > 0 ? section("The call", spanWaterfall("Span of an item", call)) : null,
      text
        ? section("How it begins", [quote(text)])
        : note("The command above prints the item. Its text is in the page only with --content."),
    ],
  };
}
