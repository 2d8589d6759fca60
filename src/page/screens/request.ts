import type { Child } from "../dom.ts";
import { breakdown, byline, columns, facts, note, section, showCommand, timeText, usageFacts } from "../parts.ts";
import {
  at,
  data,
  type Item,
  items,
  only,
  type Request,
  requestHref,
  requests,
  type Span,
  spans,
  turnOf,
} from "../session.ts";
import { itemTable } from "../tables.ts";
import { waterfall } from "../waterfall.ts";
import { compactionCard, missCard, noticeCards } from "./events.ts";
import type { Screen } from "./screen.ts";
import { trailTo } from "./turn.ts";

const NEW_ITEMS_SHOWN = 7;

/** The request's own span, those of its calls, and those of the turns that they prompted. */
function spansOf({ index, span }: Request): Span[] {
  const all = spans();
  const { depth } = at(all, span);
  const belongs = (one: Span | undefined) => one && (one.request === index || one.depth > depth);
  let end = span;
  while (belongs(all[end])) end++;
  return all.slice(span, end);
}

function neighbour(request: Request, step: number): string | undefined {
  const other = requests()[request.index + step];
  return other && turnOf(other).thread === turnOf(request).thread ? requestHref(other) : undefined;
}

function itemsIn({ sample, onlyItems }: Request): Item[] {
  if (sample === null) return [];
  const sampleOf = (request: number) => at(requests(), request).sample ?? 0;
  return (
    onlyItems?.map((item) => at(items(), item)) ??
    items().filter(({ first, last }) => sampleOf(first) <= sample && sample <= sampleOf(last))
  );
}

function inputSections(request: Request): Child[] {
  const { index, input, parts } = request;
  const carried = itemsIn(request);
  if (carried.length === 0) return [];
  const added = carried.filter(({ first }) => first === index);
  const shares = data.categories.map((category, place) => ({ ...category, amount: parts[place] ?? 0 }));
  const hasOlder = added.length > 0 && added.length < carried.length;
  return [
    columns(
      section("What its input was made of", [breakdown(shares, input)]),
      hasOlder
        ? section("New in its input", [
            itemTable({ name: "New items", rows: added, sortBy: "Size", most: NEW_ITEMS_SHOWN }),
          ])
        : null,
    ),
    section("Everything in its input", [
      note("The input is recorded; how it divides among its items is estimated."),
      itemTable({ name: "Items of a request", rows: carried, sortBy: "Size" }),
    ]),
  ];
}

export function requestScreen(request: Request): Screen {
  const { index, number, settings, missing } = request;
  const { ms, inferred } = at(spans(), request.span);
  const ofRequest = <Row extends { request: number | null }>(rows: Row[]) =>
    rows.filter((row) => row.request === index);
  return {
    title: `Request ${number}`,
    trail: trailTo(turnOf(request)),
    previous: neighbour(request, -1),
    next: neighbour(request, 1),
    lead: [
      byline(settings, showCommand(request)),
      facts([...usageFacts(request), ["Time", timeText(ms, inferred)]]),
      note(missing),
    ],
    chart: { chosen: only(index) },
    body: [
      ...ofRequest(data.compactions).map(compactionCard),
      ...ofRequest(data.misses).map(missCard),
      ...noticeCards(ofRequest(data.notices)),
      section("What happened when", waterfall("Spans of a request", spansOf(request))),
      ...inputSections(request),
    ],
  };
}
