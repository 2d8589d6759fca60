import type { Figure } from "../../analysis/explain/account.ts";
import type { StepCode, WayName } from "../../analysis/explain/codes.ts";
import { type Expectation, isNearTo } from "../../analysis/explain/expect.ts";
import type { Explanation, ThreadFigures, UnrecordedRequest } from "../../analysis/explain/explain.ts";
import type { PeriodExplanation } from "../../analysis/explain/period.ts";
import type { Replay } from "../../analysis/explain/replay.ts";
import { inDollars, MICRO_USD } from "../../analysis/explain/ways/dollars.ts";
import { type Dating, drawUp, type Scope, type Way } from "../../analysis/explain/ways/way.ts";
import type { ContextLeft } from "../../model/context-window.ts";
import type { Finding } from "../../model/findings.ts";
import {
  type FindingDocument,
  findingDocument,
  isoTime,
  type SourceDocument,
  sourceDocument,
  type UsageDocument,
  usageDocument,
} from "../kit/document.ts";
import { Shortener } from "../kit/shorten.ts";
import { type BillDocument, billDocument } from "./bill-document.ts";
import type { BillAnswer } from "./bill-words.ts";

// What `inspect explain --json` prints.

/** `value` is the recorded usage plus the steps plus `unexplained`. */
export interface FigureDocument {
  name: WayName;
  /** Set if every amount of the figure, and the `recorded` beside it, is in dollars and not in tokens. */
  unit?: "usd";
  value: number;
  steps: { code: StepCode; tokens: number; sources: SourceDocument[] }[];
  unexplained: number;
  /** The differences for which no cause was found, even if they cancel out. */
  breaks: { tokens: number; source: SourceDocument }[];
}

const amountDocument = (figure: Figure, amount: number): number => (inDollars(figure) ? amount / MICRO_USD : amount);

function figureDocument(figure: Figure): FigureDocument {
  const amount = (value: number) => amountDocument(figure, value);
  return {
    name: figure.name,
    ...(inDollars(figure) && { unit: "usd" }),
    value: amount(figure.value),
    steps: figure.steps.map(({ code, tokens, sources }) => ({
      code,
      tokens: amount(tokens),
      sources: sources.map(sourceDocument),
    })),
    unexplained: amount(figure.unexplained),
    breaks: figure.breaks.map(({ tokens, source }) => ({ tokens: amount(tokens), source: sourceDocument(source) })),
  };
}

const unrecordedDocument = ({ turnIndex, phase, reason, estimatedInput, source }: UnrecordedRequest) => ({
  turnIndex,
  phase,
  reason,
  estimatedInput,
  source: sourceDocument(source),
});

const contextLeftDocument = (left: ContextLeft) => ({
  source: sourceDocument(left.source),
  window: left.window,
  lastTokens: left.lastTokens,
  reasoningLeftOut: left.reasoningLeftOut,
  exactPercent: left.exactPercent,
  percent: left.percent,
  status: left.status && { window: left.status.window, percent: left.status.percent },
  formulaObserved: left.formulaObserved,
  compactsAt: { tokens: left.compactsAt.tokens, percent: left.compactsAt.percent },
});

const replayedDocument = ({ turnId, turnIndex, by, tokens, source }: NonNullable<Replay["next"]>) => ({
  turnId,
  turnIndex,
  by,
  tokens,
  source: sourceDocument(source),
});

export const threadFiguresDocument = ({
  counted,
  totals,
  figures,
  unrecorded,
  contextLeft,
  replay,
}: ThreadFigures) => ({
  id: counted.id,
  /** The thread's own recorded tokens. */
  recorded: totals.usage.total,
  unrecordedRequests: totals.unrecordedRequests,
  figures: figures.map(figureDocument),
  unrecorded: unrecorded.map(unrecordedDocument),
  contextLeft: contextLeft && contextLeftDocument(contextLeft),
  replay: {
    next: replay.next && replayedDocument(replay.next),
    captured: replay.captured.map((one) => ({ namedTurnId: one.namedTurnId, ...replayedDocument(one) })),
  },
});

export type ThreadFiguresDocument = ReturnType<typeof threadFiguresDocument>;

type OverDocument =
  | {
      threads: number;
      /** For a period: the day on which each thread is counted whole, and the zone whose days are used. */
      dating?: Dating | null;
      timeZone?: string | null;
      /** Set if a session was named, and the way is of its day or month, such as `2026-03`, or of its `home`. */
      around?: string;
    }
  | { turn: number }
  | { afterTurn: number };

function overDocument(scope: Scope): OverDocument {
  if (scope.kind === "period") {
    const { count, dating, timeZone, around } = scope;
    return { threads: count, dating, timeZone, ...(around && { around: around.name || around.kind }) };
  }
  if (scope.kind === "threads") return { threads: scope.count };
  return scope.kind === "turn" ? { turn: scope.turn } : { afterTurn: scope.turn };
}

/** One way of counting, applied to something. */
export interface WayDocument {
  /** Empty for a period, which is no one thread's. */
  threadId: string;
  over: OverDocument;
  /** What the figure's account starts from. */
  recorded: number;
  figure: FigureDocument;
}

const wayDocument = ({ scope, recorded, figure }: Way): WayDocument => ({
  threadId: scope.kind === "period" ? "" : scope.thread.id,
  over: overDocument(scope),
  recorded: amountDocument(figure, recorded),
  figure: figureDocument(figure),
});

export interface ExpectDocument {
  /** In tokens, or in dollars if those were asked for. */
  value: number;
  /** How far a match may be from it, by the digits that were typed. */
  tolerance: number;
  matches: WayDocument[];
  /** Up to three, however far off. Empty if something matches, or if `unrecorded` covers the gap. */
  nearest: (WayDocument & { /** Whether it is near enough to be shown in the terminal. */ near: boolean })[];
  /** Without a match: the gap above the recorded usage, and the requests that left no usage, with their estimate. */
  unrecorded: { recorded: number; gap: number; requests: number; estimatedInput: number; covers: boolean } | null;
}

function expectDocument({ expected, matches, nearest, shortfall }: Expectation): ExpectDocument {
  const unit = expected.price ? MICRO_USD : 1;
  return {
    value: expected.value / unit,
    tolerance: expected.tolerance / unit,
    matches: matches.map(wayDocument),
    nearest: shortfall?.isCovered ? [] : nearest.map((way) => ({ ...wayDocument(way), near: isNearTo(expected, way) })),
    unrecorded: shortfall && {
      recorded: shortfall.recorded,
      gap: shortfall.gap,
      requests: shortfall.unrecorded.length,
      estimatedInput: shortfall.estimatedInput,
      covers: shortfall.isCovered,
    },
  };
}

export interface ExplainedPeriodDocument {
  /** `to` is not included, and either is null where there is no bound. */
  from: string | null;
  to: string | null;
  timeZone: string | null;
  /** The tokens of the requests that ended in the period. */
  recorded: number;
  usage: UsageDocument;
  unrecordedRequests: number;
  ways: WayDocument[];
}

export interface ExplainDocument {
  schemaVersion: 1;
  /** What `--check` tests: nothing is unexplained, no file is damaged, and a bill is complete. */
  sound: boolean;
  /** For a period or a bill: each thread that ran in it, whole. */
  threads: ThreadFiguresDocument[];
  /** With `--expect`. */
  expect?: ExpectDocument;
  /** With `--since`, `--until`, `--project` or `--grep`, and no `--bill`. */
  period?: ExplainedPeriodDocument;
  /** With `--bill`. */
  bill?: BillDocument;
  findings: FindingDocument[];
  /** With `--limit`: how many entries were left out of each list that was shortened. */
  omitted?: Record<string, number>;
}

const omittedField = ({ omitted }: Shortener) => Object.keys(omitted).length > 0 && { omitted };

export function explainDocument(
  { sound, threads, findings }: Explanation<ThreadFigures>,
  expectation: Expectation | null,
  limit = Number.POSITIVE_INFINITY,
): ExplainDocument {
  const shortener = new Shortener(limit);
  return {
    schemaVersion: 1,
    sound,
    threads: shortener.keep("threads", threads).map(threadFiguresDocument),
    ...(expectation && { expect: expectDocument(expectation) }),
    findings: findings.map(findingDocument),
    ...omittedField(shortener),
  };
}

export function periodDocument(explanation: PeriodExplanation, limit: number): ExplainDocument {
  const { period, calendar, totals } = explanation;
  const bound = (time: number) => isoTime(Number.isFinite(time) ? time : null);
  return {
    ...explainDocument(explanation, explanation.expectation, limit),
    period: {
      from: bound(period.from),
      to: bound(period.to),
      timeZone: calendar.timeZone ?? null,
      recorded: totals.usage.total,
      usage: usageDocument(totals.usage),
      unrecordedRequests: totals.unrecordedRequests,
      ways: explanation.ways.map(drawUp).map(wayDocument),
    },
  };
}

export function explainBillDocument(
  answer: BillAnswer,
  { sound, threads, findings }: Pick<ExplainDocument, "sound" | "threads"> & { findings: readonly Finding[] },
  limit: number,
): ExplainDocument {
  const shortener = new Shortener(limit);
  return {
    schemaVersion: 1,
    sound,
    threads: [...shortener.keep("threads", threads)],
    bill: billDocument(answer, shortener),
    findings: findings.map(findingDocument),
    ...omittedField(shortener),
  };
}
