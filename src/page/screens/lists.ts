// The tabs that list everything of one kind.
import { largest } from "../../support/collections.ts";
import { duration } from "../../views/kit/formats.ts";
import type { CompactionRow, NoticeRow, PollRow, Stretch, ToolRow } from "../../views/page/data.ts";
import type { ChartView } from "../chart/chart.ts";
import type { Child } from "../dom.ts";
import { breakdown, columns, note, section, stack, timeShares } from "../parts.ts";
import { at, data, items, requests, type Span, spans, type Turn, turnNumber, turnOf, turns } from "../session.ts";
import { amount, type ColumnFor, text } from "../table/columns.ts";
import { table } from "../table/table.ts";
import {
  aboutPlace,
  itemTable,
  missTable,
  placeColumn,
  requestTable,
  turnName,
  turnRows,
  turnTable,
} from "../tables.ts";
import { spanName, spanRows, spanTime } from "../waterfall.ts";
import type { Screen } from "./screen.ts";

const TOP_ROWS = 8;

const list = (chart: ChartView | undefined, body: Child[]): Screen => ({ title: "", trail: [], lead: [], chart, body });

export const turnList = (): Screen => list({}, [turnTable({ name: "Turns", rows: turns() })]);

export const requestList = (): Screen => list({}, [requestTable({ name: "Requests", rows: requests() })]);

function compactionTable(): HTMLElement {
  const full = largest(data.compactions, ({ before, after }) => Math.max(before ?? 0, after ?? 0));
  return table<CompactionRow>({
    name: "Compactions",
    rows: data.compactions,
    most: TOP_ROWS,
    columns: [
      placeColumn,
      text(
        "Outcome",
        ({ request, install }) => (request === null ? "new window" : install ? "installed" : "not installed"),
        { rank: 1 },
      ),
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
    text("Polled with", ({ label }) => label, { grow: 1, rank: 1 }),
    amount("Requests", (run) => run.requests),
    amount("Input", ({ input }) => input, { bar: "accent" }),
  ];
  const stretch = ({ request, last }: PollRow): Stretch => [request, last];
  return table({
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
  const columns: ColumnFor<ToolRow>[] = [
    text("Tool", ({ label }) => label, { grow: 1 }),
    amount("Outputs", ({ outputs }) => outputs, { rank: 1 }),
    amount("Size", ({ tokens }) => tokens, { rank: 2 }),
    amount("Carried", ({ carried }) => carried, { bar: "tool-output" }),
  ];
  return table({ name: "Tools", rows: data.tools, columns, sortBy: "Carried", most: TOP_ROWS });
}

export function contextList(): Screen {
  if (!data.totals.input) return list(undefined, [note("No request recorded its input.")]);
  return list({ stacking: "context" }, [
    columns(
      section("What all requests carried", [breakdown(data.categories, data.totals.input)]),
      data.tools.length > 0 ? section("Costliest tools", [toolTable()]) : null,
      data.compactions.length > 0 ? section("Compactions", [compactionTable()]) : null,
      data.polls.length > 0 ? section("Requests that only polled", [pollTable()]) : null,
    ),
    section("Items", [
      note(
        "An item is paid for again in every request that carries it. Each request's input is recorded; how it divides among its items is estimated.",
      ),
      itemTable({ name: "Items", rows: items(), sortBy: "Carried" }),
    ]),
  ]);
}

export function cacheList(): Screen {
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
      ? section("Cache misses", [missTable({ name: "Cache misses", rows: misses, sortBy: "Missed" })])
      : null,
  ]);
}

const split: ColumnFor<Turn> = (rows) => {
  const longest = largest(rows, ({ ms }) => ms ?? 0);
  return { title: "Split", width: 8, grow: 1, value: ({ ms }) => ms, cell: (turn) => stack(timeShares(turn), longest) };
};

function turnTimes(): HTMLElement {
  const part = (title: string, value: (turn: Turn) => number | null, rank?: number) =>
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
  return table({ name: "Time by turn", rows: turns(), columns, sortBy: "Time", ...turnRows });
}

const spanTurn = text<Span>("Turn", (span) => turnNumber(turnOf(span)), { rank: 3 });

function slowestSpans(): HTMLElement {
  const columns: ColumnFor<Span>[] = [spanName("Request or tool", () => 0), spanTurn, spanTime("other")];
  const rows = spans().filter(({ kind }) => kind !== "turn");
  return table({ name: "Slowest", rows, columns, sortBy: "Time", most: TOP_ROWS, ...spanRows });
}

function longestWaits(): Child {
  const columns: ColumnFor<Span>[] = [
    spanName("Tool", () => 0),
    spanTurn,
    amount("Waited for you", ({ personMs }) => personMs, { bar: "waiting", format: duration }),
  ];
  const rows = spans().filter(({ personMs }) => personMs);
  const waits = { name: "Waits", rows, columns, sortBy: "Waited for you", most: TOP_ROWS, ...spanRows };
  return rows.length > 0 ? section("Longest waits", [table(waits)]) : null;
}

function noticeTable(): HTMLElement {
  const columns: ColumnFor<NoticeRow>[] = [
    placeColumn,
    text("Use cases", ({ useCases }) => useCases, { grow: 1 }),
    text("Reasons", ({ reasons }) => reasons, { grow: 1 }),
    text("Wait", ({ wait }) => wait, { rank: 1, grow: 1 }),
  ];
  return table({
    name: "Notices",
    rows: data.notices,
    columns,
    most: TOP_ROWS,
    ...aboutPlace,
  });
}

export function timeList(): Screen {
  const { time, notices } = data;
  if (!time.ms) return list(undefined, [note("The rollout has no times.")]);
  return list(undefined, [
    columns(
      section("Where the time went", [
        breakdown(timeShares(time), time.ms, duration),
        note(
          "The time between turns is left out. A subagent works during its parent's turn, so its time is not added.",
        ),
      ]),
    ),
    columns(section("Slowest requests and tools", [slowestSpans()]), longestWaits()),
    notices.length > 0 ? section("SafetyBuffering notices", [noticeTable()]) : null,
    section("Turns", [turnTimes()]),
  ]);
}
