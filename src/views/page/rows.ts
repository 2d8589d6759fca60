// The rows of threads, turns, requests and spans.

import { costOf, type Pricer } from "../../analysis/cost/cost.ts";
import { totalTime } from "../../analysis/time.ts";
import { contextLeft } from "../../model/context-window.ts";
import { isChild, type PlacedTurn } from "../../model/family.ts";
import type { Request } from "../../model/request.ts";
import { personWaitMs, type ToolCall } from "../../model/tool-call.ts";
import { durationMs, modelsOf, requestsOf, totalsOf } from "../../model/totals.ts";
import type { TurnTrigger } from "../../model/turn.ts";
import { sum, tokensUsed, uncachedInput } from "../../model/usage.ts";
import { groupBy } from "../../support/collections.ts";
import { grouped, plural } from "../../support/words.ts";
import { MISSING } from "../explain/words.ts";
import { costCell } from "../kit/columns.ts";
import type { ReportOptions } from "../kit/document.ts";
import { duration } from "../kit/formats.ts";
import { isUnknown, requestCount, usageNote } from "../kit/requests.ts";
import { outcomeInWords } from "../kit/time.ts";
import { failureInWords } from "../kit/turn-notes.ts";
import { MARKS, marksOf } from "../report/rows.ts";
import { rowLabel } from "../trace/rows.ts";
import type { ContextRows } from "./context.ts";
import type { Counts, RequestRow, Slice, SpanRow, ThreadRow, TimeParts, TurnRow } from "./data.ts";
import { type PageNames, threadLabels, threadName } from "./names.ts";
import type { Places } from "./places.ts";

export interface RowSources extends ReportOptions {
  places: Places;
  context: ContextRows;
  names: PageNames;
}

const joined = (...words: (string | false | null | undefined)[]): string => words.filter(Boolean).join(", ");

export function pageThreads({ places, price }: RowSources): ThreadRow[] {
  const labels = threadLabels(places.threads);
  return places.threads.map((thread, index) => {
    const requests = requestsOf(thread.turns);
    const [firstTurn] = thread.turns;
    return {
      name: threadName(thread),
      suffix: labels[index] ? ` of ${labels[index]}` : "",
      window: thread.counter?.window ?? null,
      codexShows: thread.counter && tokensUsed(thread.counter.finalTotal),
      turns: thread.turns.length,
      firstTurn: firstTurn ? places.turn(firstTurn) : null,
      firstRequest: places.request(requests[0]),
      ...countsOf(requests, price),
    };
  });
}

const STARTERS: Record<TurnTrigger, string> = {
  user: "you",
  goal: "a goal",
  automation: "an automation",
  heartbeat: "a heartbeat",
  agent: "another thread",
  other: "another trigger",
};

/** That a child thread's turn was started by its parent goes without saying. */
const hasOwnTrigger = ({ thread, turn: { trigger } }: PlacedTurn): boolean =>
  trigger !== null && trigger !== "user" && !isChild(thread);

export function triggerSlices(turns: readonly PlacedTurn[]): Slice[] {
  if (!turns.some(hasOwnTrigger)) return [];
  return [...groupBy(turns, ({ turn }) => turn.trigger)].map(([trigger, started]) => ({
    name: `${trigger ? STARTERS[trigger] : "not recorded"} (${plural(started.length, "turn")})`,
    colour: trigger === "user" ? "user" : "other",
    amount: totalsOf(requestsOf(started.map(({ turn }) => turn))).usage.total,
  }));
}

function turnNotes({ thread, turn }: PlacedTurn, missed: ReadonlySet<Request>): string {
  const marks = marksOf([turn], turn.requests);
  const misses = turn.requests.filter((request) => missed.has(request)).length;
  const hooked = turn.requests.filter(({ causedByHook }) => causedByHook).length;
  return joined(
    turn.trigger && hasOwnTrigger({ thread, turn }) && `started by ${STARTERS[turn.trigger]}`,
    turn.imported && "imported",
    turn.kind === "review" && "review",
    turn.compactions.length > 0 &&
      (turn.compactions.length > 1 ? plural(turn.compactions.length, "compaction") : "compaction"),
    turn.newWindows.length > 0 && "new context window",
    misses > 0 && (misses > 1 ? `${grouped(misses)} cache misses` : "cache miss"),
    ...Object.entries(MARKS).map(([mark, meaning]) => mark !== "F" && marks.includes(mark) && meaning),
    hooked > 0 && `${plural(hooked, "request")} after a stop hook`,
    turn.sleptMs > 0 && `the computer slept ~${duration(turn.sleptMs)}`,
  );
}

export function pageTurns({ places, context, content, price }: RowSources): TurnRow[] {
  return places.turns.map(({ thread, turn, firstSpan, lastSpan, originMs }) => ({
    thread: places.thread(thread),
    number: turn.index,
    parent: turn.origin && places.turn(turn.origin.turn),
    label: content ? (turn.prompt ?? "") : "",
    notes: turnNotes({ thread, turn }, context.missed),
    failure:
      turn.status === "failed"
        ? { why: failureInWords(turn), end: turn.endSource && places.line(turn.endSource) }
        : null,
    models: modelsOf(turn.requests).join(", "),
    startedAt: turn.startedAt,
    originAt: originMs,
    contextLeft: contextLeft(turn.context),
    firstRequest: places.request(turn.requests[0]),
    firstSpan,
    lastSpan,
    steering: content ? turn.steering.join("\n\n") : "",
    answer: content ? (turn.answer ?? "") : "",
    ...places.line(turn.source),
    ...countsOf(turn.requests, price),
    ...timePartsOf([{ thread, turn }]),
  }));
}

/** "exec_command × 3, apply_patch" */
function callsInWords(calls: readonly ToolCall[], names: PageNames): string {
  const byName = groupBy(calls, names.call);
  return joined(...[...byName].map(([name, { length }]) => (length > 1 ? `${name} × ${length}` : name)));
}

function missingInWords({ missing, estimatedInput }: Request): string {
  const estimate =
    estimatedInput === null
      ? ""
      : ` Its input is estimated at ${grouped(estimatedInput)} tokens, which enter no total.`;
  return missing ? `The rollout has no usage for this ${MISSING[missing][0]}.${estimate}` : "";
}

export function pageRequests({ places, context, names, price }: RowSources): RequestRow[] {
  const rows: RequestRow[] = [];
  for (const [span, { turn, row }] of places.spans.entries()) {
    const { kind, request, number } = row;
    if (!request || (kind !== "sample" && kind !== "compact")) continue;
    const { model, effort, serviceTier } = request.settings;
    rows[places.request(request)] = {
      turn: places.turn(turn),
      number: number ?? "",
      notes: joined(
        kind === "compact" && "compaction",
        context.missed.has(request) && "cache miss",
        context.polled.has(request) && "only polled",
        turn.notices.some((notice) => notice.request === request) && "notice",
        request.causedByHook && "after a stop hook",
        usageNote(request),
      ),
      settings: joined(model, effort && `${effort} effort`, serviceTier && `${serviceTier} tier`),
      tools: callsInWords(row.thread.calls.of(request), names),
      missing: missingInWords(request),
      span,
      ...(context.samples.get(request) ?? { sample: null, parts: [], onlyItems: null }),
      ...places.line(request.source),
      ...countsOf([request], price),
    };
  }
  return rows;
}

/** Enough to tell what a call did. All of it would make the page as large as the rollout. */
const TEXT_CHARACTERS = 600;

const startOf = (text: string | null = null): string | null =>
  text && text.length > TEXT_CHARACTERS ? `${text.slice(0, TEXT_CHARACTERS)}…` : text;

export function pageSpans({ places, names, content }: RowSources): SpanRow[] {
  return places.spans.map(({ turn, row, originMs }) => {
    const { kind, depth, request, call, startedAt, timing, tokens } = row;
    return {
      kind,
      label: call ? names.call(call) : rowLabel(row, false),
      depth,
      turn: places.turn(turn),
      request: request && places.request(request),
      startMs: startedAt === null ? null : startedAt - originMs,
      ms: timing === "unknown" ? null : durationMs(row),
      inferred: timing === "inferred",
      waitedMs: call?.waitedMs ?? null,
      personMs: call && personWaitMs(call),
      tokens,
      error: call ? outcomeInWords(call) : kind === "turn" && row.error ? failureInWords(turn) : (row.error ?? ""),
      arguments: content ? startOf(call?.arguments) : null,
      result: content ? startOf(call?.result) : null,
      ...places.line(row.source),
    };
  });
}

export function countsOf(requests: readonly Request[], price: Pricer | null): Counts {
  const totals = totalsOf(requests);
  const usage = isUnknown(totals) ? null : totals.usage;
  const cost = usage && price && costOf(requests, price);
  return {
    requests: requestCount(totals),
    input: usage?.input ?? null,
    cached: usage?.cachedInput ?? null,
    uncached: usage && uncachedInput(usage),
    cacheWrite: usage?.cacheWriteInput ?? null,
    output: usage?.output ?? null,
    reasoning: usage?.reasoningOutput ?? null,
    total: usage?.total ?? null,
    // A millionth of a dollar is exact enough to sort by, and is a third of the digits.
    cost: cost?.pricedTokens ? Number(cost.usd.toFixed(6)) : null,
    costText: costCell(cost),
  };
}

export function timePartsOf(turns: readonly PlacedTurn<"calls">[]): TimeParts {
  const time = totalTime(turns);
  return {
    ms: time && sum(turns, ({ turn }) => durationMs(turn) ?? 0),
    modelMs: time?.modelMs ?? null,
    toolsMs: time?.toolsMs ?? null,
    waitingMs: time?.waitingMs ?? null,
    otherMs: time?.otherMs ?? null,
  };
}
