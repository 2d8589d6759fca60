import { Calendar } from "../analysis/sessions/calendar.ts";
import { repositoryName } from "../analysis/sessions/projects.ts";
import { ALL_TIME, type Period } from "../model/period.ts";

/** Which families a command covers, and which of their usage. */
export interface Selector {
  period: Period;
  /** The time zone in which the user means days and hours. */
  calendar: Calendar;
  /** Text that the session's folder or repository must hold, or null. */
  project: string | null;
  /** Text that one of the family's prompts must hold, or null. */
  grep: string | null;
  /** If given, only the families that hold one of these threads. */
  threadIds?: ReadonlySet<string>;
}

export const EVERYTHING: Selector = { period: ALL_TIME, calendar: new Calendar(), project: null, grep: null };

const plain = (text: string): string => text.toLowerCase().replaceAll("\\", "/");

/** Each name is given a closing slash, so that `blog/` finds `/srv/blog` and its subfolders, but not `/srv/blog-old`. */
export function isInProject({ project }: Selector, cwd: string | null, remote: string | null): boolean {
  if (project === null) return true;
  const ownerAndName = remote && repositoryName(remote).replace(/^[^/]*/, "");
  return [cwd, ownerAndName].some((name) => name && plain(`${name}/`).includes(plain(project)));
}
