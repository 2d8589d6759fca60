import type { ObserverEvent } from "../../model/capture.ts";
import { contextLeft } from "../../model/context-window.ts";
import { agentLabel, isChild, type PlacedTurn } from "../../model/family.ts";
import type { NoticeContent } from "../../model/notice.ts";
import { totalsOf } from "../../model/totals.ts";
import { grouped, plural, shortId } from "../../support/words.ts";
import { tokensCell } from "../kit/columns.ts";
import { percent } from "../kit/formats.ts";
import { turnLabel } from "../kit/heading.ts";
import { describeNotice } from "../kit/notices.ts";
import { paint, type Screen, safe, truncate, wrap } from "../kit/text.ts";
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

export const REMARKS = {
  filesOnly: "Following files only: notices are not being captured.",
  whatAttachAdds:
    "--attach would connect to Codex to capture its SafetyBuffering notices, at a small risk that `inspect watch --help` describes.",
  noSocketOnWindows:
    "Node cannot connect to Codex's daemon on Windows: notices are not being captured. --app-server ws://host:port attaches to an app server that listens there.",
  recovered: "The receiver is taking turns again.",
  undelivered:
    "some spans were not delivered. The next start tries them again, but for those of a batch that the receiver kept a part of",
};

export function exportStart(receiver: string, sendsEverything: boolean): string {
  const first = " Nothing is known to have reached it, so every earlier session is sent too; --since limits that.";
  return `Spans are sent to ${receiver}.${sendsEverything ? first : ""}`;
}

export const caughtUp = (spans: number): string =>
  spans === 0 ? "Caught up: nothing earlier was sent." : `Caught up: ${plural(spans, "span")} sent.`;

function untested(version: string | null, tested: string): string {
  const codex = version === null ? "This Codex gave no version" : `This is Codex ${version}`;
  return `warning: ${codex}, and attaching was tested only with ${tested}. On another version it may affect your threads, such as the sandbox of a resumed one. Leaving out --attach and --app-server rules that out.`;
}

export function observerRemarks(event: Exclude<ObserverEvent, { is: "notice" }>): string[] {
  switch (event.is) {
    case "attached":
      return [
        "Attached to Codex's app server: notices are being captured.",
        ...(event.codexVersion === event.testedVersion ? [] : [untested(event.codexVersion, event.testedVersion)]),
      ];
    case "detached":
      return ["No app server answers: notices are not being captured. Still trying."];
    case "problem":
      return [`warning: ${event.message}`];
  }
}
