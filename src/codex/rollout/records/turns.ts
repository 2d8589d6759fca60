// Records that begin a turn, prepare it and end it.
import type { EventBody, TurnError } from "../../../model/events.ts";
import { type TurnTrigger, USAGE_LIMIT_ERROR } from "../../../model/turn.ts";
import { asNumber, asObject, asString, type JsonObject, secondsAsTime } from "../../json.ts";
import { always, type DecoderSet } from "../decoder.ts";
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

/** `turn_trigger` is free text, which each client fills in. These are the families of names that have been seen. */
const TRIGGER_NAMES: readonly (readonly [RegExp, TurnTrigger])[] = [
  [/^goal/, "goal"],
  [/heartbeat/, "heartbeat"],
  [/^automation/, "automation"],
  [/^app_tool_|^guardian/, "agent"],
  [/user|composer|realtime|^exec$|^queue$|^remote_|_manual$/, "user"],
];

function triggerOf({ turn_trigger, parent_turn_id, initiating_agent_path }: JsonObject): TurnTrigger | null {
  if (parent_turn_id || initiating_agent_path) return "agent";
  const name = asString(turn_trigger);
  return name === null ? null : (TRIGGER_NAMES.find(([pattern]) => pattern.test(name))?.[1] ?? "other");
}

const turnStarted = always(
  (event, _, record) => {
    const turnId = asString(event.turn_id);
    const ordinal = asNumber(record.ordinal);
    if (isMadeUp(turnId)) return { kind: "migrated-turn", ordinal };
    return {
      kind: "turn-started",
      turnId,
      ordinal,
      startedAt: secondsAsTime(event.started_at),
      planMode: event.collaboration_mode_kind === "plan",
      trigger: triggerOf(asObject(event.turn_attribution ?? event)),
      imported: turnId?.startsWith(IMPORTED_TURN) ?? false,
    };
  },
  abridged({ textBytes: ERROR_START_BYTES }),
);

/** Errors that Codex calls `other`, or does not name, and that its message tells apart. */
const ERRORS_BY_MESSAGE: readonly (readonly [RegExp, string])[] = [
  [/hit your usage limit/, USAGE_LIMIT_ERROR],
  [/stream disconnected before completion/, "response_stream_disconnected"],
];

/** Errors of something that the user tried beside the turn, which goes on. */
const ERRORS_BESIDE_TURN = ["thread_rollback_failed", "active_turn_not_steerable"];

/** Only the kind of error is kept: its message can quote the conversation. */
function errorOf({ codex_error_info: info, message }: JsonObject): TurnError {
  const start = asString(message)?.slice(0, ERROR_START_CHARACTERS) ?? "";
  const named = asString(info) || Object.keys(asObject(info))[0] || "other";
  const task = /\b(remote )?compact task\b/.exec(start);
  return {
    name: named === "other" ? (ERRORS_BY_MESSAGE.find(([pattern]) => pattern.test(start))?.[1] ?? named) : named,
    compaction: task && (task[1] ? "remote" : "local"),
  };
}

function turnEnd(event: JsonObject, interrupted: boolean): EventBody {
  return {
    kind: "turn-ended",
    turnId: turnIdOf(event),
    status: interrupted ? "interrupted" : event.error ? "failed" : "completed",
    error: event.error && !interrupted ? errorOf(asObject(event.error)) : null,
    answered: typeof event.last_agent_message === "string",
    awakeMs: asNumber(event.duration_ms),
  };
}

const turnComplete = always(
  (event) => (isMadeUp(asString(event.turn_id)) ? null : turnEnd(event, false)),
  abridged({ textBytes: ERROR_START_BYTES }),
);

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
    turn_aborted: always((event) => turnEnd(event, true)),
    error: always((event) => {
      const error = errorOf(event);
      return ERRORS_BESIDE_TURN.includes(error.name) ? null : { kind: "error", error };
    }),
    agent_reasoning: always(...constant({ kind: "progress" })),
    entered_review_mode: always(reviewStart),
    exited_review_mode: reviewEnded,
  },
  completedItems: {
    EnteredReviewMode: always((_, __, event) => reviewStart(event)),
    ExitedReviewMode: reviewEnded,
  },
};
