import type { Figure } from "../../analysis/explain/account.ts";
import { STEPS, type StepCode, WAYS } from "../../analysis/explain/codes.ts";
import type { UnrecordedRequest } from "../../analysis/explain/explain.ts";
import type { PeriodExplanation } from "../../analysis/explain/period.ts";
import { inDollars, MICRO_USD } from "../../analysis/explain/ways/dollars.ts";
import type { Around, Dating, Scope, Way } from "../../analysis/explain/ways/way.ts";
import type { MissingUsage } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import { sum } from "../../model/usage.ts";
import { groupBy } from "../../support/collections.ts";
import { grouped, listed, plural, shortId, signed } from "../../support/words.ts";
import { dollars } from "../kit/formats.ts";
import { lineList } from "../kit/text.ts";

/** The wording of an explanation, as plain text, which the terminal, Markdown and the page share. */

export const OUTSIDE_ANY_FILE =
  "Billed but in no file: requests that failed or were retried without a trace, connection prewarm, title and memory jobs, ephemeral forks, the realtime voice model, and sessions in other Codex homes.";

export interface AccountLine {
  amount: string;
  code: string;
  text: string;
  sources: Source[];
}

/** These steps are sums over many requests, so that no single line is their evidence. */
const WITHOUT_LINES: StepCode[] = [
  "other-threads",
  "other-requests",
  "other-tokens",
  "cached-input",
  "cached-twice",
  "reasoning-twice",
  "todays-prices",
  "stand-in-model",
];

const BREAKS_LISTED = 4;

/** Tokens or dollars, whichever the figure is in. */
export function amountIn(figure: Figure, amount: number, withSign = false): string {
  if (!inDollars(figure)) return withSign ? signed(amount) : grouped(amount);
  return `${amount < 0 ? "-" : withSign && amount > 0 ? "+" : ""}${dollars(Math.abs(amount) / MICRO_USD)}`;
}

/** From the recorded usage down to the figure. */
export function accountLines(figure: Figure, recorded: number, scope?: Scope): AccountLine[] {
  const { steps, unexplained, breaks } = figure;
  const amounts = breaks.slice(0, BREAKS_LISTED).map(({ tokens }) => amountIn(figure, tokens, true));
  const remainder = {
    amount: amountIn(figure, unexplained, true),
    code: "unexplained",
    text: unexplained === 0 ? `differences of ${amounts.join(", ")}, which cancel out` : "no cause was found",
    sources: breaks.map(({ source }) => source),
  };
  const isOfSeveral = scope?.kind === "threads" && scope.count > 1 && inDollars(figure);
  const start =
    scope?.kind === "period"
      ? `the requests of the ${scope.around?.kind ?? "period"}`
      : `the ${isOfSeveral ? "threads'" : "thread's own"} requests`;
  return [
    { amount: amountIn(figure, recorded), code: "recorded", text: start, sources: [] },
    ...steps.map(({ code, tokens, sources }) => ({
      amount: amountIn(figure, tokens, true),
      code,
      text: STEPS[code],
      sources: WITHOUT_LINES.includes(code) ? [] : sources,
    })),
    ...(unexplained !== 0 || breaks.length > 0 ? [remainder] : []),
  ];
}

const DATINGS: Record<Dating, string> = {
  "thread-start": "with each thread counted whole on the day it began",
  "session-start": "with each session and its subagents counted whole on the day it began",
  "thread-end": "with each thread counted whole on the day it was last active",
};

export const aroundWords = ({ kind, name }: Around): string =>
  kind === "home" ? "the whole Codex home" : `all sessions of ${name}`;

/** What a way of counting is applied to, as it follows the name of that way. Nothing for the period as it stands. */
export function scopeWords(scope: Scope): string {
  if (scope.kind === "period") {
    const parts = [scope.dating && DATINGS[scope.dating], scope.timeZone && `with the days of ${scope.timeZone}`];
    return [scope.around && `for ${aroundWords(scope.around)}`, parts.filter(Boolean).join(", and ")]
      .filter(Boolean)
      .join(", ");
  }
  const name = `thread ${shortId(scope.thread.id)}`;
  if (scope.kind === "threads")
    return scope.count > 1 ? `for ${name} and ${plural(scope.count - 1, "other")}, added up` : `for ${name}`;
  return scope.kind === "turn"
    ? `for turn ${scope.turn} of ${name}`
    : `for ${name} as it stood after turn ${scope.turn}`;
}

export const wayWords = ({ figure, scope }: Way): string =>
  [WAYS[figure.name], scopeWords(scope)].filter(Boolean).join(", ");

/** These say which requests a figure is about, and are no part of how ccusage counts. */
const OF_SCOPE: StepCode[] = [
  "other-threads",
  "other-tokens",
  "time-zone",
  "whole-session",
  "session-elsewhere",
  "written-later",
  "todays-prices",
  "stand-in-model",
];

/** Null for any other figure, and where ccusage's way of counting changes nothing. */
export function ccusageSentence({ name, steps }: Figure): string | null {
  if (!name.startsWith("ccusage")) return null;
  const own = steps.filter(({ code }) => !OF_SCOPE.includes(code));
  if (sum(own, ({ tokens }) => tokens) === 0) return null;
  const those = (sign: number) => own.flatMap(({ code, tokens }) => (Math.sign(tokens) === sign ? STEPS[code] : []));
  const [missed, added] = [those(-1), those(1)];
  const faults = [missed.length > 0 && `misses ${listed(missed)}`, added.length > 0 && `also counts ${listed(added)}`];
  const here = faults.filter(Boolean).join(", and ");
  return `This is how ccusage 20 counts: it adds up token_count lines, and skips repeats and what it takes for a copy of a parent's history. Here it ${here}.`;
}

/** "2026-03-02", "2026-03-02 to 2026-03-08" or "from 2026-03-02 14:30", and the time zone. */
export function periodWords({ period: { from, to }, calendar }: PeriodExplanation): string {
  const isMidnight = (time: number) => calendar.minute(time).endsWith(" 00:00");
  const first = Number.isFinite(from) && (isMidnight(from) ? calendar.day(from) : calendar.minute(from));
  const last = Number.isFinite(to) && (isMidnight(to) ? calendar.day(to - 1) : calendar.minute(to));
  if (!first && !last) return "The selected sessions";
  const span = first && last ? [...new Set([first, last])].join(" to ") : first ? `From ${first}` : `Up to ${last}`;
  return `${span} (${calendar.timeZone ?? "this machine's time zone"})`;
}

export const MISSING: Record<MissingUsage, [string, string]> = {
  compaction: ["compaction", "compactions"],
  "cut-short": ["request cut short by a message", "requests cut short by a message"],
  interrupted: ["interrupted request", "interrupted requests"],
  "no-usage": ["response that was dropped or had no usage", "responses that were dropped or had no usage"],
  unfinished: ["response in a turn that never ended", "responses in turns that never ended"],
};

/** "lines 12, 16 and 3 more", or "40 lines in 7 files". */
export function linesWords(sources: readonly Source[], most: number): string {
  const files = new Set(sources.map(({ file }) => file)).size;
  return files > 1 ? `${plural(sources.length, "line")} in ${plural(files, "file")}` : lineList(sources, most);
}

export function unrecordedSentences(requests: readonly UnrecordedRequest[], mostLines: number): string[] {
  return [...groupBy(requests, (request) => request.reason)].map(([reason, group]) => {
    const estimate = sum(group, (request) => request.estimatedInput ?? 0);
    const input = estimate > 0 ? `input estimated at ${grouped(estimate)}` : "no estimate";
    const sources = group.map(({ source }) => source);
    return `${plural(group.length, ...MISSING[reason])} (${linesWords(sources, mostLines)}); ${input}`;
  });
}
