// The tables of turns, requests and items, which several screens show.
import { duration, percent } from "../views/kit/formats.ts";
import type { Counts, MissRow } from "../views/page/data.ts";
import { element, swatch } from "./dom.ts";
import { timeText } from "./parts.ts";
import {
  at,
  data,
  fullRequestNumber,
  fullTurnNumber,
  itemHref,
  lifeOf,
  lineNumber,
  only,
  type PageItem,
  type PageRequest,
  type PageTurn,
  requestHref,
  requestNamedBy,
  requests,
  spans,
  stretchOf,
  turnHref,
  turnOf,
} from "./session.ts";
import { amount, type ColumnFor, text } from "./table/columns.ts";
import { sortableTable, type TableOptions } from "./table/table.ts";

type Choices<Row> = Pick<TableOptions<Row>, "name" | "rows" | "sortBy" | "most">;

export const countColumns = <Row extends Counts>(): ColumnFor<Row>[] => [
  amount("Input", ({ input }) => input, { rank: 6 }),
  amount("Cached", ({ input, cached }) => (input ? (cached ?? 0) / input : null), {
    rank: 5,
    format: (share) => percent(share, 1),
    unknown: "",
  }),
  amount("Uncached", ({ uncached }) => uncached, { rank: 2, bar: "uncached" }),
  amount("Output", ({ output }) => output, { rank: 7 }),
  amount("Total", ({ total }) => total, { bar: "accent" }),
  amount("Cost", ({ cost }) => cost, { rank: 1, text: ({ costText }) => costText }),
];

const promptLine = ({ label }: PageTurn): string => label.replace(/\s+/g, " ");

export const turnName = text<PageTurn>("Turn", (turn) => `${fullTurnNumber(turn)} ${promptLine(turn)}`.trim(), {
  grow: 1,
  cell: (turn) => element("span", {}, [element("b", {}, [fullTurnNumber(turn)]), ` ${promptLine(turn)}`]),
});

export const turnLinks = {
  href: turnHref,
  stretch: stretchOf,
  look: ({ parent, failure }: PageTurn) => [parent !== null && "nested", failure && "failed"].filter(Boolean).join(" "),
};

export function tableOfTurns(choices: Choices<PageTurn>): HTMLElement {
  const columns: ColumnFor<PageTurn>[] = [
    turnName,
    text("Notes", ({ failure, notes }) => [failure && `failed: ${failure.why}`, notes].filter(Boolean).join(", "), {
      rank: 4,
      below: "",
      grow: data.hasContent ? 0.5 : 1,
    }),
    amount("Requests", (turn) => turn.requests, { rank: 8 }),
    ...countColumns<PageTurn>(),
    amount("Context left", ({ contextLeft }) => contextLeft, { rank: 9, format: (left) => `${left}%`, unknown: "" }),
    amount("Time", ({ ms }) => ms, { rank: 3, below: "time ", format: duration, unknown: "unknown", bar: "other" }),
  ];
  return sortableTable({ ...choices, ...turnLinks, columns });
}

const requestName = text<PageRequest>("Request", fullRequestNumber);

export function tableOfRequests(choices: Choices<PageRequest>): HTMLElement {
  const spanOf = ({ span }: PageRequest) => at(spans(), span);
  const columns: ColumnFor<PageRequest>[] = [
    requestName,
    text("Called", ({ tools }) => tools, { rank: 8, below: "", grow: 1 }),
    text("Notes", ({ notes }) => notes, { rank: 4, below: "", grow: 0.5 }),
    ...countColumns<PageRequest>(),
    amount("Time", (request) => spanOf(request).ms, {
      rank: 3,
      bar: "other",
      text: (request) => timeText(spanOf(request).ms, spanOf(request).inferred),
    }),
  ];
  return sortableTable({ ...choices, columns, href: requestHref, stretch: ({ index }) => only(index) });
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

export const placeName = (row: Placed): string =>
  row.request === null ? `turn ${fullTurnNumber(turnOf(row))}` : fullRequestNumber(at(requests(), row.request));

export const placeColumn = text<Placed>("Request", placeName);

export function tableOfMisses(choices: Choices<MissRow>): HTMLElement {
  const columns: ColumnFor<MissRow>[] = [
    placeColumn,
    text("Cause", ({ cause }) => cause, { grow: 0.1 }),
    text("Cached", ({ cachedPart }) => cachedPart, { rank: 1, below: "cached: " }),
    amount("Pause before", ({ pauseMs }) => pauseMs, { rank: 2, format: duration, unknown: "unknown" }),
    amount("Input", (miss) => requestNamedBy(miss).input, { rank: 3 }),
    amount("Missed", ({ missed }) => missed, { bar: "uncached" }),
  ];
  return sortableTable({ ...choices, ...aboutPlace, columns });
}

/** A line's number, with its file unless that is the session's own rollout. */
export const lineColumn = <Row extends { file: number | null; line: number | null }>(rank: number): ColumnFor<Row> =>
  amount("Line", ({ line }) => line, {
    rank,
    below: "line ",
    text: ({ file, line }) => (file === null || line === null ? "" : lineNumber({ file, line })),
  });

export function tableOfItems(choices: Choices<PageItem>): HTMLElement {
  const columns: ColumnFor<PageItem>[] = [
    text("Item", ({ label }) => label, {
      grow: 1,
      cell: ({ category, label }) => element("span", {}, [swatch(at(data.categories, category).colour), label]),
    }),
    text("Since", ({ first }) => fullRequestNumber(at(requests(), first)), { rank: 3, below: "since " }),
    lineColumn(4),
    amount("Size", ({ tokens }) => tokens, { bar: "other", rank: choices.sortBy === "Size" ? undefined : 1 }),
    amount("Requests", (item) => item.requests, { rank: 2 }),
    amount("Carried", ({ carried }) => carried, { bar: "accent", rank: choices.sortBy === "Size" ? 5 : undefined }),
  ];
  return sortableTable({ ...choices, columns, href: itemHref, stretch: lifeOf, lights: false });
}
