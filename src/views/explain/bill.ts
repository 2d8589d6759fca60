// The account of a bill, for the terminal.
import type { BillStep, JoinedRow } from "../../analysis/bill/account.ts";
import { BILL_CAUSES } from "../../analysis/explain/codes.ts";
import type { Finding } from "../../model/findings.ts";
import { largest } from "../../support/collections.ts";
import { shellWord } from "../../support/shell.ts";
import { grouped, lastPartOf, plural, signed } from "../../support/words.ts";
import { diagnostics } from "../kit/diagnostics.ts";
import { table } from "../kit/table.ts";
import { paint, paragraphs, place, shortPlace, wrap } from "../kit/text.ts";
import { type BillAnswer, billedWords, billHeadline, billRemarks, recordedWords, stepWords } from "./bill-words.ts";
import { type Layout, titled, warningsIn } from "./blocks.ts";

const ROWS_LISTED = 3;

/** "rows 3, 7, 9 and 12 more". Without `withFile` no name is given, as in a report that is posted. */
export function rowsWords({ account }: BillAnswer, { rows }: BillStep, withFile: boolean): string {
  const sources = rows.slice(0, ROWS_LISTED).map((index) => account.rowAt(index).source);
  const file = sources[0]?.file;
  if (file === undefined) return "";
  const numbers = [...new Set(sources.filter((one) => one.file === file).map(({ row }) => row))].sort((a, b) => a - b);
  const more = rows.length - sources.filter((one) => one.file === file).length;
  const list = `${numbers.length > 1 ? "rows" : "row"} ${numbers.join(", ")}`;
  return `${list}${withFile ? ` of ${file}` : ""}${more > 0 ? ` and ${grouped(more)} more` : ""}`;
}

/** The request to look at first. Of a bucket's, only one without usage says anything about its gap. */
const firstRequest = ({ cause, ours }: BillStep) =>
  BILL_CAUSES[cause].code === "gap" ? ours.find(({ usage }) => !usage) : ours[0];

export function firstPlace(step: BillStep): string {
  const request = firstRequest(step);
  return request ? shortPlace(request.thread.id, request.source) : "";
}

function accountBlock(layout: Layout, answer: BillAnswer): string[] {
  const { recorded, usage, steps } = answer.account;
  const [start, end] = [grouped(recorded.usage.total), `= ${grouped(usage.total)}`];
  const width = largest([start, end, ...steps.map((step) => signed(step.usage.total))], (text) => text.length);
  const lead = (amount: string) => `  ${amount.padStart(width)}  `;
  const stepLines = (step: BillStep) => {
    const { code, explained } = BILL_CAUSES[step.cause];
    const amount = paint(layout, explained ? undefined : "red", lead(signed(step.usage.total)));
    const where = [rowsWords(answer, step, true), firstPlace(step)].filter(Boolean).join("; ");
    return [
      ...wrap(layout, `${stepWords(answer, step)} (${code})`, amount),
      ...wrap(layout, where, `${lead("")}--> `).map((line) => paint(layout, "dim", line)),
    ];
  };
  return [
    ...wrap(layout, recordedWords(answer), lead(start)),
    ...steps.flatMap(stepLines),
    ...wrap(layout, billedWords(answer), paint(layout, "bold", lead(end))),
  ];
}

/** The rows that are not simply matched, and the requests that have no row. */
function details(layout: Layout, { account, calendar }: BillAnswer, limit: number): string[] {
  const rows: JoinedRow[] = [];
  let count = 0;
  for (const index of account.rows) {
    const row = account.rowAt(index);
    if ((row.cause !== null || row.ambiguous) && ++count <= limit) rows.push(row);
  }
  const isBuckets = account.bill.rowIs === "bucket";
  const ofRequest = (cell: (request: JoinedRow["ours"][number]) => string) => (row: JoinedRow) =>
    row.ours[0] && !isBuckets ? cell(row.ours[0]) : "";
  const files = new Set(rows.map(({ source }) => source.file));
  const billed = table<JoinedRow>(
    layout,
    [
      {
        title: "File",
        least: 8,
        cell: ({ source }) => (files.size > 1 ? lastPartOf(source.file) : ""),
      },
      { title: "Row", align: "right", cell: ({ source }) => String(source.row) },
      { title: "Time", rank: 1, cell: ({ localAt }) => calendar.minute(localAt) },
      { title: "Tokens", align: "right", cell: ({ usage }) => grouped(usage.total) },
      { title: "Is", cell: ({ cause, ambiguous }) => `${cause ?? "matched"}${ambiguous ? " (or another)" : ""}` },
      { title: "Turn", align: "right", cell: ofRequest(({ turn }) => String(turn)) },
      { title: "Line", cell: ofRequest(({ thread, source }) => shortPlace(thread.id, source)) },
    ],
    rows,
  );
  const lacking = account.steps.flatMap(({ cause, rows, ours }) =>
    rows.length > 0 ? [] : ours.map((request) => ({ cause, request })),
  );
  const unbilled = table<(typeof lacking)[number]>(
    layout,
    [
      { title: "Not on the bill", cell: ({ request }) => shortPlace(request.thread.id, request.source) },
      { title: "Time", cell: ({ request }) => (request.at === null ? "?" : calendar.minute(request.at)) },
      { title: "Tokens", align: "right", cell: ({ request }) => grouped(request.usage?.total ?? 0) },
      { title: "Is", cell: ({ cause }) => cause },
      { title: "Turn", align: "right", cell: ({ request }) => String(request.turn) },
    ],
    lacking.slice(0, limit),
  );
  const more = (all: number, what: string) =>
    all > limit ? [`${plural(all - limit, `more ${what}`)}; --limit 0 lists all.`] : [];
  return paragraphs([...billed, ...more(count, "row")], [...unbilled, ...more(lacking.length, "request")]);
}

export function billReport(layout: Layout, answer: BillAnswer, findings: readonly Finding[]): string[] {
  const { steps } = answer.account;
  const request = steps.map(firstRequest).find(Boolean);
  return paragraphs(
    titled(layout, ...billHeadline(answer)),
    steps.length > 0 ? accountBlock(layout, answer) : [],
    ...billRemarks(answer).map((remark) => wrap(layout, remark)),
    layout.verbose ? details(layout, answer, layout.limit) : [],
    diagnostics(layout, warningsIn(findings, layout.verbose), layout.verbose),
    [
      ...(steps.length > 0 && !layout.verbose ? ["--verbose lists the rows of these steps."] : []),
      ...(request ? ["To see what is on a line:", `  inspect show ${shellWord(place(request.source))}`] : []),
    ],
  );
}
