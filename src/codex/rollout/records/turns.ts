// Records that begin a turn, prepare it and end it.
import type { EventBody } from "../../../model/events.ts";
import { asNumber, asObject, asString, type JsonObject, secondsAsTime } from "../../json.ts";
import { always, type DecoderSet } from "../decoder.ts";
import { scannedTurnEnd, scannedTurnStart, type TurnStartFields } from "../fast/fields.ts";
import { abridged, constant, repeated } from "../fast/shortcuts.ts";

/** The id of a turn that was imported from another agent's session. */
const IMPORTED_TURN = "external-import-turn-";

/**
 * For a file from before turns had ids, `codex migrate-rollouts` makes up a start and an end around every prompt, even
 * inside a review, and numbers them alike in every file. Such a file is read as it was before.
 */
const isMadeUp = (turnId: string | null): boolean => turnId !== null && /^rollout-\d+$/.test(turnId);

function turnIdOf(event: JsonObject): string | null {
  const turnId = asString(event.turn_id);
  return isMadeUp(turnId) ? null : turnId;
}

/** An error's message names the task that failed at its start: "Error running remote compact task: …". */
const ERROR_START_CHARACTERS = 128;

/** An escaped character takes up to six bytes. */
const ERROR_START_BYTES = 8 * ERROR_START_CHARACTERS;

function turnStart({ turnId, ordinal, startedSeconds, mode }: TurnStartFields): EventBody {
  if (isMadeUp(turnId)) return { kind: "migrated-turn", ordinal };
  return {
    kind: "turn-started",
    turnId,
    ordinal,
    startedAt: secondsAsTime(startedSeconds),
    planMode: mode === "plan",
    imported: turnId?.startsWith(IMPORTED_TURN) ?? false,
  };
}

const turnStarted = always(
  (event, _, record) =>
    turnStart({
      turnId: asString(event.turn_id),
      ordinal: asNumber(record.ordinal),
      startedSeconds: asNumber(event.started_at),
      mode: asString(event.collaboration_mode_kind),
    }),
  scannedTurnStart(turnStart),
);

function turnEnd(event: JsonObject): EventBody | null {
  const turnId = asString(event.turn_id);
  if (isMadeUp(turnId)) return null;
  if (!event.error) return { kind: "turn-ended", turnId, status: "completed", error: null, inCompaction: false };
  const { codex_error_info: info, message } = asObject(event.error);
  // Only the kind of error is kept: its message can quote the conversation.
  const error = asString(info) || Object.keys(asObject(info))[0] || "other";
  return {
    kind: "turn-ended",
    turnId,
    status: "failed",
    error,
    inCompaction: /\bcompact task\b/.test(asString(message)?.slice(0, ERROR_START_CHARACTERS) ?? ""),
  };
}

const turnComplete = always(turnEnd, scannedTurnEnd(turnEnd, abridged({ textBytes: ERROR_START_BYTES })));

const reviewStart = (event: JsonObject): EventBody => ({ kind: "review-started", turnId: turnIdOf(event) });

const reviewEnded = always(...constant({ kind: "review-ended" }));

export const TURN_DECODERS: DecoderSet = {
  records: {
    turn_context: always(
      (context) => ({
        kind: "turn-context",
        model: asString(context.model),
        effort: asString(context.effort),
        realtime: context.realtime_active === true,
      }),
      repeated,
    ),
  },
  events: {
    task_started: turnStarted,
    turn_started: turnStarted,
    task_complete: turnComplete,
    turn_complete: turnComplete,
    turn_aborted: always((event) => ({
      kind: "turn-ended",
      turnId: turnIdOf(event),
      status: "interrupted",
      error: null,
      inCompaction: false,
    })),
    agent_reasoning: always(...constant({ kind: "progress" })),
    entered_review_mode: always(reviewStart),
    exited_review_mode: reviewEnded,
  },
  completedItems: {
    EnteredReviewMode: always((_, __, event) => reviewStart(event)),
    ExitedReviewMode: reviewEnded,
  },
};
