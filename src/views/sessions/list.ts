import type { Calendar } from "../../analysis/sessions/calendar.ts";
import type { Groupings } from "../../analysis/sessions/groupings.ts";
import type { RequestPlace, SessionRow } from "../../analysis/sessions/sessions.ts";
import type { Finding } from "../../model/findings.ts";
import type { Period } from "../../model/period.ts";

/** What a digest leaves out of a turn. It is read from the rollouts, and only for the rows that are shown. */
export interface TurnDetail {
  label?: string;
  traceId?: string;
  responseIds?: readonly (string | null)[];
}

/** What every format of `inspect sessions` is made from. */
export interface SessionList {
  by: Groupings;
  shown: SessionRow[];
  /** The rows beyond `--limit`. */
  leftOut: SessionRow[];
  /** Whether those are the oldest, and stand before the others. */
  leavesOutOldest: boolean;
  period: Period;
  calendar: Calendar;
  priced: boolean;
  findings: Finding[];
  /** False if rows have no title, or if text from the conversation must stay out. */
  titled: boolean;
  /** By thread id. */
  titles: ReadonlyMap<string, string | null>;
  /** The turns of the rows' threads, by thread id. Empty unless rows are turns or requests. */
  details: ReadonlyMap<string, readonly TurnDetail[]>;
  /** What the user called each session that they named by itself, by its id. */
  names: ReadonlyMap<string, string>;
}

export const detailOf = ({ details }: SessionList, { thread, request }: RequestPlace): TurnDetail | undefined =>
  details.get(thread.id)?.[request.turn - 1];

export const responseIdOf = (list: SessionList, place: RequestPlace): string | null =>
  detailOf(list, place)?.responseIds?.[place.request.position - 1] ?? null;

export function titleOf(list: SessionList, { root, place }: SessionRow): string | null {
  if (!list.titled) return null;
  return (place ? detailOf(list, place)?.label : root && list.titles.get(root.id)) ?? null;
}
