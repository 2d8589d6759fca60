import type { Capture, CapturedResponse } from "../../model/capture.ts";
import { type Need, USAGE_ONLY } from "../../model/needs.ts";
import type { Thread } from "../../model/thread.ts";
import { groupBy } from "../../support/collections.ts";
import { unknownHeader } from "../ledger.ts";
import { ThreadLedger } from "../thread.ts";

/** For a saved stream, which names neither. */
const UNNAMED = "unknown";

function foldResponse({ fold }: ThreadLedger, response: CapturedResponse): void {
  const { source, startedAt, endedAt, model, usage, id } = response;
  fold.accept({ kind: "turn-context", model, effort: null, realtime: false }, source.line, startedAt);
  if (response.phase === "sample") fold.accept({ kind: "item", role: "answer", detail: null }, source.line, endedAt);
  if (usage)
    fold.accept(
      { kind: "usage-record", usage, threadId: null, turnId: null, responseId: id, model },
      source.line,
      endedAt,
    );
  if (usage && response.phase === "compact")
    fold.accept({ kind: "compacted", local: false, responseId: id, items: [] }, source.line, endedAt);
}

/** What a capture shows when there is no rollout. It goes through the same ledger, and a replayed update never enters. */
export function threadsFromCapture(capture: Capture): Thread<Need>[] {
  const mentions = [...capture.turns, ...capture.responses, ...capture.notices.filter((notice) => !notice.dropped)];
  return [...groupBy(mentions, ({ threadId }) => threadId)].map(([threadId, inThread]) => {
    const header = unknownHeader(threadId ?? UNNAMED);
    const ledger = new ThreadLedger(header, { file: capture.file, line: 1 }, USAGE_ONLY);
    ledger.openRollout(header, null, ledger.source);
    for (const [turnId, [first]] of groupBy(inThread, (mention) => mention.turnId)) {
      const inTurn = (other: { threadId: string | null; turnId: string | null }) =>
        other.threadId === threadId && other.turnId === turnId;
      const seen = capture.turns.find(inTurn);
      ledger.fold.accept(
        {
          kind: "turn-started",
          turnId,
          ordinal: null,
          startedAt: null,
          planMode: false,
          trigger: null,
          imported: false,
        },
        first.source.line,
        "at" in first ? first.at : first.startedAt,
      );
      for (const response of capture.responses.filter(inTurn)) foldResponse(ledger, response);
      if (!seen?.status) continue;
      const end = {
        kind: "turn-ended",
        turnId,
        status: seen.status,
        error: null,
        answered: seen.status === "completed",
        awakeMs: null,
      } as const;
      ledger.fold.accept(
        { kind: "turn-context", model: null, effort: null, realtime: false },
        first.source.line,
        seen.endedAt,
      );
      ledger.fold.accept(end, first.source.line, seen.endedAt);
    }
    return ledger.thread();
  });
}
