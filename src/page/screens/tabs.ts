// The tabs that list everything of one kind.
import { largest } from "../../support/collections.ts";
import { duration } from "../../views/kit/formats.ts";
import type { CompactionRow, NoticeRow, PollRow, Stretch, ToolRow } from "../../views/page/data.ts";
import type { ChartView } from "../chart/chart.ts";
import type { Child } from "../dom.ts";
import { breakdown, categoryBreakdown, clock, columns, note, section, stack, timeShares } from "../parts.ts";
import { at, data, items, type PageSpan, type PageTurn, requests, spans, toolHref, turns } from "../session.ts";
import { amount, type ColumnFor, text } from "../table/columns.ts";
import { sortableTable } from "../table/table.ts";
import {
  aboutPlace,
  lineColumn,
  placeColumn,
  placeName,
  tableOfItems,
  tableOfMisses,
  tableOfRequests,
  tableOfTurns,
  turnLinks,
  turnName,
} from "../tables.ts";
import { spanLinks, spanName, spanTime } from "../waterfall.ts";
import { ITEMS_NOTE } from "./item.ts";
import type { PageScreen } from "./screen.ts";

const TOP_ROWS = 8;

const list = (chart: ChartView | undefined, body: Child[]): PageScreen => ({
  title: "",
  trail: [],
  lead: [],
  chart,
  body,
});

export const turnsTab = (): PageScreen => list({}, [tableOfTurns({ name: "Turns", rows: turns() })]);

export const requestsTab = (): PageScreen => list({}, [tableOfRequests({ name: "Requests", rows: requests() })]);

function compactionTable(): HTMLElement {
  const full = largest(data.compactions, ({ before, after }) => Math.max(before ?? 0, after ?? 0));
  return sortableTable<CompactionRow>({
    name: "Compactions",
    rows: data.compactions,
    most: TOP_ROWS,
    columns: [
      placeColumn,
      text("Kind", ({ kind, failure }) => [failure && "failed", kind].filter(Boolean).join(", "), {
        rank: 1,
        below: "",
      }),
      amount("Before", ({ before }) => before, { bar: "compaction", full }),
      amount("After", ({ after }) => after, { bar: "compaction", full }),
      amount("Tokens used", ({ request }) => (request === null ? 0 : at(requests(), request).total), { bar: "accent" }),
    ],
    ...aboutPlace,
  });
}

function pollTable(): HTMLElement {
  const columns: ColumnFor<PollRow>[] = [
    placeColumn,
    text("Polled with", ({ label }) => label, { grow: 1, rank: 1, below: "" }),
    amount("Requests", (run) => run.requests),
    amount("Input", ({ input }) => input, { bar: "accent" }),
  ];
  const stretch = ({ request, last }: PollRow): Stretch => [request, last];
  return sortableTable({
    name: "Polling",
    rows: data.polls,
    columns,
    sortBy: "Input",
    most: TOP_ROWS,
    href: aboutPlace.href,
    stretch,
  });
}

function toolTable(): HTMLElement {
  const href = (tool: ToolRow) => toolHref(data.tools.indexOf(tool));
  const columns: ColumnFor<ToolRow>[] = [
    text("Tool", ({ label }) => label, { grow: 1 }),
    amount("Outputs", ({ outputs }) => outputs, { rank: 1 }),
    amount("Size", ({ tokens }) => tokens, { rank: 2 }),
    amount("Carried", ({ carried }) => carried, { bar: "tool-output" }),
  ];
  return sortableTable({ name: "Tools", rows: data.tools, columns, sortBy: "Carried", most: TOP_ROWS, href });
}

export function contextTab(): PageScreen {
  if (!data.totals.input) return list(undefined, [note("No request recorded its input.")]);
  return list({ stacking: "context" }, [
    columns(
      section("What all requests carried", [categoryBreakdown()]),
      data.tools.length > 0 ? section("Costliest tools", [toolTable()]) : null,
      data.compactions.length > 0 ? section("Compactions", [compactionTable()]) : null,
      data.polls.length > 0 ? section("Requests that only polled", [pollTable()]) : null,
    ),
    section("Items", [note(ITEMS_NOTE), tableOfItems({ name: "Items", rows: items(), sortBy: "Carried" })]),
  ]);
}

export function cacheTab(): PageScreen {
  const { totals, uncached, misses } = data;
  if (!totals.input) return list(undefined, [note("No request recorded its input.")]);
  return list({ stacking: "cache" }, [
    columns(
      section("Why input was not cached", [breakdown(uncached, totals.uncached)]),
      section("What a miss is", [
        note(
          "A miss is a request that paid the full price for input that had been sent before. Its cause is what the file shows at the place where the cached part ends.",
        ),
        note(data.cacheNote),
      ]),
    ),
    misses.length > 0
      ? section("Cache misses", [tableOfMisses({ name: "Cache misses", rows: misses, sortBy: "Missed" })])
      : null,
  ]);
}

const split: ColumnFor<PageTurn> = (rows) => {
  const longest = largest(rows, ({ ms }) => ms ?? 0);
  return {
    title: "Split",
    width: 8,
    grow: 1,
    value: ({ ms }) => ms,
    text: () => "",
    cell: (turn) => stack(timeShares(turn), longest),
  };
};

function turnTimes(): HTMLElement {
  const part = (title: string, value: (turn: PageTurn) => number | null, rank?: number) =>
    amount(title, value, { rank, format: (ms) => (ms > 0 ? duration(ms) : "–"), unknown: "unknown" });
  const columns = [
    turnName,
    part("Model", ({ modelMs }) => modelMs, 3),
    part("Tools", ({ toolsMs }) => toolsMs, 2),
    part("Waiting", ({ waitingMs }) => waitingMs, 1),
    part("Other", ({ otherMs }) => otherMs, 4),
    part("Time", ({ ms }) => ms),
    split,
  ];
  return sortableTable({ name: "Time by turn", rows: turns(), columns, sortBy: "Time", ...turnLinks });
}

const spanRequest = text<PageSpan>("Request", placeName, { rank: 3, below: "request " });

function slowestSpans(): HTMLElement {
  const columns: ColumnFor<PageSpan>[] = [
    spanName("Request or tool", () => 0),
    spanRequest,
    lineColumn(4),
    spanTime("other"),
  ];
  const rows = spans().filter(({ kind }) => kind !== "turn");
  return sortableTable({ name: "Slowest", rows, columns, sortBy: "Time", most: TOP_ROWS, ...spanLinks });
}

function longestWaits(): Child {
  const columns: ColumnFor<PageSpan>[] = [
    spanName("Tool", () => 0),
    spanRequest,
    lineColumn(4),
    amount("Waited for you", ({ personMs }) => personMs, { bar: "waiting", format: duration }),
  ];
  const rows = spans().filter(({ personMs }) => personMs);
  const waits = { name: "Waits", rows, columns, sortBy: "Waited for you", most: TOP_ROWS, ...spanLinks };
  return rows.length > 0 ? section("Longest waits", [sortableTable(waits)]) : null;
}

function noticeTable(): HTMLElement {
  const columns: ColumnFor<NoticeRow>[] = [
    placeColumn,
    text("Time", ({ at }) => clock(at)),
    lineColumn(2),
    text("Use cases", ({ useCases }) => useCases, { rank: 4, below: "", grow: 0.5 }),
    text("Reasons", ({ reasons }) => reasons, { rank: 3, below: "", grow: 0.5 }),
    text("Offered model", ({ offer }) => offer, { rank: 1, below: "offers " }),
    text("Wait", ({ wait }) => wait, { rank: 5, grow: 1 }),
  ];
  return sortableTable({
    name: "Notices",
    rows: data.notices,
    columns,
    most: TOP_ROWS,
    ...aboutPlace,
  });
}

export function timeTab(): PageScreen {
  const { time, notices } = data;
  const ofNotices = section("Notices", [note(data.noticeNote), notices.length > 0 ? noticeTable() : null]);
  if (!time.ms) return list(undefined, [note("The rollout has no times."), ofNotices]);
  return list(undefined, [
    columns(
      section("Where the time went", [
        breakdown(timeShares(time), time.ms, duration),
        note(
          "The time between turns is left out. A subagent works during its parent's turn, so its time is not added.",
        ),
      ]),
    ),
    section("Slowest requests and tools", [slowestSpans()]),
    longestWaits(),
    ofNotices,
    section("Turns", [turnTimes()]),
  ]);
}
