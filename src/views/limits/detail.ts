import type { SteepClimb, TurnShare, WindowUse } from "../../analysis/limits/limits.ts";
import type { Rise } from "../../analysis/limits/rises.ts";
import type { Calendar } from "../../analysis/sessions/calendar.ts";
import type { ThreadDigest } from "../../analysis/sessions/digest.ts";
import type { Totals } from "../../model/totals.ts";
import { sum } from "../../model/usage.ts";
import { grouped, plural, shortId } from "../../support/words.ts";
import { tokensCell } from "../kit/columns.ts";
import { isUnknown, requestCount, requestsInWords } from "../kit/requests.ts";
import { table } from "../kit/table.ts";
import { duration, oneLine, paint, paragraphs, percent, place, type Screen, safe, wrap } from "../kit/text.ts";
import { limitChart } from "./chart.ts";
import { limitName, moveWords, percentWords } from "./words.ts";

/** One window in full: its chart, its tokens, and what ran while it rose. */

export interface Layout extends Screen {
  calendar: Calendar;
  /** The most sessions, turns or rises in one list. */
  rows: number;
  titles: ReadonlyMap<string, string | null>;
}

const INDENT = "  ";

/** A session's project and title. */
function about({ titles }: Layout, { id, cwd }: ThreadDigest): string {
  return [cwd?.split(/[\\/]/).findLast(Boolean), oneLine(titles.get(id) ?? "")].filter(Boolean).join(": ");
}

const tokensOf = (totals: Totals): string => tokensCell(totals, ({ total }) => total);
const riseWords = ({ from, to }: Pick<Rise, "from" | "to">) => moveWords({ firstPercent: from, lastPercent: to });

/** The first few rows of a list, under the line that introduces it, and how many are left out. */
function list<Row>(layout: Layout, rows: readonly Row[], cells: (row: Row) => [string, string, string]): string[] {
  const lead = INDENT.repeat(2);
  const lines = table(
    { ...layout, width: layout.width - lead.length },
    [
      { title: "", align: "right", cell: ([amount]) => amount },
      { title: "", cell: ([, name]) => name },
      { title: "", least: 8, style: "dim", cell: ([, , text]) => text },
    ],
    rows.slice(0, layout.rows).map(cells),
  );
  const more = rows.length - lines.length;
  return [...lines, ...(more > 0 ? [`and ${grouped(more)} more`] : [])].map((line) => lead + line);
}

function turnName({ session, thread, turn }: TurnShare): string {
  const child = thread === session ? "" : `, a ${thread.relation} of ${shortId(session.id)}`;
  return `turn ${turn} of ${shortId(thread.id)}${child}`;
}

function recorded(layout: Layout, { totals, sessions, withoutReading, firstPercent }: WindowUse): string[] {
  const { usage } = totals;
  const cached = usage.cachedInput > 0 ? `, ${percent(usage.cachedInput, usage.total)} of them cached input,` : "";
  const tokens = isUnknown(totals) ? "unknown usage" : `${plural(usage.total, "token")}${cached}`;
  const notes = [
    firstPercent > 0 && `The first reading was already at ${percentWords(firstPercent)}.`,
    requestCount(withoutReading) > 0 &&
      `Also in this time, ${requestsInWords(withoutReading)} of ${tokensOf(withoutReading)} tokens named no limit.`,
    sessions.length > 0
      ? `Recorded here: ${tokens} in ${requestsInWords(totals)}, by session:`
      : "No request is recorded in it.",
  ];
  return [
    ...wrap(layout, notes.filter(Boolean).join(" "), INDENT),
    ...list(layout, sessions, (share) => [
      tokensOf(share.totals),
      shortId(share.session.id),
      about(layout, share.session),
    ]),
  ];
}

function climbBlock(layout: Layout, climb: SteepClimb): string[] {
  const when = `${riseWords(climb)} in ${duration(climb.at - climb.since)} from ${layout.calendar.minute(climb.since)}`;
  const meanwhile = climb.turns.length > 0 ? `${tokensOf(climb.totals)} tokens:` : "no request recorded.";
  return [
    ...wrap(layout, `${when}, with ${meanwhile}`, INDENT),
    ...list(layout, climb.turns, (share) => [tokensOf(share.totals), turnName(share), about(layout, share.session)]),
  ];
}

function idleBlock(layout: Layout, { rises }: WindowUse): string[] {
  const gain = ({ from, to }: Rise) => to - from;
  const idle = rises.filter((rise) => rise.afterIdle).sort((a, b) => gain(b) - gain(a));
  if (idle.length === 0) return [];
  const { minute } = layout.calendar;
  const more = idle.length - layout.rows;
  const points = Number(sum(idle, gain).toFixed(1));
  const causes = "Another machine, a cloud task or a session whose file is not here can do that.";
  return [
    ...wrap(layout, `It rose by ${points} points while no request in these files used it. ${causes}`, INDENT),
    ...idle
      .slice(0, layout.rows)
      .flatMap((rise) => [
        `${INDENT}${riseWords(rise)} between ${minute(rise.since)} and ${minute(rise.at)}`,
        `${INDENT}  --> ${place(rise.source)}`,
      ]),
    ...(more > 0 ? [`${INDENT}and ${grouped(more)} more`] : []),
  ];
}

function earlyEnd(layout: Layout, { endedEarly }: WindowUse): string[] {
  if (!endedEarly) return [];
  const at = layout.calendar.minute(endedEarly.at);
  const text =
    endedEarly.by === "reset"
      ? `By ${at}, before its reset date, the percentage had fallen: it was reset early, or another account signed in.`
      : `By ${at} its reset date had changed, with no fall in the percentage.`;
  return wrap(layout, text, INDENT);
}

export function windowDetail(layout: Layout, window: WindowUse): string[] {
  const reset = window.resetsAt === null ? "" : `, reset date ${layout.calendar.minute(window.resetsAt)}`;
  const climbs = window.steepest.flatMap((climb) => climbBlock(layout, climb));
  return paragraphs(
    [
      paint(layout, "bold", safe(`${limitName(window)}: ${moveWords(window)}`)) + reset,
      ...limitChart(layout, window, layout.calendar),
    ],
    recorded(layout, window),
    climbs.length > 0
      ? [`${INDENT}${window.steepest.length > 1 ? "Steepest rises" : "Steepest rise"}:`, ...climbs]
      : [],
    idleBlock(layout, window),
    earlyEnd(layout, window),
  );
}
