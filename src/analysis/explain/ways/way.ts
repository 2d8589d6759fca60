import type { Period } from "../../../model/period.ts";
import { account, type Entry, type Figure } from "../account.ts";
import type { WayName } from "../codes.ts";
import type { CountedThread } from "../counted.ts";
import { type LineSum, lineFigure, lineValue } from "../figures/lines.ts";

/** The day on which a tool puts all of a thread's usage, where it does not go by the time of each request. */
export type Dating = "thread-start" | "session-start" | "thread-end";

/** What a way of counting is applied to. */
export type Scope =
  /** The thread, or it and others. */
  | { kind: "threads"; thread: CountedThread; count: number }
  /** One turn, or the thread up to the end of that turn. */
  | { kind: "turn" | "after-turn"; thread: CountedThread; turn: number }
  | PeriodScope;

/** A day or a month on which a session ran, or all of its home. */
export interface Around {
  kind: "day" | "month" | "home";
  /** 2026-03-02 or 2026-03. */
  name: string;
  period: Period;
}

export interface PeriodScope {
  kind: "period";
  count: number;
  dating: Dating | null;
  /** With a time zone, its days take the place of the period's own. */
  timeZone: string | null;
  /** Set if the user named a session, and this period is one that it lies in. */
  around: Around | null;
}

/** One way of counting, applied to something. */
export interface Way {
  scope: Scope;
  /** What the account starts from: the recorded usage of the thread, or of the period. */
  recorded: number;
  figure: Figure;
}

/** A way whose account is drawn up only if it is shown. */
export interface Candidate extends Omit<Way, "figure"> {
  name: WayName;
  value: number;
  figure(): Figure;
}

type Start = Pick<Way, "scope" | "recorded">;

/** A figure whose account starts from other usage. `lead` has the steps from `recorded` to that usage. */
export function candidate({ scope, recorded }: Start, figure: Figure, lead: () => Entry[] = () => []): Candidate {
  const { name, value } = figure;
  return { scope, recorded, name, value, figure: () => account(name, value, recorded, lead(), [figure]) };
}

/** The same for a sum of lines. `usage` is what its threads recorded in the period. */
export function lineCandidate(
  start: Start,
  way: LineSum,
  period: Period,
  usage: number,
  lead: () => Entry[],
): Candidate {
  const figure = () => candidate(start, lineFigure(way, period, usage), lead).figure();
  return { ...start, name: way.name, value: lineValue(way, period), figure };
}

export const drawUp = ({ scope, recorded, figure }: Candidate): Way => ({ scope, recorded, figure: figure() });
