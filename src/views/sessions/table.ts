import { addAmounts, type Grouping, type SessionRow } from "../../analysis/sessions/sessions.ts";
import type { Finding } from "../../model/findings.ts";
import { groupBy, largest } from "../../support/collections.ts";
import { grouped, plural, shortId } from "../../support/words.ts";
import { barColumn, costNote, requestsColumn, usageColumns } from "../kit/columns.ts";
import { shortFolder } from "../kit/heading.ts";
import { type Column, table } from "../kit/table.ts";
import { oneLine, paragraphs, type Screen, wrap } from "../kit/text.ts";

export interface SessionList {
  by: Grouping;
  rows: SessionRow[];
  /** How many of them to show. */
  shown: number;
  priced: boolean;
  findings: Finding[];
  titleOf(row: SessionRow): string | null;
  dayOf(time: number): string;
}

const KEY_TITLES: Record<Grouping, string> = { session: "Session", day: "Day", model: "Model", project: "Project" };

/** The end of a folder's path says most about it. */
const projectName = (folder: string): string => shortFolder(folder).replace(/^.{8,}([\\/][^\\/]+[\\/][^\\/]+)$/, "…$1");

function keyNamer({ by, rows }: SessionList): (key: string) => string {
  if (by === "project") return projectName;
  if (by !== "session") return (key) => key;
  const alike = groupBy(rows, (row) => shortId(row.key));
  return (key) => (alike.get(shortId(key))?.length === 1 ? shortId(key) : key);
}

export function sessionsReport(screen: Screen, list: SessionList): string[] {
  const { by, rows, shown, priced, titleOf, dayOf } = list;
  if (rows.length === 0) return ["No session in this period."];
  const summary = (key: string, some: readonly SessionRow[]): SessionRow => ({
    key,
    root: null,
    sessions: 0,
    threads: 0,
    lastActiveAt: 0,
    counterDiffers: false,
    ...addAmounts(some),
  });
  const visible = rows.slice(0, shown);
  const total = summary("Total", rows);
  const closing =
    rows.length > shown ? [summary(`${grouped(rows.length - shown)} more`, rows.slice(shown)), total] : [total];
  const nameOf = keyNamer(list);
  const most = largest(visible, (row) => row.totals.usage.total);
  const ofSessions = by === "session";
  const columns: Column<SessionRow>[] = [
    {
      title: KEY_TITLES[by],
      least: by === "project" ? 20 : undefined,
      cell: (row) =>
        closing.includes(row) ? row.key : nameOf(row.key) + (ofSessions && row.counterDiffers ? "*" : ""),
    },
    { title: "Active", rank: 2, cell: (row) => (row.root && row.lastActiveAt ? dayOf(row.lastActiveAt) : "") },
    { title: "Title", least: 18, cell: (row) => oneLine(titleOf(row) ?? "") },
    {
      title: "Sessions",
      align: "right",
      rank: 3,
      cell: (row) => (ofSessions || !row.sessions ? "" : grouped(row.sessions)),
    },
    requestsColumn,
    ...usageColumns(total.totals).map((column) =>
      ofSessions && /^(In|Out)put$/.test(column.title) ? { ...column, rank: 5 } : column,
    ),
    barColumn((row) => (closing.includes(row) ? 0 : row.totals.usage.total / most), 6),
  ];
  const notes = [
    rows.length > shown &&
      `${grouped(shown)} of ${grouped(rows.length)} rows are shown; --limit N shows more, and --limit 0 all.`,
    total.totals.unrecordedRequests > 0 && `${plural(total.totals.unrecordedRequests, "request")} left no usage.`,
    ofSessions &&
      visible.some((row) => row.counterDiffers) &&
      "* Codex's own counter gives another total; `inspect explain ID` says why.",
    priced && costNote(total.cost),
  ];
  return paragraphs(
    table(screen, columns, [...visible, ...closing], (row) => (row === total ? "bold" : undefined)),
    notes.flatMap((note) => (note ? wrap(screen, note) : [])),
  );
}
