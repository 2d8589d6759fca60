import { contextLeft } from "../../model/context-window.ts";
import { agentLabel, isChild, type PlacedTurn } from "../../model/family.ts";
import type { NoticeContent } from "../../model/notice.ts";
import { totalsOf } from "../../model/totals.ts";
import { grouped, shortId } from "../../support/words.ts";
import { tokensCell } from "../kit/columns.ts";
import { turnLabel } from "../kit/heading.ts";
import { describeNotice } from "../kit/notices.ts";
import { paint, percent, type Screen, safe, truncate, wrap } from "../kit/text.ts";
import { marksOf } from "../report/rows.ts";

/** Rows come one at a time, so the widths are fixed beforehand. A negative width aligns left. */
const COLUMNS = { Time: -8, Thread: -8, Turn: 4, Req: 3, Cached: 6, Output: 7, Total: 10, Left: 4 };

const clock = (time: number): string => new Date(time).toTimeString().slice(0, 8);

function line({ width }: Screen, cells: readonly string[], text: string): string {
  const widths = Object.values(COLUMNS);
  const fixed = cells
    .map((cell, index) =>
      (widths[index] ?? 0) < 0 ? cell.padEnd(-(widths[index] ?? 0)) : cell.padStart(widths[index] ?? 0),
    )
    .join(" ");
  return `${fixed}  ${truncate(text, Math.max(8, width - fixed.length - 2))}`;
}

export const watchHeading = (screen: Screen): string =>
  paint(screen, "bold", line(screen, Object.keys(COLUMNS), "Prompt"));

export function turnLine(screen: Screen, { thread, turn }: PlacedTurn): string {
  const totals = totalsOf(turn.requests);
  const left = contextLeft(turn.context);
  const marks = marksOf([turn], turn.requests);
  const cells = [
    turn.endedAt === null ? "" : clock(turn.endedAt),
    safe(shortId(thread.id)),
    String(turn.index),
    grouped(turn.requests.length),
    percent(totals.usage.cachedInput, totals.usage.input),
    tokensCell(totals, (usage) => usage.output),
    tokensCell(totals, (usage) => usage.total),
    left === null ? "" : `${left}%`,
  ];
  return line(
    screen,
    cells,
    `${marks && `[${marks}] `}${isChild(thread) ? `+ ${safe(agentLabel(thread))}` : turnLabel(turn)}`,
  );
}

export function noticeLines(screen: Screen, notice: NoticeContent & { threadId: string; at: number }): string[] {
  const lead = `${clock(notice.at)} ${safe(shortId(notice.threadId))} `;
  return wrap(screen, `SafetyBuffering, ${describeNotice(notice)}`, lead).map((text) => paint(screen, "yellow", text));
}
