import type { Chunks } from "../../files/bytes.ts";
import { type Capture, type CapturedTurn, emptyCapture } from "../../model/capture.ts";
import type { Notice } from "../../model/notice.ts";
import type { Source } from "../../model/source.ts";
import { hasParts, type Usage } from "../../model/usage.ts";
import { entryOf } from "../../support/collections.ts";
import { asObject, asString, type JsonObject } from "../json.ts";
import { readJsonLines } from "../json-lines.ts";
import { decodeNotification, TextWait, type TurnNotification } from "./notifications.ts";

interface TurnState {
  turn: CapturedTurn;
  wait: TextWait<Notice>;
  /** The notices of the response that is streaming. */
  notices: Notice[];
}

class AppServerReader {
  private readonly turns = new Map<string, TurnState>();
  private readonly models = new Map<string, string | null>();
  /** Threads that the client has attached to, and of which nothing has been said since. */
  private readonly justAttached = new Set<string>();
  private readonly seenTotals = new Set<string>();

  constructor(readonly capture: Capture) {}

  accept(message: JsonObject, source: Source): void {
    const result = asObject(message.result);
    const attachedId = asString(asObject(result.thread).id);
    // `thread/read` also answers with a thread, but names no model and is followed by no replay.
    if (attachedId && "model" in result) {
      this.justAttached.add(attachedId);
      this.models.set(attachedId, asString(result.model));
    }
    const notification = decodeNotification(message);
    if (!notification) return;
    const replayed = this.justAttached.delete(notification.threadId) && notification.kind === "usage";
    if (notification.kind === "usage") {
      const { threadId, turnId, total, last } = notification;
      this.capture.updates.push({ threadId, turnId, total, last, replayed, source });
      if (replayed) this.isNew(threadId, total);
    }
    if (!replayed) this.follow(notification, source);
  }

  private isNew(threadId: string, total: Usage): boolean {
    const key = `${threadId} ${total.input} ${total.output}`;
    return !this.seenTotals.has(key) && Boolean(this.seenTotals.add(key));
  }

  private stateOf({ threadId, turnId, at }: TurnNotification, source: Source): TurnState {
    return entryOf(this.turns, `${threadId} ${turnId}`, () => {
      const turn = { threadId, turnId, sawStart: false, status: null, startedAt: at, endedAt: at, source };
      this.capture.turns.push(turn);
      return { turn, wait: new TextWait(), notices: [] };
    });
  }

  private follow(notification: TurnNotification, source: Source): void {
    const { threadId, turnId, at } = notification;
    const { turn, wait, notices } = this.stateOf(notification, source);
    turn.endedAt = at;
    if (notification.kind === "start") turn.sawStart = true;
    if (notification.kind === "end") turn.status = notification.status;
    if (notification.kind === "text") for (const notice of wait.text()) notice.firstTextAt = at;
    if (notification.kind === "notice") {
      const unplaced = { firstTextAt: null, dropped: null, response: { id: null, usage: null }, request: null };
      const notice: Notice = { ...notification.notice, threadId, turnId, source, at, ...unplaced };
      this.capture.notices.push(notice);
      notices.push(notice);
      wait.notice(notice);
    }
    if (notification.kind !== "usage") return;
    const usage = hasParts(notification.last) && this.isNew(threadId, notification.total) ? notification.last : null;
    for (const notice of notices.splice(0)) notice.response.usage = usage;
    wait.responseEnded();
    const model = this.models.get(threadId) ?? null;
    if (usage)
      this.capture.responses.push({
        threadId,
        turnId,
        id: null,
        phase: "sample",
        model,
        usage,
        startedAt: null,
        endedAt: at,
        source,
      });
  }
}

/** Reads what `codex app-server` sent to a client, one JSON message a line. */
export async function readAppServer(file: string, chunks: Chunks): Promise<Capture> {
  const reader = new AppServerReader(emptyCapture("app-server", file));
  reader.capture.findings = await readJsonLines(
    file,
    "damaged-capture",
    (message, source) => reader.accept(message, source),
    chunks,
  );
  return reader.capture;
}
