import type { Child } from "../dom.ts";
import {
  breakdown,
  byline,
  columns,
  facts,
  lineCommand,
  note,
  section,
  startText,
  timeText,
  usageFacts,
} from "../parts.ts";
import {
  at,
  data,
  items,
  only,
  type PageItem,
  type PageRequest,
  type PageSpan,
  requestHref,
  requests,
  spans,
  turnOf,
} from "../session.ts";
import { tableOfItems } from "../tables.ts";
import { spanWaterfall } from "../waterfall.ts";
import { compactionCard, missCard, noticeCards } from "./events.ts";
import { type PageScreen, trailTo } from "./screen.ts";

const NEW_ITEMS_SHOWN = 7;

/** The request's own span, those of its calls, and those of the turns that they prompted. */
function spansOf({ index, span }: PageRequest): PageSpan[] {
  const all = spans();
  const { depth } = at(all, span);
  const belongs = (one: PageSpan | undefined) => one && (one.request === index || one.depth > depth);
  let end = span;
  while (belongs(all[end])) end++;
  return all.slice(span, end);
}

function neighbour(request: PageRequest, step: number): string | undefined {
  const other = requests()[request.index + step];
  return other && turnOf(other).thread === turnOf(request).thread ? requestHref(other) : undefined;
}

/** What a request carried, each item with the size that it had then. */
function itemsIn({ sample, onlyItems }: PageRequest): PageItem[] {
  if (sample === null) return [];
  if (onlyItems) return onlyItems.map(([item, tokens]) => ({ ...at(items(), item), tokens }));
  const sampleOf = (request: number) => at(requests(), request).sample ?? 0;
  return items()
    .filter(({ first, last }) => sampleOf(first) <= sample && sample <= sampleOf(last))
    .map((item) => ({ ...item, tokens: item.resizes?.findLast(([from]) => from <= sample)?.[1] ?? item.tokens }));
}

function inputSections(request: PageRequest): Child[] {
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
            tableOfItems({ name: "New items", rows: added, sortBy: "Size", most: NEW_ITEMS_SHOWN }),
          ])
        : null,
    ),
    section("Everything in its input", [
      note("The sizes add up to the input, which is recorded. How it divides among the items is estimated."),
      tableOfItems({ name: "Items of a request", rows: carried, sortBy: "Size" }),
    ]),
  ];
}

export function requestScreen(request: PageRequest): PageScreen {
  const { index, number, settings, missing } = request;
  const span = at(spans(), request.span);
  const ofRequest = <Row extends { request: number | null }>(rows: Row[]) =>
    rows.filter((row) => row.request === index);
  return {
    title: `Request ${number}`,
    trail: trailTo(turnOf(request)),
    previous: neighbour(request, -1),
    next: neighbour(request, 1),
    lead: [
      byline(startText(span), settings, request.notes, lineCommand(request)),
      facts([...usageFacts(request), ["Time", timeText(span.ms, span.inferred)]]),
      note(missing),
    ],
    chart: { chosen: only(index) },
    body: [
      ...ofRequest(data.compactions).map(compactionCard),
      ...ofRequest(data.misses).map(missCard),
      ...noticeCards(ofRequest(data.notices)),
      section("What happened when", spanWaterfall("Spans of a request", spansOf(request))),
      ...inputSections(request),
    ],
  };
}
