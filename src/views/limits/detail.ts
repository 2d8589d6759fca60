// One window in full: its chart, its tokens, what ran while it rose, and what happened when it ran out.
import type { SteepClimb, TurnShare, WindowUse } from "../../analysis/limits/limits.ts";
import { durationOfStep, gainOf, type LimitStep, type Rise, sourceOf } from "../../analysis/limits/rises.ts";
import type { Calendar } from "../../analysis/sessions/calendar.ts";
import type { ThreadDigest } from "../../analysis/sessions/digest.ts";
import type { Totals } from "../../model/totals.ts";
import { sum } from "../../model/usage.ts";
import { grouped, plural, shortId } from "../../support/words.ts";
import { tokensCell } from "../kit/columns.ts";
import { duration, percent } from "../kit/formats.ts";
import { isUnknown, requestCount, requestsInWords } from "../kit/requests.ts";
import { table } from "../kit/table.ts";
import { oneLine, paint, paragraphs, type Screen, shortPlace, wrap } from "../kit/text.ts";
import { limitChart } from "./chart.ts";
import { limitName, moveWords, percentWords } from "./words.ts";

export interface WindowLayout extends Screen {
  calendar: Calendar;
  /** The most sessions, turns or rises in one list. */
  rows: number;
  /** The sessions' titles, by id. */
  titles: ReadonlyMap<string, string | null>;
}

const INDENT = "  ";

const prose = (layout: WindowLayout, ...sentences: (string | false)[]): string[] =>
  sentences.some(Boolean) ? wrap(layout, sentences.filter(Boolean).join(" ")) : [];

/** A session's project and title. */
function about({ titles }: WindowLayout, { id, cwd }: ThreadDigest): string {
  return [cwd?.split(/[\\/]/).findLast(Boolean), oneLine(titles.get(id) ?? "")].filter(Boolean).join(": ");
}

const tokensOf = (totals: Totals): string => tokensCell(totals, ({ total }) => total);
const riseWords = ({ from, to }: LimitStep): string => moveWords({ firstPercent: from, lastPercent: to });

/** The first few rows of a list, under the line that introduces it, and how many are left out. */
function list<Row>(
  layout: WindowLayout,
  rows: readonly Row[],
  cells: (row: Row) => [string, string, string],
): string[] {
  const lines = table(
    { ...layout, width: layout.width - INDENT.length },
    [
      { title: "", align: "right", cell: ([amount]) => amount },
      { title: "", cell: ([, name]) => name },
      { title: "", least: 8, style: "dim", cell: ([, , text]) => text },
    ],
    rows.slice(0, layout.rows).map(cells),
  );
  const more = rows.length - lines.length;
  return [...lines, ...(more > 0 ? [`and ${grouped(more)} more`] : [])].map((line) => INDENT + line);
}

function turnName({ session, thread, turn }: Pick<TurnShare, "session" | "thread" | "turn">): string {
  const child = thread === session ? "" : `, a ${thread.relation} of ${shortId(session.id)}`;
  return `turn ${turn} of ${shortId(thread.id)}${child}`;
}

export function windowHeadline(window: WindowUse, { minute }: Calendar): string {
  const { ranOutAt, stoppedTurns, creditsSpent, lastPercent, lastAt, resetsAt } = window;
  const stopped = stoppedTurns.length > 0 ? `, and stopped ${plural(stoppedTurns.length, "turn")}` : "";
  const state =
    ranOutAt === null
      ? `had reached ${percentWords(lastPercent)} by its last reading, ${minute(lastAt)}`
      : `had run out by ${minute(ranOutAt)}${stopped}`;
  const credits = (creditsSpent ?? 0).toLocaleString("en-US", { maximumFractionDigits: 1 });
  const sentences = [
    `The ${limitName(window)} ${state}.`,
    Boolean(creditsSpent) && `After that, the balance of credits fell by ${credits}.`,
    resetsAt !== null && `Reset date: ${minute(resetsAt)}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

function recorded(layout: WindowLayout, { totals, sessions, firstPercent }: WindowUse): string[] {
  const { usage } = totals;
  const cached = usage.cachedInput > 0 ? `, ${percent(usage.cachedInput, usage.total)} of them cached input,` : "";
  const tokens = isUnknown(totals) ? "unknown usage" : `${plural(usage.total, "token")}${cached}`;
  return [
    ...prose(
      layout,
      firstPercent > 1 && `The first reading was already at ${percentWords(firstPercent)}.`,
      sessions.length > 0
        ? `Recorded here: ${tokens} in ${requestsInWords(totals)}, by session:`
        : "No request is recorded in it.",
    ),
    ...list(layout, sessions, ({ totals, session }) => [tokensOf(totals), shortId(session.id), about(layout, session)]),
  ];
}

function mayHaveCounted(layout: WindowLayout, { withoutReading, underOtherLimit }: WindowUse): string[] {
  const amount = (totals: Totals) =>
    requestsInWords(totals) + (isUnknown(totals) ? "" : ` of ${tokensOf(totals)} tokens`);
  return prose(
    layout,
    requestCount(underOtherLimit) > 0 &&
      `In the same time, ${amount(underOtherLimit)} named another limit, and may have counted against this one: Codex keeps only one limit's reading beside a request.`,
    // That is so with an API key, for a request without usage, and now and then with a sign-in.
    requestCount(withoutReading) > 0 &&
      `In the same time, ${amount(withoutReading)} came without a reading, and may or may not have counted.`,
  );
}

function climbBlock(layout: WindowLayout, climb: SteepClimb, index: number): string[] {
  const when = `${riseWords(climb)} in ${duration(durationOfStep(climb))} from ${layout.calendar.minute(climb.before.at)}`;
  const unnamed = climb.withoutReading.usage.total;
  const beside = unnamed > 0 ? `, and ${grouped(unnamed)} tokens without a reading` : "";
  const meanwhile =
    climb.turns.length > 0 ? `${tokensOf(climb.totals)} tokens${beside}:` : `no request recorded${beside}.`;
  return [
    ...prose(layout, `${index === 0 ? "Steepest" : "Next"}: ${when}, with ${meanwhile}`),
    ...list(layout, climb.turns, (share) => [tokensOf(share.totals), turnName(share), about(layout, share.session)]),
  ];
}

function unexplainedBlock(layout: WindowLayout, { rises }: WindowUse): string[] {
  const unexplained = rises.filter((rise) => rise.unexplained).sort((a, b) => gainOf(b) - gainOf(a));
  if (unexplained.length === 0) return [];
  const points = Number(sum(unexplained, gainOf).toFixed(1));
  const ran = unexplained.every(({ afterIdle }) => afterIdle)
    ? "while no request in these files was using it"
    : "while the requests in these files used little or none of it";
  const cells = (rise: Rise): [string, string, string] => [
    riseWords(rise),
    `in ${duration(durationOfStep(rise))} from ${layout.calendar.minute(rise.before.at)}`,
    `read at ${shortPlace(rise.after.reading.threadId, sourceOf(rise))}`,
  ];
  return [
    ...prose(
      layout,
      `It rose by ${points} points ${ran}.`,
      "Another machine, a cloud task, a session whose file is not here, or Codex's own background work, such as memories, can do that.",
      unexplained.some(({ unweighed }) => unweighed) && "So can a costly request just before the pause.",
    ),
    ...list(layout, unexplained, cells),
  ];
}

function stoppedBlock(layout: WindowLayout, { stoppedTurns }: WindowUse): string[] {
  if (stoppedTurns.length === 0) return [];
  const { minute } = layout.calendar;
  return [
    "Stopped by this limit:",
    ...list(layout, stoppedTurns, (stop) => [minute(stop.at), turnName(stop), about(layout, stop.session)]),
  ];
}

function oddities(layout: WindowLayout, { endedEarly, strays }: WindowUse): string[] {
  const by = endedEarly && `By ${layout.calendar.minute(endedEarly.at)}`;
  return prose(
    layout,
    strays.length > 0 &&
      `${plural(strays.length, "reading gave", "readings gave")} a second reset date, with a percentage that is left out here.`,
    endedEarly?.by === "reset" &&
      `${by}, before its reset date, the percentage had fallen: another account had signed in, or the provider had reset or lowered it.`,
    endedEarly?.by === "new-date" && `${by} the readings gave another reset date, with no fall in the percentage.`,
  );
}

/** Without `--verbose`, the third steepest climb would push the answer off the screen. */
const CLIMBS_SHOWN = 2;

export function windowDetail(layout: WindowLayout, window: WindowUse): string[] {
  const climbs = window.steepest.filter((climb) => gainOf(climb) > 1);
  const shown = Number.isFinite(layout.rows) ? climbs.slice(0, CLIMBS_SHOWN) : climbs;
  const headline = wrap(layout, windowHeadline(window, layout.calendar)).map((line) => paint(layout, "bold", line));
  return paragraphs(
    [...headline, ...limitChart(layout, window, layout.calendar)],
    [...recorded(layout, window), ...mayHaveCounted(layout, window)],
    shown.flatMap((climb, index) => climbBlock(layout, climb, index)),
    unexplainedBlock(layout, window),
    stoppedBlock(layout, window),
    oddities(layout, window),
  );
}
