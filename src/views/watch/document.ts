import type { LiveNotice } from "../../model/capture.ts";
import type { PlacedTurn } from "../../model/family.ts";
import { isoTime } from "../kit/document.ts";
import { turnDocument } from "../report/document.ts";

export const endedTurnDocument = ({ thread, turn }: PlacedTurn<"calls">, content: boolean) => ({
  schemaVersion: 1 as const,
  type: "turn" as const,
  threadId: thread.id,
  relation: thread.relation,
  turn: turnDocument({ thread, turn }, { content, price: null }),
});

export const liveNoticeDocument = (notice: LiveNotice) => ({
  schemaVersion: 1 as const,
  type: "notice" as const,
  useCases: notice.useCases,
  reasons: notice.reasons,
  model: notice.model,
  fasterModel: notice.fasterModel,
  fasterModelFrom: notice.fasterModelFrom,
  threadId: notice.threadId,
  turnId: notice.turnId,
  at: isoTime(notice.at),
});
