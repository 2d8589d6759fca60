// The tables of turns, requests and items, which several screens show.
import { dollars, duration, percent } from "../views/kit/formats.ts";
import type { Counts, MissRow } from "../views/page/data.ts";
import { element, swatch } from "./dom.ts";
import { timeText } from "./parts.ts";
import {
  at,
  data,
  type Item,
  itemHref,
  lifeOf,
  only,
  type Request,
  requestHref,
  requestNumber,
  requestOf,
  requests,
  spans,
  stretchOf,
  type Turn,
  turnHref,
  turnNumber,
  turnOf,
} from "./session.ts";
import { amount, type ColumnFor, text } from "./table/columns.ts";
import { type TableOptions, table } from "./table/table.ts";

type Choices<Row> = Pick<TableOptions<Row>, "name" | "rows" | "sortBy" | "most">;

export const usageColumns = <Row extends Counts>(): ColumnFor<Row>[] => [
  amount("Input", ({ input }) => input, { rank: 6 }),
  amount("Cached", ({ input, cached }) => (input ? (cached ?? 0) / input : null), {
    rank: 5,
    format: (share) => percent(share, 1),
    unknown: "",
  }),
  amount("Uncached", ({ uncached }) => uncached, { rank: 2, bar: "uncached" }),
  amount("Output", ({ output }) => output, { rank: 7 }),
  amount("Total", ({ total }) => total, { bar: "accent" }),
  amount("Cost", ({ cost }) => cost, { rank: 1, format: dollars }),
];

export const turnName = text<Turn>("Turn", (turn) => `${turnNumber(turn)} ${turn.label}`.trim(), {
  grow: 1,
  cell: (turn) => element("span", {}, [element("b", {}, [turnNumber(turn)]), ` ${turn.label}`]),
});

export const turnRows = {
  href: turnHref,
  stretch: stretchOf,
  look: ({ parent }: Turn) => (parent === null ? "" : "nested"),
};

export function turnTable(choices: Choices<Turn>): HTMLElement {
  const columns: ColumnFor<Turn>[] = [
    turnName,
    text("Notes", ({ notes }) => notes, { rank: 4, grow: 0.4 }),
    amount("Requests", (turn) => turn.requests, { rank: 8 }),
    ...usageColumns<Turn>(),
    amount("Context left", ({ contextLeft }) => contextLeft, { rank: 9, format: (left) => `${left}%`, unknown: "" }),
    amount("Time", ({ ms }) => ms, { rank: 3, format: duration, unknown: "unknown", bar: "other" }),
  ];
  return table({ ...choices, ...turnRows, columns });
}

const requestName = text<Request>("Request", requestNumber);

export function requestTable(choices: Choices<Request>): HTMLElement {
  const spanOf = ({ span }: Request) => at(spans(), span);
  const columns: ColumnFor<Request>[] = [
    requestName,
    text("Called", ({ tools }) => tools, { rank: 8, grow: 1 }),
    text("Notes", ({ notes }) => notes, { rank: 4, grow: 0.5 }),
    ...usageColumns<Request>(),
    amount("Time", (request) => spanOf(request).ms, {
      rank: 3,
      bar: "other",
      format: duration,
      unknown: "unknown",
      cell: (request) => timeText(spanOf(request).ms, spanOf(request).inferred),
    }),
  ];
  return table({ ...choices, columns, href: requestHref, stretch: ({ index }) => only(index) });
}

/** What happened in a request, or else somewhere in a turn. */
export interface Placed {
  turn: number;
  request: number | null;
}

export const aboutPlace = {
  href: (row: Placed) => (row.request === null ? turnHref(turnOf(row)) : requestHref(at(requests(), row.request))),
  stretch: (row: Placed) => (row.request === null ? stretchOf(turnOf(row)) : only(row.request)),
};

export const placeColumn = text<Placed>("Request", (row) =>
  row.request === null ? `turn ${turnNumber(turnOf(row))}` : requestNumber(at(requests(), row.request)),
);

export function missTable(choices: Choices<MissRow>): HTMLElement {
  const columns: ColumnFor<MissRow>[] = [
    placeColumn,
    text("Cause", ({ cause }) => cause, { grow: 0.1 }),
    text("Cached", ({ cachedPart }) => cachedPart, { rank: 1 }),
    amount("Pause before", ({ pauseMs }) => pauseMs, { rank: 2, format: duration, unknown: "unknown" }),
    amount("Input", (miss) => requestOf(miss).input, { rank: 3 }),
    amount("Missed", ({ missed }) => missed, { bar: "uncached" }),
  ];
  return table({ ...choices, ...aboutPlace, columns });
}

export function itemTable(choices: Choices<Item>): HTMLElement {
  const columns: ColumnFor<Item>[] = [
    text("Item", ({ label }) => label, {
      grow: 1,
      cell: ({ category, label }) => element("span", {}, [swatch(at(data.categories, category).colour), label]),
    }),
    text("Since", ({ first }) => requestNumber(at(requests(), first)), { rank: 3 }),
    amount("Line", ({ line }) => line, { rank: 4, format: String, unknown: "" }),
    amount("Size", ({ tokens }) => tokens, { bar: "other", rank: choices.sortBy === "Size" ? undefined : 1 }),
    amount("Requests", (item) => item.requests, { rank: 2 }),
    amount("Carried", ({ carried }) => carried, { bar: "accent", rank: choices.sortBy === "Size" ? 5 : undefined }),
  ];
  return table({ ...choices, columns, href: itemHref, stretch: lifeOf, lights: false });
}
