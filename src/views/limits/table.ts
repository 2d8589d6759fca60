import type { StoppedTurn } from "../../analysis/limits/activity.ts";
import type { WindowUse } from "../../analysis/limits/limits.ts";
import type { Calendar } from "../../analysis/sessions/calendar.ts";
import type { Period } from "../../model/period.ts";
import { MINUTE_MS } from "../../support/durations.ts";
import { grouped, plural, shortId } from "../../support/words.ts";
import { tokensCell } from "../kit/columns.ts";
import { markdownRows, markdownText } from "../kit/markdown.ts";
import { type Column, table } from "../kit/table.ts";
import { paragraphs, type Screen, safe, wrap } from "../kit/text.ts";
import { lastToRunOut, type WindowChoice } from "./choice.ts";
import { windowDetail, windowHeadline } from "./detail.ts";
import { limitName, moveWords } from "./words.ts";

export interface LimitsView extends WindowChoice {
  otherStoppedTurns: readonly StoppedTurn[];
  calendar: Calendar;
  /** The sessions' titles, by id. */
  titles: ReadonlyMap<string, string | null>;
  /** Whether `--project` or `--grep` left some sessions out. */
  narrowed: boolean;
  /** The folders and flags that select the same sessions in a period, as the user could type them. */
  selecting(period: Period): string;
}

const NO_READINGS =
  "The selected sessions show no limit. Codex records limits only where the provider sends them, as it does for a ChatGPT sign-in.";

const NARROWED = "The tokens are those of the selected sessions, and the percentages those of the whole account.";

const windowColumns = ({ minute }: Calendar): Column<WindowUse>[] => [
  { title: "Limit", least: 12, cell: (window) => limitName(window).replace(/ limit$/, "") },
  { title: "First seen", cell: ({ firstAt }) => minute(firstAt) },
  { title: "Reset date", rank: 1, cell: ({ resetsAt }) => (resetsAt === null ? "" : minute(resetsAt)) },
  { title: "Used", align: "right", cell: (window) => moveWords(window) },
  { title: "Tokens", align: "right", cell: ({ totals }) => tokensCell(totals, ({ total }) => total) },
  { title: "Sessions", align: "right", rank: 4, cell: ({ sessions }) => grouped(sessions.length) },
  {
    title: "Stopped",
    align: "right",
    cell: ({ stoppedTurns: { length } }) => (length > 0 ? plural(length, "turn") : ""),
  },
];

/** From the window's first request to its last event, in whole minutes. It has no end if nothing came after. */
function periodOf(window: WindowUse, all: readonly WindowUse[]): Period {
  const lastAt = Math.max(window.lastAt, window.stoppedTurns.at(-1)?.at ?? 0, window.strays.at(-1)?.at ?? 0);
  const to = all.some((other) => other.lastAt > lastAt) ? lastAt + MINUTE_MS : Number.POSITIVE_INFINITY;
  return { from: window.firstRequestAt, to };
}

function nextSteps(screen: Screen, { all, inFull, selecting }: LimitsView): string[] {
  const [lead] = inFull;
  const step = (purpose: string, commands: string[], window: WindowUse) => [
    ...wrap(screen, purpose),
    ...commands.map((command) => safe(`  inspect ${command} ${selecting(periodOf(window, all))}`)),
  ];
  const ranOut = lastToRunOut(all);
  return [
    ...(ranOut && !inFull.includes(ranOut) && lead?.ranOutAt === null
      ? step(`To see the last window that ran out, of the ${limitName(ranOut)}:`, ["limits"], ranOut)
      : []),
    ...(lead?.sessions.length
      ? step("To see what filled the context in this window's time, and what to change:", ["context", "savings"], lead)
      : []),
  ];
}

function otherStopsNote(stops: readonly StoppedTurn[], { minute }: Calendar): string | false {
  const last = stops.at(-1);
  if (!last) return false;
  const which = `turn ${last.turn} of ${shortId(last.thread.id)}, at ${minute(last.at)}`;
  const turns = stops.length > 1 ? `${plural(stops.length, "turn")}, the last being ${which}` : which;
  return `A usage limit stopped ${turns}. The readings do not show which limit it was.`;
}

const cutNote = ({ listed, all }: WindowChoice): string | false =>
  listed.length < all.length &&
  `${grouped(listed.length)} of ${grouped(all.length)} windows are listed; --limit 0 lists all.`;

export function limitsReport(screen: Screen, view: LimitsView): string[] {
  const { all, listed, inFull, rows, calendar, titles, narrowed } = view;
  const wrapped = (...notes: (string | false)[]) => notes.flatMap((note) => (note ? wrap(screen, note) : []));
  const otherStops = otherStopsNote(view.otherStoppedTurns, calendar);
  if (all.length === 0) return wrapped(otherStops, NO_READINGS);
  const layout = { ...screen, calendar, titles, rows };
  return paragraphs(
    ...inFull.map((window) => windowDetail(layout, window)),
    wrapped(otherStops),
    all.length > 1
      ? table(screen, windowColumns(calendar), listed, (one) => (one === inFull[0] ? "bold" : undefined))
      : [],
    wrapped(
      cutNote(view),
      inFull.length < all.length && "--window, --since and --until choose the window that is shown in full.",
      narrowed && NARROWED,
      "How tokens become percent is not public, so the two need not move together.",
    ),
    nextSteps(screen, view),
  );
}

export function limitsMarkdown(view: Omit<LimitsView, "titles">): string[] {
  const { inFull, listed, calendar, narrowed } = view;
  const prose = (text: string | false) => (text ? [markdownText(text)] : []);
  return paragraphs(
    prose(inFull[0] ? windowHeadline(inFull[0], calendar) : NO_READINGS),
    prose(otherStopsNote(view.otherStoppedTurns, calendar)),
    markdownRows(windowColumns(calendar), listed),
    prose(cutNote(view)),
    prose(narrowed && NARROWED),
  );
}
