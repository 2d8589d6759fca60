import { TextWait, type TurnNotification } from "../../codex/captures/notifications.ts";
import type { StoredRecord } from "../../codex/captures/stored.ts";

/** Turns what Codex says about one turn into the records of a capture. */
export class TurnNotices {
  private readonly wait = new TextWait<number>();
  private readonly repeats = new Map<string, number>();

  constructor(readonly turnId: string) {}

  recordOf(notification: TurnNotification, at: number): StoredRecord | null {
    const { turnId, wait, repeats } = this;
    if (notification.kind === "usage") wait.responseEnded();
    const [noticeAt] = notification.kind === "text" ? wait.text() : [];
    if (noticeAt !== undefined) return { type: "first-text", turnId, noticeAt, at };
    if (notification.kind !== "notice") return null;

    const { model, useCases, reasons, fasterModel } = notification.notice;
    const key = JSON.stringify([notification.at, notification.notice]);
    const repeat = (repeats.get(key) ?? 0) + 1;
    repeats.set(key, repeat);
    wait.notice(at);
    const clock = notification.at === null ? "watcher" : "codex";
    return { type: "notice", turnId, at, clock, repeat, model, useCases, reasons, fasterModel };
  }
}
