import { agentLabel, type Family, type PlacedTurn, turnsByOrigin, withDescendants } from "../../model/family.ts";
import type { Compaction, Request } from "../../model/request.ts";
import type { Thread } from "../../model/thread.ts";
import { durationMs, requestsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import { sum } from "../../model/usage.ts";
import { groupBy } from "../../support/collections.ts";
import { plural } from "../../support/words.ts";
import { fitting, heaviest, MOST_LINES } from "../kit/shorten.ts";
import { oneLine } from "../kit/text.ts";
import { compactionInWords, errorInWords, failureInWords } from "../kit/turn-notes.ts";

/** A row of the turn table. No request stands in two rows. */
export interface ReportRow {
  /** Null for a row that stands under a turn: its compactions, or a child thread's work for it. */
  turn: Turn | null;
  /** Empty for a turn, which each format names in its own way. */
  label: string;
  marks: string;
  requests: Request[];
  durationMs: number | null;
  /** What the figures do not say, such as why it failed. Never text from the conversation. */
  notes: string[];
  /** What the user typed while it ran. */
  steering: string[];
}

export const MARKS = {
  F: "failed",
  I: "interrupted",
  U: "unfinished",
  R: "rolled back",
  V: "realtime voice",
  N: "SafetyBuffering notice",
  T: "has usage that only the running total holds",
  "?": "has requests without usage",
} as const;

export function marksOf(turns: readonly Turn[], requests: readonly Request[]): string {
  const holds: Record<keyof typeof MARKS, boolean> = {
    F: turns.some(({ status }) => status === "failed"),
    I: turns.some(({ status }) => status === "interrupted"),
    U: turns.some(({ status }) => status === "unfinished"),
    R: turns.some(({ rolledBack }) => rolledBack),
    V: turns.some(({ realtime }) => realtime),
    N: turns.some(({ notices }) => notices.length > 0),
    T: requests.some(({ onlyInTotal }) => onlyInTotal),
    "?": requests.some(({ usage }) => !usage),
  };
  return Object.entries(holds).reduce((marks, [mark, applies]) => (applies ? marks + mark : marks), "");
}

export const tokensOf = (requests: readonly Request[]): number => sum(requests, ({ usage }) => usage?.total ?? 0);

function rowUnder(label: string, turns: readonly Turn[], requests: Request[], time: number | null): ReportRow {
  const failures = turns.filter(({ status }) => status === "failed").map((turn) => `failed: ${failureInWords(turn)}`);
  return {
    turn: null,
    label,
    marks: marksOf(turns, requests),
    requests,
    durationMs: time,
    notes: [...new Set(failures)],
    steering: [],
  };
}

function compactionRow(turn: Turn, compactions: readonly Compaction[]): ReportRow {
  const requests = compactions.map(({ request }) => request);
  const name = compactions.length > 1 ? plural(compactions.length, "compaction") : "compaction";
  const row = rowUnder(
    `+ ${name}`,
    [],
    requests,
    sum(requests, (request) => durationMs(request) ?? 0),
  );
  const failed = compactions.filter(({ install }) => !install && turn.settled);
  const kinds = compactions.map((one) => compactionInWords(turn, one)).filter(Boolean);
  const notes = [[...new Set(kinds)].join("; "), ...failed.map(({ error }) => `failed: ${errorInWords(error)}`)];
  return { ...row, marks: (failed.length > 0 ? "F" : "") + row.marks, notes: notes.filter(Boolean) };
}

/** `most` is the number of rows of one kind that may stand under the turn. */
function ownRows(turn: Turn, most: number): ReportRow[] {
  const { kind, compactions, newWindows } = turn;
  const apart = kind === "compact" ? [] : compactions;
  const requests = turn.requests.filter((request) => !apart.some((compaction) => compaction.request === request));
  // A turn that a migration removed is known only by its usage.
  const isTimed = requests.length === 0 || requests.some(({ timing }) => timing !== "unknown");
  const own = rowUnder("", [turn], requests, isTimed ? durationMs(turn) : null);
  const notes = [
    ...(kind === "compact" ? compactions.map((one) => compactionInWords(turn, one)).filter(Boolean) : []),
    ...own.notes,
    ...(kind !== "compact" && newWindows.length > 0
      ? [newWindows.length > 1 ? `+ ${newWindows.length} new windows` : "+ new window"]
      : []),
  ];
  const steering = turn.steering.slice(0, most).map(oneLine);
  if (turn.steering.length > most)
    steering[most - 1] =
      most > 1 ? `and ${turn.steering.length - most + 1} more` : plural(turn.steering.length, "message");
  const groups = apart.length > most ? [apart] : apart.map((one) => [one]);
  return [{ ...own, turn, notes, steering }, ...groups.map((group) => compactionRow(turn, group))];
}

function childRow(label: string, placed: readonly PlacedTurn[]): ReportRow {
  const turns = placed.map(({ turn }) => turn);
  // Threads run side by side, so their times do not add up.
  const isOneThread = placed.every(({ thread }) => thread === placed[0]?.thread);
  return rowUnder(
    `+ ${label}`,
    turns,
    requestsOf(turns),
    isOneThread ? sum(turns, (turn) => durationMs(turn) ?? 0) : null,
  );
}

/** A row for each child thread. Where there are more than `most`, all but the costliest share one for each kind. */
export function childRows(
  placed: readonly PlacedTurn[],
  most: number,
  nameOf: (thread: Thread) => string = agentLabel,
): ReportRow[] {
  const threads = [...groupBy(placed, ({ thread }) => thread)];
  const [shown, others] = heaviest(threads, threads.length > most ? most - 1 : most, ([, its]) =>
    tokensOf(requestsOf(its.map(({ turn }) => turn))),
  );
  const shared = [...groupBy(others, ([{ relation }]) => relation)].map(([relation, its]) => {
    const more = shown.some(([thread]) => thread.relation === relation) ? "more " : "";
    return childRow(
      plural(its.length, more + relation),
      its.flatMap(([, turns]) => turns),
    );
  });
  return [...shown.map(([thread, its]) => childRow(nameOf(thread), its)), ...shared];
}

/** Without `--limit`, this many rows of one kind stand under a turn, or just one if the table is long. */
const MOST_ROWS_UNDER = 3;

const linesOf = (rows: readonly ReportRow[]): number =>
  sum(rows, ({ notes, steering }) => 1 + notes.length + steering.length);

/** The rows of the costliest turns and of the last, in order, and one row for the other turns. */
export function reportRows(family: Family, limit: number | null): { rows: ReportRow[]; otherTurns: number } {
  const byOrigin = turnsByOrigin(family);
  const topmost = byOrigin.get(undefined) ?? [];
  const groupsWith = (most: number) =>
    topmost.map((placed) => {
      const all = withDescendants(placed, byOrigin);
      return placed.thread === family[0]
        ? [...ownRows(placed.turn, most), ...childRows(all.slice(1), most)]
        : childRows(all, most);
    });
  function groupsThatFit(): ReportRow[][] {
    // Every group takes a line at least.
    if (topmost.length > MOST_LINES) return groupsWith(1);
    const roomy = groupsWith(MOST_ROWS_UNDER);
    return linesOf(roomy.flat()) > MOST_LINES ? groupsWith(1) : roomy;
  }
  const groups = limit === null ? groupsThatFit() : groupsWith(limit);
  const weigh = (rows: ReportRow[]) =>
    rows === groups.at(-1) ? Number.MAX_VALUE : sum(rows, ({ requests }) => tokensOf(requests));
  const [shown, others] = fitting(groups, limit, weigh, linesOf);
  const rest = rowUnder(
    plural(others.length, "other turn"),
    [],
    others.flat().flatMap(({ requests }) => requests),
    null,
  );
  return { rows: others.length > 0 ? [...shown.flat(), rest] : shown.flat(), otherTurns: others.length };
}
