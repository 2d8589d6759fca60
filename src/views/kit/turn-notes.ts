import { turnTime } from "../../analysis/time.ts";
import type { PlacedTurn } from "../../model/family.ts";
import type { Compaction, CompactionMethod } from "../../model/request.ts";
import {
  type CompactionPlace,
  compactionPlace,
  NO_ANSWER_ERROR,
  type Turn,
  USAGE_LIMIT_ERROR,
} from "../../model/turn.ts";
import { duration } from "./formats.ts";
import { oneLine, paint, type Screen, truncate, wrap } from "./text.ts";
import { timeInWords } from "./time.ts";

/** What the user typed while the turn ran, a line for each message. */
export const steeringLines = (screen: Screen, { steering }: Turn): string[] =>
  steering.map((text) => truncate(`> (while it ran) ${oneLine(text)}`, screen.width));

/** How the turn's time divides, if the file has times. */
export function timeLines(screen: Screen, { thread, turn }: PlacedTurn<"calls">): string[] {
  const time = turnTime(thread, turn);
  const sleep = turn.sleptMs > 0 ? ` (the computer slept ~${duration(turn.sleptMs)} of that)` : "";
  const words = time ? timeInWords(time) + sleep : "";
  return words ? wrap(screen, words, "Time: ").map((line) => paint(screen, "dim", line)) : [];
}

const ERRORS: Readonly<Record<string, string>> = {
  [USAGE_LIMIT_ERROR]: "stopped by the usage limit",
  [NO_ANSWER_ERROR]: "no answer came, and the file does not say why",
  context_window_exceeded: "the context window was full",
  response_stream_disconnected: "the connection broke",
  response_too_many_failed_attempts: "too many attempts failed",
  unauthorized: "the sign-in or key was refused",
  other: "an error that Codex does not name",
};

export const errorInWords = (error: string | null): string =>
  error === null
    ? "the file does not say why"
    : Object.hasOwn(ERRORS, error)
      ? `${ERRORS[error]}`
      : error.replaceAll("_", " ");

/** Why a turn failed: "stopped by the usage limit (inferred)". */
export const failureInWords = ({ error, errorInferred }: Turn): string =>
  errorInWords(error) + (errorInferred && error !== NO_ANSWER_ERROR ? " (inferred)" : "");

const PLACES: Record<CompactionPlace, string> = {
  manual: "manual",
  "before-turn": "before the turn",
  "in-turn": "in the turn",
  "after-turn": "after the turn",
};

/** "remote, in the turn", or as much of that as is known. */
export const kindOfCompaction = (method: CompactionMethod | null, place: CompactionPlace | null): string =>
  [method, place && PLACES[place]].filter(Boolean).join(", ");

export const compactionInWords = (turn: Turn, { method, request }: Pick<Compaction, "method" | "request">): string =>
  kindOfCompaction(method, compactionPlace(turn, request));
