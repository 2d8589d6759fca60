import type { Calendar } from "../../analysis/sessions/calendar.ts";
import type { Grouping } from "../../analysis/sessions/groupings.ts";
import type { SessionRow } from "../../analysis/sessions/sessions.ts";
import type { Finding } from "../../model/findings.ts";
import type { Period } from "../../model/period.ts";

/** What every format of `inspect sessions` is made from. */
export interface SessionList {
  by: Grouping;
  rows: SessionRow[];
  /** How many of them to show. */
  shown: number;
  period: Period;
  calendar: Calendar;
  priced: boolean;
  findings: Finding[];
  /** By thread id. Null if rows are no sessions, or if text from the conversation must stay out. */
  titles: ReadonlyMap<string, string | null> | null;
}
