import { agentLabel, type Family, type PlacedTurn, turnsByOrigin, withDescendants } from "../../model/family.ts";
import type { Request } from "../../model/request.ts";
import type { Thread } from "../../model/thread.ts";
import { durationMs, requestsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import { sum } from "../../model/usage.ts";
import { groupBy } from "../../support/collections.ts";

/** A row of the turn table. No request stands in two rows. */
export interface ReportRow {
  /** Null for a row that stands under a turn: its compactions, or a child thread's work for it. */
  turn: Turn | null;
  label: string;
  marks: string;
  requests: Request[];
  durationMs: number | null;
  /** For a row that only says that something happened, and has no figures. */
  isText?: boolean;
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

function ownRows(turn: Turn, label: string): ReportRow[] {
  const apart = turn.kind === "compact" ? [] : turn.compactions;
  const requests = turn.requests.filter((request) => !apart.some((compaction) => compaction.request === request));
  // A turn that a migration removed is known only by its usage.
  const isTimed = requests.length === 0 || requests.some(({ timing }) => timing !== "unknown");
  return [
    { turn, label, marks: marksOf([turn], requests), requests, durationMs: isTimed ? durationMs(turn) : null },
    ...apart.map(({ request, install }) => ({
      turn: null,
      label: "+ compaction",
      marks: (install || !turn.settled ? "" : "F") + marksOf([], [request]),
      requests: [request],
      durationMs: durationMs(request),
    })),
    ...(turn.kind === "compact" ? [] : turn.newWindows).map(() => ({
      turn: null,
      label: "+ new window",
      marks: "",
      requests: [],
      durationMs: null,
      isText: true,
    })),
  ];
}

function childRow(thread: Thread, placed: readonly PlacedTurn[]): ReportRow {
  const turns = placed.map(({ turn }) => turn);
  const requests = requestsOf(turns);
  return {
    turn: null,
    label: `+ ${agentLabel(thread)}`,
    marks: marksOf(turns, requests),
    requests,
    durationMs: sum(turns, (turn) => durationMs(turn) ?? 0),
  };
}

export function reportRows(family: Family, labelOf: (turn: Turn) => string): ReportRow[] {
  const byOrigin = turnsByOrigin(family);
  return (byOrigin.get(undefined) ?? []).flatMap((placed) => {
    const below = groupBy(withDescendants(placed, byOrigin).slice(1), ({ thread }) => thread);
    const own =
      placed.thread === family[0] ? ownRows(placed.turn, labelOf(placed.turn)) : [childRow(placed.thread, [placed])];
    return [...own, ...[...below].map(([thread, turns]) => childRow(thread, turns))];
  });
}
