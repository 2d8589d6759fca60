import type { Calendar } from "../analysis/sessions/calendar.ts";
import type { Period } from "../model/period.ts";

/** Which families a command covers, and which of their usage. */
export interface Selector {
  period: Period;
  /** The time zone in which the user means days and hours. */
  calendar: Calendar;
  /** Text that the session's folder must hold, or null. */
  project: string | null;
  /** Text that one of the family's prompts must hold, or null. */
  grep: string | null;
  /** If given, only the families that hold one of these threads. */
  threadIds?: ReadonlySet<string>;
}

const holds = (text: string | null, part: string): boolean => text?.toLowerCase().includes(part.toLowerCase()) ?? false;

export const isInProject = ({ project }: Selector, { cwd }: { cwd: string | null }): boolean =>
  project === null || holds(cwd, project);

export const matchesGrep = ({ grep }: Selector, prompt: string | null): boolean => grep === null || holds(prompt, grep);
