import type { Replay, ReplayOwner } from "../../analysis/explain/replay.ts";
import { BASELINE_TOKENS, type ContextLeft } from "../../model/context-window.ts";
import { grouped, shortId } from "../../support/words.ts";

/** The wording of two things that a client of Codex sees: the context that is left, and usage that is sent again. */

export function contextLeftSentences(left: ContextLeft): string[] {
  const [window, baseline, last] = [left.window, BASELINE_TOKENS, left.lastTokens].map(grouped);
  const used = left.lastTokens - (left.reasoningLeftOut ?? 0);
  const reasoning =
    left.reasoningLeftOut === null
      ? ""
      : `, of which this version leaves out ${grouped(left.reasoningLeftOut)} of reasoning`;
  const clamped = grouped(Math.min(left.window, Math.max(used, BASELINE_TOKENS)));
  const formula =
    left.window > BASELINE_TOKENS
      ? `(${window} - ${clamped}) / (${window} - ${baseline}) = ${left.exactPercent.toFixed(1)}%.`
      : "";
  const sentences = [
    `The last token_count (line ${left.source.line}) puts the context at ${last} tokens${reasoning}. Codex takes the first ${baseline} of the ${window} window as always in use:`,
    formula,
    left.status &&
      `In this version /status divides by the raw window of ${grouped(left.status.window)} and shows ${left.status.percent}%.`,
    !left.formulaObserved &&
      "No screen of this version was checked; this is the formula of the nearest older one that was.",
    `By default compaction starts at 90% of the raw window, about ${grouped(left.compactsAt.tokens)} tokens, while the screen still shows ${left.compactsAt.percent}% left. It can start sooner: Codex adds new tool output to its estimate, and the limit in force is not in the file.`,
  ];
  return sentences.filter((sentence) => typeof sentence === "string" && sentence !== "").map(String);
}

function ownerWords({ turnIndex, turnId, by }: ReplayOwner): string {
  const turn = turnIndex === null ? `the parent's turn${turnId ? ` ${shortId(turnId)}` : ""}` : `turn ${turnIndex}`;
  return `${turn}, ${by === "turn-id" ? "by its id" : "by position"}`;
}

export function replaySentences({ next, captured }: Replay): string[] {
  const now =
    next &&
    `A client that attaches now is sent the last usage again, with nothing to mark it as old: ${grouped(next.tokens)} tokens (line ${next.source.line}) under ${ownerWords(next)}. It is no request.`;
  const seen = captured.map(
    (replay) =>
      `Line ${replay.source.line} of the capture replays ${grouped(replay.tokens)} tokens under ${ownerWords(replay)}.`,
  );
  return now ? [now, ...seen] : seen;
}
