import { costOf, type Pricer } from "../../analysis/cost/cost.ts";
import { contextLeft } from "../../model/context-window.ts";
import type { CounterCause } from "../../model/counter.ts";
import { type Family, familiesOf } from "../../model/family.ts";
import type { Session } from "../../model/session.ts";
import type { Thread } from "../../model/thread.ts";
import { requestsOf, type Totals, threadTotals, totalsOf, treeTotals } from "../../model/totals.ts";
import { tokensUsed } from "../../model/usage.ts";
import { groupBy, largest } from "../../support/collections.ts";
import { grouped, listed, plural } from "../../support/words.ts";
import { barColumn, type Counted, costNote, requestsColumn, usageColumns } from "../kit/columns.ts";
import { threadHeading, turnLabel } from "../kit/heading.ts";
import { noticeSummary, straySummary } from "../kit/notices.ts";
import { type Column, table } from "../kit/table.ts";
import { duration, paint, paragraphs, type Screen, wrap } from "../kit/text.ts";
import { MARKS, type ReportRow, reportRows } from "./rows.ts";

type Row = ReportRow & Counted;

function turnTable(screen: Screen, reportRowsOfFamily: readonly ReportRow[], price: Pricer | null): string[] {
  const counted = (row: ReportRow): Row => ({
    ...row,
    totals: totalsOf(row.requests),
    cost: price && costOf(row.requests, price),
  });
  const rows = reportRowsOfFamily.map(counted);
  const total = counted({
    turn: null,
    label: "",
    marks: "",
    requests: rows.flatMap((row) => row.requests),
    durationMs: null,
  });
  const tallest = largest(rows, (row) => row.totals.usage.total);
  const left = ({ turn }: Row) => contextLeft(turn?.context ?? null);
  const columns: Column<Row>[] = [
    { title: "Turn", align: "right", cell: (row) => (row === total ? "Total" : String(row.turn?.index ?? "")) },
    { title: "", style: "yellow", cell: (row) => row.marks },
    { title: "Prompt", least: 14, cell: (row) => row.label },
    requestsColumn,
    ...usageColumns(total.totals),
    { title: "Left", align: "right", rank: 2, cell: (row) => (left(row) === null ? "" : `${left(row)}%`) },
    { title: "Time", align: "right", rank: 6, cell: (row) => duration(row.durationMs) },
    barColumn((row) => (row === total ? 0 : row.totals.usage.total / tallest), screen.width < 120 ? 5 : 12),
  ];
  return table(screen, columns, [...rows, total], (row) => (row === total ? "bold" : row.turn ? undefined : "dim"));
}

function legend(screen: Screen, rows: readonly ReportRow[]): string[] {
  const used = Object.entries(MARKS).filter(([mark]) => rows.some((row) => row.marks.includes(mark)));
  const text = used.map(([mark, meaning]) => `${mark} ${meaning}`).join(", ");
  return text ? wrap(screen, text).map((line) => paint(screen, "dim", line)) : [];
}

const COUNTER_DIFFERS: Partial<Record<CounterCause, string>> = {
  inherited: "includes inherited history",
  "counter-restart": "restarted on a resume",
  "counter-rewind": "was rewound",
  "second-writer": "mixes two processes",
  "stale-count": "ends on an old count",
  "overflow-fill": "was overwritten after a context overflow",
  "only-in-total": "includes a compaction that has no count of its own",
  "review-copy": "is the reviewer's",
};

/** What Codex's counter never took in. */
function omissions([thread, ...children]: Family): string[] {
  const outside = new Set(
    thread.counter?.steps.filter(({ cause }) => cause === "outside-counter").map(({ source }) => source),
  );
  const phases = groupBy(
    requestsOf(thread.turns).filter(({ source }) => outside.has(source)),
    ({ phase }) => phase,
  );
  const working = children.filter((child) => threadTotals(child).recordedRequests > 0);
  return [
    ...[...phases].map(([phase, { length }]) => plural(length, phase === "compact" ? "compaction" : "request")),
    ...(working.length > 0 ? [plural(working.length, "child thread")] : []),
  ];
}

function codexFigures(family: Family): string {
  const { counter } = family[0];
  if (!counter) return "";
  const shown = `Codex shows ${grouped(tokensUsed(counter.finalTotal))} tokens used: uncached input plus output.`;
  const { total } = counter.finalTotal;
  if (total === treeTotals(family).usage.total) return shown;
  const causes = new Set(counter.steps.filter((step) => step.inTotal.total !== 0).map((step) => step.cause));
  const reasons = [...causes].flatMap((cause) => (cause ? (COUNTER_DIFFERS[cause] ?? []) : "has a gap"));
  const omitted = omissions(family);
  return [
    shown,
    `The file's running total is ${grouped(total)}${reasons.length > 0 ? `: it ${listed(reasons)}` : ""}.`,
    ...(omitted.length > 0 ? [`Both leave out ${listed(omitted)}.`] : []),
  ].join(" ");
}

function unrecordedNote({ recordedRequests, unrecordedRequests }: Totals): string {
  const lacking = `${plural(unrecordedRequests, "request")} left no usage`;
  if (recordedRequests === 0) return `No usage recorded${unrecordedRequests > 0 ? `: ${lacking}` : ""}.`;
  return unrecordedRequests > 0
    ? `${lacking}, and ${unrecordedRequests === 1 ? "is" : "are"} in Req but in no other column.`
    : "";
}

const prose = (screen: Screen, ...notes: string[]): string[] =>
  notes.filter(Boolean).flatMap((note) => wrap(screen, note));

function familyReport(screen: Screen, family: Family, price: Pricer | null): string[] {
  const rows = reportRows(family, turnLabel);
  const body = rows.length > 0 ? [...turnTable(screen, rows, price), ...legend(screen, rows)] : [];
  return paragraphs(
    threadHeading(screen, family[0]),
    body,
    prose(screen, unrecordedNote(treeTotals(family)), codexFigures(family)),
  );
}

const CAPTURE_ALONE = "This is what the capture shows without a rollout. It may lack requests, such as a compaction.";

function grandTotal(threads: readonly Thread[], families: number): string {
  const { usage, recordedRequests, unrecordedRequests } = treeTotals(threads);
  const lacking = unrecordedRequests > 0 ? `, and ${grouped(unrecordedRequests)} unrecorded` : "";
  return `All ${families} sessions: ${grouped(usage.total)} tokens in ${plural(recordedRequests, "request")}${lacking}.`;
}

export function report(screen: Screen, session: Session, price: Pricer | null): string[] {
  const families = familiesOf(session.threads);
  const turns = session.threads.flatMap((thread) => thread.turns);
  const closing = prose(
    screen,
    families.length > 1 ? grandTotal(session.threads, families.length) : "",
    session.captures.some(({ file }) => file === session.threads[0]?.source.file) ? CAPTURE_ALONE : "",
    price ? costNote(costOf(requestsOf(turns), price)) : "",
    `${noticeSummary(turns)} ${straySummary(session)}`.trim(),
    "Run `inspect explain` for the evidence, or add --turn N for a turn's requests.",
  );
  const reports = families.map((family) => familyReport(screen, family, price));
  return families.length > 1 ? paragraphs(...reports, closing) : [...reports.flat(), ...closing];
}
