import type { Way, WayName } from "../../analysis/explain/expect.ts";
import type { UnrecordedRequest } from "../../analysis/explain/explain.ts";
import type { Figure, StepCode } from "../../analysis/explain/figures.ts";
import type { Replay, ReplayOwner } from "../../analysis/explain/replay.ts";
import type { ContextLeft } from "../../analysis/explain/screen.ts";
import { BASELINE_TOKENS } from "../../model/context-window.ts";
import type { MissingUsage } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import { sum } from "../../model/usage.ts";
import { groupBy } from "../../support/collections.ts";
import { grouped, plural, shortId, signed } from "../../support/words.ts";
import { lineList } from "../kit/text.ts";

/** The wording of an explanation, which the terminal, Markdown and the page share. */

export const WAYS: Record<WayName, string> = {
  recorded: "every recorded request, counted once",
  "final-total": "the last total_token_usage in the file",
  "sum-of-last": "every last_token_usage added up",
  "tokens-used": "what /status and the exit line show",
  "exec-usage": "input plus output as codex exec --json prints them",
  "context-size": "the size of the context now, not a lifetime total",
  "cached-on-top": "the total with cached input added again",
  "reasoning-on-top": "the total with reasoning added again",
  "both-on-top": "the total with cached and reasoning added again",
  "tree-total": "the thread with its subagents, reviews and guardians",
  "app-server-sum": "every usage update in the capture added up",
  "uncached-total": "recorded uncached input plus output",
  input: "recorded input alone",
  "uncached-input": "recorded uncached input alone",
  cached: "recorded cached input alone",
  output: "recorded output alone",
};

export const STEPS: Partial<Record<StepCode, string>> = {
  "repeated-count": "counts that Codex wrote again",
  "context-estimate": "Codex's guesses at the context's size",
  inherited: "the parent's usage, inherited",
  "counter-restart": "dropped when a resume restarted the counter",
  "counter-rewind": "dropped when the counter went back",
  "second-writer": "the counter switched to another process's",
  "stale-count": "the last count repeats an older total",
  "stale-last": "a count kept the previous last usage",
  "overflow-fill": "made up after a context overflow",
  "outside-counter": "requests only in a token_usage_record",
  "only-in-total": "a compaction that has no count of its own",
  "review-copy": "the reviewer's counts, copied here",
  "cached-input": "cached input, left out",
  "cached-twice": "cached input, already part of input",
  "reasoning-twice": "reasoning, already part of output",
  "other-requests": "all the other requests",
  "other-threads": "the other threads' own usage",
  "other-tokens": "the other kinds of token",
  "usage-replay": "usage sent again when a client attached",
  "no-update": "requests with no live update in the capture",
};

export const OUTSIDE_ANY_FILE =
  "Billed but in no file: requests that failed or were retried without a trace, connection prewarm, title and memory jobs, ephemeral forks, the realtime voice model, and sessions in other Codex homes.";

export interface AccountLine {
  amount: string;
  code: string;
  text: string;
  sources: Source[];
}

/** From the recorded usage down to the figure. */
export function accountLines(figure: Figure<WayName>, recorded: number): AccountLine[] {
  const breaks = figure.breaks.map(({ source }) => source);
  const remainder =
    figure.unexplained === 0
      ? `breaks of ${figure.breaks
          .slice(0, 4)
          .map(({ tokens }) => signed(tokens))
          .join(", ")}, which cancel out`
      : "no cause was found";
  return [
    { amount: grouped(recorded), code: "recorded", text: "the thread's own requests", sources: [] },
    ...figure.steps.map(({ code, tokens, sources }) => ({
      amount: signed(tokens),
      code,
      text: STEPS[code] ?? code,
      sources: code === "other-threads" ? [] : sources,
    })),
    ...(figure.unexplained !== 0 || breaks.length > 0
      ? [{ amount: signed(figure.unexplained), code: "unexplained", text: remainder, sources: breaks }]
      : []),
  ];
}

export const agrees = (figure: Figure<WayName>): boolean =>
  figure.steps.length === 0 && figure.unexplained === 0 && figure.breaks.length === 0;

export function wayScope({ thread, over }: Way): string {
  const name = `thread ${shortId(thread.id)}`;
  if ("turn" in over) return `turn ${over.turn} of ${name}`;
  if ("afterTurn" in over) return `${name} as it stood after turn ${over.afterTurn}`;
  return over.threads > 1 ? `${name} and ${plural(over.threads - 1, "other")}, added up` : name;
}

const MISSING: Record<MissingUsage, [string, string]> = {
  compaction: ["compaction", "compactions"],
  "cut-short": ["request cut short by a message", "requests cut short by a message"],
  interrupted: ["interrupted request", "interrupted requests"],
  "no-usage": ["response that was dropped or had no usage", "responses that were dropped or had no usage"],
  unfinished: ["response in a turn that never ended", "responses in turns that never ended"],
};

export function unrecordedSentences(requests: readonly UnrecordedRequest[], mostLines: number): string[] {
  return [...groupBy(requests, (request) => request.reason)].map(([reason, group]) => {
    const estimate = sum(group, (request) => request.estimatedInput ?? 0);
    const input = estimate > 0 ? `; input estimated at ${grouped(estimate)}` : "; no estimate";
    return `${plural(group.length, ...MISSING[reason])} (${lineList(
      group.map(({ source }) => source),
      mostLines,
    )})${input}`;
  });
}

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
    `The last count (line ${left.source.line}) puts the context at ${last} tokens${reasoning}. Codex takes the first ${baseline} of the ${window} window as always in use:`,
    formula,
    left.status &&
      `In this version /status divides by the raw window of ${grouped(left.status.window)} and shows ${left.status.percent}%.`,
    !left.formulaObserved &&
      "No screen of this version was checked; this is the formula of the nearest older one that was.",
    `By default compaction starts at 90% of the raw window, about ${grouped(left.compactsAt.tokens)} tokens, while the screen still shows ${left.compactsAt.percent}% left. It can start sooner: Codex adds new tool output to the count, and the limit in force is not in the file.`,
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
    `A client that attaches now is sent the last usage again, unflagged: ${grouped(next.tokens)} tokens (line ${next.source.line}) under ${ownerWords(next)}. It is no request.`;
  const seen = captured.map(
    (replay) =>
      `Line ${replay.source.line} of the capture replays ${grouped(replay.tokens)} tokens under ${ownerWords(replay)}.`,
  );
  return now ? [now, ...seen] : seen;
}
