import { type Notice, type NoticeContent, waitForTextMs } from "../../model/notice.ts";
import type { Session } from "../../model/session.ts";
import type { Turn } from "../../model/turn.ts";
import { sum } from "../../model/usage.ts";
import { groupBy, largest } from "../../support/collections.ts";
import { plural } from "../../support/words.ts";
import { duration } from "./formats.ts";

export function describeNotice({ useCases, reasons, fasterModel, fasterModelFrom }: NoticeContent): string {
  const offer = fasterModel ? `; offers ${fasterModel}${fasterModelFrom ? ` (from the ${fasterModelFrom})` : ""}` : "";
  return `${useCases.join(", ") || "no use case"}: ${reasons.join(", ") || "no reason"}${offer}`;
}

export function describeWait(notices: readonly Notice[]): string {
  const wait = waitForTextMs(notices);
  return wait === null ? "" : `first text ${duration(wait)} after the first notice`;
}

const waitsIn = (turn: Turn): number[] =>
  [...groupBy(turn.notices, (notice) => notice.request).values()].flatMap((notices) => waitForTextMs(notices) ?? []);

/** The summary, for a view in which nobody asked about notices. It is empty without a capture. */
export const capturedNotices = (turns: readonly Turn[]): string =>
  turns.some(({ noticeCoverage }) => noticeCoverage !== "none") ? noticeSummary(turns) : "";

/** Without a capture nothing is known, and the answer is never "none". */
export function noticeSummary(turns: readonly Turn[]): string {
  const whole = turns.filter((turn) => turn.noticeCoverage === "full").length;
  const partly = turns.filter((turn) => turn.noticeCoverage === "partial").length;
  if (whole + partly === 0) return "SafetyBuffering notices: not captured.";
  const noticed = turns.filter((turn) => turn.notices.length > 0);
  const waits = noticed.flatMap(waitsIn);
  const wait =
    waits.length > 0
      ? `; ${waits.length > 1 ? "the longest" : "the"} wait for text was ${duration(largest(waits, (ms) => ms))}`
      : "";
  const found =
    noticed.length > 0
      ? `${sum(noticed, (turn) => turn.notices.length)} in ${plural(noticed.length, "turn")}${wait}`
      : "none in what was captured";
  const unseen = turns.length - whole - partly;
  const gaps = [
    partly > 0 && `${plural(partly, "turn")} captured in part`,
    unseen > 0 && `${plural(unseen, "turn")} not captured`,
  ].filter(Boolean);
  return `SafetyBuffering notices: ${found}${gaps.length > 0 ? ` (${gaps.join(", ")})` : ""}.`;
}

export function straySummary({ strayNotices }: Session): string {
  const dropped = strayNotices.filter((notice) => notice.dropped).length;
  const unmatched = strayNotices.length - dropped;
  const parts = [
    dropped > 0 && `Codex dropped ${dropped} more without showing them.`,
    unmatched > 0 && `${plural(unmatched, "notice matches", "notices match")} no turn.`,
  ];
  return parts.filter(Boolean).join(" ");
}
