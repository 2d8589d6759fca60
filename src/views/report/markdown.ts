// The report as one pastes it into a pull request. Without `--content` it holds nothing of the conversation.
import { highlights } from "../../analysis/highlights.ts";
import type { Family, PlacedTurn } from "../../model/family.ts";
import type { TimelineNeeds } from "../../model/needs.ts";
import type { Session } from "../../model/session.ts";
import type { Thread } from "../../model/thread.ts";
import { durationMs, modelsOf, requestsOf } from "../../model/totals.ts";
import { plural, shortId } from "../../support/words.ts";
import { type Counted, costNote, requestsColumn, usageColumns } from "../kit/columns.ts";
import { duration } from "../kit/formats.ts";
import { turnLabel } from "../kit/heading.ts";
import { markdownRows, markdownText } from "../kit/markdown.ts";
import { PHASES, requestNumber } from "../kit/requests.ts";
import { fitting } from "../kit/shorten.ts";
import type { Column } from "../kit/table.ts";
import { paragraphs, truncate } from "../kit/text.ts";
import { timed } from "../kit/time.ts";
import { highlightText } from "./highlights.ts";
import { type Setting, shownFamilies } from "./report.ts";
import { childRows, MARKS, type ReportRow, reportRows } from "./rows.ts";
import { failureSentences, familySubject, usageSentence } from "./summary.ts";
import { type CountedRow, counted, countedRows, timeColumn, turnNumberColumn } from "./table.ts";
import { MOST_CHILD_ROWS, requestWeight, turnSummary } from "./turn.ts";

type Posting = Pick<Setting, "price" | "limit"> & { content: boolean };

const PROMPT_CHARACTERS = 60;

const paragraph = (text: string): string[] => (text ? [markdownText(text)] : []);
const bullets = (texts: readonly string[]): string[] => texts.map((text) => `- ${markdownText(text)}`);

/** Input, cached, output, total and cost. */
const mainColumns = ({ totals }: Counted): Column<Counted>[] =>
  usageColumns(totals).filter(({ rank = 0 }) => rank <= 1);

function heading({ id, turns, codexVersion }: Thread): string[] {
  const facts = [...modelsOf(requestsOf(turns)), ...(codexVersion ? [`Codex ${codexVersion}`] : [])].join(", ");
  return [`### ${markdownText(`Session ${id.startsWith("unnamed-") ? id : shortId(id)}${facts && ` (${facts})`}`)}`];
}

function rowTable(plain: readonly ReportRow[], { price, content }: Posting): string[] {
  const [rows, total] = countedRows(plain, price);
  function what({ turn, label, marks, notes }: CountedRow): string {
    const name =
      turn && (content || turn.kind !== "prompt" || turn.trigger !== "user")
        ? turnLabel(content ? turn : { ...turn, prompt: null })
        : label;
    const meanings = Object.entries(MARKS).flatMap(([mark, meaning]) =>
      mark !== "F" && marks.includes(mark) ? meaning : [],
    );
    return [truncate(name, PROMPT_CHARACTERS), ...notes, ...meanings].filter(Boolean).join("; ");
  }
  const columns = [
    turnNumberColumn(total),
    { title: content ? "Prompt" : "Note", cell: what },
    requestsColumn,
    ...mainColumns(total),
    timeColumn,
  ];
  return rows.length > 0 ? markdownRows<CountedRow>(columns, rows, total) : [];
}

function familyMarkdown(family: Family<TimelineNeeds>, posting: Posting): string[] {
  const [root] = family;
  return paragraphs(
    heading(root),
    paragraph(
      usageSentence(familySubject(family), counted(requestsOf(family.flatMap(({ turns }) => turns)), posting.price)),
    ),
    bullets([...failureSentences(root.turns), ...highlights(family, root).map(highlightText)]),
    rowTable(reportRows(family, posting.limit).rows, posting),
  );
}

export function reportMarkdown(session: Session<TimelineNeeds>, posting: Posting): string[] {
  const { families, cost, opening } = shownFamilies(session, posting);
  return paragraphs(
    paragraph(opening),
    ...families.map((family) => familyMarkdown(family, posting)),
    paragraph(cost ? costNote(cost) : ""),
  );
}

export function turnMarkdown(
  [first, ...children]: readonly [PlacedTurn<TimelineNeeds>, ...PlacedTurn[]],
  posting: Posting,
): string[] {
  const { price, limit } = posting;
  const { thread, turn } = first;
  const [shown, others] = fitting(turn.requests, limit, requestWeight, () => 1);
  const rows = shown.map((request) => ({
    name: `${requestNumber(turn, turn.requests.indexOf(request))} ${PHASES[request.phase]}`,
    time: timed(request),
    ...counted([request], price),
  }));
  if (others.length > 0)
    rows.push({ name: plural(others.length, "other request"), time: "", ...counted(others, price) });
  const total = { name: "Total", time: duration(durationMs(turn)), ...counted(turn.requests, price) };
  const columns: Column<typeof total>[] = [
    { title: "Request", cell: ({ name }) => name },
    ...mainColumns(total),
    { title: "Time", align: "right", cell: ({ time }) => time },
  ];
  return paragraphs(
    heading(thread),
    paragraph(turnSummary(first, price)),
    bullets(failureSentences([turn])),
    markdownRows(columns, rows, total),
    rowTable(childRows(children, limit ?? MOST_CHILD_ROWS), posting),
    paragraph(total.cost ? costNote(total.cost) : ""),
  );
}
