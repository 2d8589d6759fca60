import type { WindowUse } from "../../analysis/limits/limits.ts";
import { type Calendar, DAY_MS } from "../../analysis/sessions/calendar.ts";
import { groupBy, largest, maxBy } from "../../support/collections.ts";
import { grouped, shortId } from "../../support/words.ts";
import { tokensCell } from "../kit/columns.ts";
import { table } from "../kit/table.ts";
import { paragraphs, type Screen, safe, wrap } from "../kit/text.ts";
import { windowDetail } from "./detail.ts";
import { limitName, moveWords } from "./words.ts";

export interface LimitsView {
  /** Oldest first. */
  windows: readonly WindowUse[];
  /** How many of the newest to list. */
  shown: number;
  verbose: boolean;
  calendar: Calendar;
  /** Whether `--project` or `--grep` left some sessions out. */
  narrowed: boolean;
  /** Whether the sessions are in the Codex home, where `inspect` finds them by their id. */
  inHome: boolean;
}

export const NO_READINGS =
  "No limit is shown in these files. Codex records limits for a ChatGPT sign-in, not for an API key or another provider.";

/** With no more windows than this, each is shown in full. */
const FEW = 4;
const LISTED = 3;

/** The latest window of each limit that is still in use, which the list keeps however long ago it began. */
function currentWindows(windows: readonly WindowUse[]): WindowUse[] {
  const weekBefore = largest(windows, ({ lastAt }) => lastAt) - 7 * DAY_MS;
  return [...groupBy(windows, limitName).values()]
    .flatMap((ofLimit) => maxBy(ofLimit, ({ lastAt }) => lastAt) ?? [])
    .filter(({ lastAt }) => lastAt >= weekBefore);
}

function overview(screen: Screen, windows: readonly WindowUse[], { minute }: Calendar): string[] {
  return table(
    screen,
    [
      { title: "Limit", least: 12, cell: (window) => limitName(window).replace(/ limit$/, "") },
      { title: "First seen", cell: ({ firstAt }) => minute(firstAt) },
      { title: "Reset date", rank: 1, cell: ({ resetsAt }) => (resetsAt === null ? "" : minute(resetsAt)) },
      { title: "Used", align: "right", cell: (window) => moveWords(window) },
      { title: "Tokens", align: "right", cell: ({ totals }) => tokensCell(totals, ({ total }) => total) },
      { title: "Sessions", align: "right", rank: 4, cell: ({ sessions }) => grouped(sessions.length) },
    ],
    windows,
  );
}

/** The command for the turn that used the most during the steepest rise. */
function nextStep(windows: readonly WindowUse[], inHome: boolean): string[] {
  const climbs = windows.flatMap((window) => window.steepest.filter(({ turns }) => turns.length > 0));
  const [share] = maxBy(climbs, ({ from, to }) => to - from)?.turns ?? [];
  if (!share) return [];
  const name = inHome ? shortId(share.thread.id) : share.source.file;
  return ["To see the largest turn of the steepest rise:", `  inspect ${safe(name)} --turn ${share.turn}`];
}

export function limitsReport(screen: Screen, view: LimitsView): string[] {
  const { windows, shown, verbose, calendar, narrowed, inHome } = view;
  if (windows.length === 0) return wrap(screen, NO_READINGS);
  const current = currentWindows(windows);
  const listed = windows.filter((window, index) => index >= windows.length - shown || current.includes(window));
  const rose = listed.filter(({ rises }) => rises.length > 0);
  const fullest = maxBy(rose.toReversed(), ({ lastPercent }) => lastPercent);
  const inFull = listed.filter(
    (window) =>
      verbose || listed.length <= FEW || window === fullest || (current.includes(window) && window.lastPercent > 0),
  );
  const layout = { ...screen, calendar, listed: verbose ? Number.POSITIVE_INFINITY : LISTED };
  const notes = [
    listed.length < windows.length &&
      `${grouped(listed.length)} of ${grouped(windows.length)} windows are listed; --limit 0 lists all.`,
    inFull.length < listed.length && "--verbose shows each window in full, and --since and --until choose some.",
    narrowed && "The tokens are those of the selected sessions, and the percentages those of the whole account.",
    "How OpenAI turns tokens into percent is not public, so the two need not move together.",
  ];
  return paragraphs(
    overview(screen, listed, calendar),
    ...inFull.map((window) => windowDetail(layout, window)),
    notes.flatMap((note) => (note ? wrap(screen, note) : [])),
    nextStep(inFull, inHome),
  );
}
