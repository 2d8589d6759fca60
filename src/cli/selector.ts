import path from "node:path";
import { Option } from "commander";
import { addDays, Calendar } from "../analysis/sessions/calendar.ts";
import { ALL_TIME, type Period } from "../model/period.ts";
import type { Selector } from "../session/select.ts";
import { DAY_MS, HOUR_MS } from "../support/durations.ts";
import { shellWord } from "../support/shell.ts";
import { UsageError } from "./io.ts";

export interface SelectorFlags {
  since?: string;
  until?: string;
  timezone?: string;
  project?: string;
  grep?: string;
}

/** The help of a command's `[session...]` argument. */
export const SESSIONS =
  "one session (a rollout file, a thread id or a unique part of one, or - for standard input), or any number of folders and Codex homes (default: all of $CODEX_HOME with --since, --until, --project or --grep, else the session written to last)";

export const selectorOptions = (): Option[] => [
  new Option("--since <when>", "from a day (2026-03-02, today, yesterday, 7d), a time (14:30) or a span ago (5h)"),
  new Option("--until <when>", "up to a time, or to the end of a day"),
  new Option("--timezone <zone>", "where days begin, such as UTC or Europe/Paris (default: this machine's)"),
  new Option("--project <text>", "only sessions with this text in their folder or git repository; . is this folder"),
  new Option("--grep <text>", "only sessions with this text in a prompt"),
];

/** For the commands that the cache serves. */
export const cacheOption = (): Option => new Option("--no-cache", "read every file, and leave the cache alone");

/** Whether the flags ask for a part of a home. `--timezone` alone does not. */
export const isSelecting = ({ since, until, project, grep }: SelectorFlags): boolean =>
  [since, until, project, grep].some((flag) => flag !== undefined);

function calendarOf(timeZone: string | undefined): Calendar {
  try {
    return new Calendar(timeZone);
  } catch {
    throw new UsageError(`--timezone takes a name such as UTC or Europe/Paris, not ${timeZone}`);
  }
}

const moment = (time: number): Period => ({ from: time, to: time });

/** `Date.parse` takes 30 February for 2 March. The year 9999 would end in one that has five digits. */
const isDay = (day: string): boolean => day < "9999" && !Number.isNaN(Date.parse(day)) && addDays(day, 0) === day;

/** What a bound covers: a whole day or month, or one moment. Null if the text is no bound. */
function parseBound(text: string, calendar: Calendar, now: number): Period | null {
  const today = calendar.day(now);
  const days = (first: string, next = addDays(first, 1)) => ({
    from: calendar.timeOf(first),
    to: calendar.timeOf(next),
  });
  if (text === "today" || text === "yesterday") return days(addDays(today, text === "today" ? 0 : -1));
  if (text === "now") return moment(now);

  const [, amount, unit] = /^(\d{1,4})([mhdw])$/.exec(text) ?? [];
  if (unit === "d" || unit === "w") return days(addDays(today, -Number(amount) * (unit === "w" ? 7 : 1)));
  if (unit) return moment(now - Number(amount) * (unit === "h" ? HOUR_MS : HOUR_MS / 60));

  if (/^\d{4}-\d\d$/.test(text) && isDay(`${text}-01`))
    return days(`${text}-01`, `${calendar.month(calendar.timeOf(`${text}-01`) + 32 * DAY_MS)}-01`);

  const day = /^(\d{4})-?(\d\d)-?(\d\d)$/.exec(text)?.slice(1).join("-");
  if (day) return isDay(day) ? days(day) : null;

  const [, date = today, clock, offset] =
    /^(?:(\d{4}-\d\d-\d\d)[T ])?(\d?\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?$/.exec(text) ?? [];
  const local = `${date}T${clock?.replace(/^\d:/, "0$&")}`;
  if (!isDay(date) || Number.isNaN(Date.parse(local))) return null;
  return moment(offset ? Date.parse(local + offset) : calendar.timeOf(local));
}

/** `.` and `../shop` mean that folder and those below it. */
const projectText = (text: string): string =>
  /^\.\.?(?:[\\/]|$)/.test(text) ? path.join(path.resolve(text), path.sep) : text;

/** What a flag's day or time covers. Every time on a command line is read here. */
export function periodOfFlag(flag: string, text: string, calendar: Calendar, now = Date.now()): Period {
  const bound = parseBound(text, calendar, now);
  if (bound && !Number.isNaN(bound.from)) return bound;
  throw new UsageError(
    `${flag} takes a day (2026-03-02, today, yesterday, 7d), a month (2026-03), a time (now, 14:30, 2026-03-02T14:30) or a span (90m, 5h), not ${text}`,
  );
}

/** Reads the selector's flags. Throws a `UsageError` for one that makes no sense. */
export function selectorOf({ since, until, timezone, project, grep }: SelectorFlags, now = Date.now()): Selector {
  const calendar = calendarOf(timezone);
  const boundOf = (flag: string, text?: string) =>
    text === undefined ? ALL_TIME : periodOfFlag(flag, text, calendar, now);
  const period = { from: boundOf("--since", since).from, to: boundOf("--until", until).to };
  if (period.from >= period.to) throw new UsageError(`--since ${since} is after --until ${until}`);
  if (project === "" || grep === "") throw new UsageError(`${project === "" ? "--project" : "--grep"} needs some text`);
  return { period, calendar, project: project === undefined ? null : projectText(project), grep: grep ?? null };
}

/** The folders and the selector's flags as the user could type them again, for a hint at the next command. */
export function selectorWords(flags: SelectorFlags, folders: readonly string[] = []): string {
  const given = (["since", "until", "timezone", "project", "grep"] as const).flatMap((name) => {
    const value = flags[name];
    return value === undefined ? [] : [`--${name}`, value];
  });
  return [...folders, ...given].map((word) => shellWord(word)).join(" ");
}
