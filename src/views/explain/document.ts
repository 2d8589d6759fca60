import type { Figure } from "../../analysis/explain/account.ts";
import type { Expectation } from "../../analysis/explain/expect.ts";
import type { Explanation, ThreadExplanation, UnrecordedRequest } from "../../analysis/explain/explain.ts";
import type { PeriodExplanation } from "../../analysis/explain/period.ts";
import type { Replay } from "../../analysis/explain/replay.ts";
import type { Dating, Scope, Way } from "../../analysis/explain/ways/way.ts";
import type { ContextLeft } from "../../model/context-window.ts";
import { type FindingDocument, findingDocument, isoTime, sourceDocument, usageDocument } from "../kit/document.ts";
import type { BillDocument } from "./bill-document.ts";

/** What `inspect explain --json` prints. docs/explain.md describes the fields. */

const figureDocument = ({ name, value, steps, unexplained, breaks }: Figure) => ({
  name,
  value,
  steps: steps.map(({ code, tokens, sources }) => ({ code, tokens, sources: sources.map(sourceDocument) })),
  unexplained,
  breaks: breaks.map(({ tokens, source }) => ({ tokens, source: sourceDocument(source) })),
});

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
  thread,
  totals,
  figures,
  unrecorded,
  contextLeft,
  replay,
}: ThreadExplanation) => ({
  id: thread.id,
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

type OverDocument =
  { threads: number; dating?: Dating | null; timeZone?: string | null } | { turn: number } | { afterTurn: number };

function overDocument(scope: Scope): OverDocument {
  if (scope.kind === "period") return { threads: scope.count, dating: scope.dating, timeZone: scope.timeZone };
  if (scope.kind === "threads") return { threads: scope.count };
  return scope.kind === "turn" ? { turn: scope.turn } : { afterTurn: scope.turn };
}

const wayDocument = ({ scope, recorded, figure }: Way) => ({
  /** Empty for a period, which is no one thread's. */
  threadId: scope.kind === "period" ? "" : scope.thread.id,
  over: overDocument(scope),
  recorded,
  figure: figureDocument(figure),
});

const expectDocument = ({ expected, matches, nearest }: Expectation) => ({
  value: expected.value,
  tolerance: expected.tolerance,
  matches: matches.map(wayDocument),
  nearest: nearest.map(wayDocument),
});

export interface ExplainDocument {
  schemaVersion: 1;
  /** What `--check` tests: nothing is unexplained and no file is damaged. */
  sound: boolean;
  threads: ReturnType<typeof threadFiguresDocument>[];
  /** With `--expect`. */
  expect?: ReturnType<typeof expectDocument>;
  /** With `--bill`. */
  bill?: BillDocument;
  findings: FindingDocument[];
  /** With `--limit`: how many entries were left out of each list that was shortened. */
  omitted?: Record<string, number>;
}

/** Takes for each list its length less the limit. */
export function omittedField(excess: Record<string, number>): Pick<ExplainDocument, "omitted"> {
  const shortened = Object.entries(excess).filter(([, count]) => count > 0);
  return shortened.length > 0 ? { omitted: Object.fromEntries(shortened) } : {};
}

export function explainDocument(explanation: Explanation, expectation: Expectation | null): ExplainDocument {
  return {
    schemaVersion: 1,
    sound: explanation.sound,
    threads: explanation.threads.map(threadFiguresDocument),
    ...(expectation && { expect: expectDocument(expectation) }),
    findings: explanation.findings.map(findingDocument),
  };
}

export function periodDocument(explanation: PeriodExplanation) {
  const { period, calendar, totals } = explanation;
  const bound = (time: number) => isoTime(Number.isFinite(time) ? time : null);
  return {
    ...explainDocument(explanation, explanation.expectation),
    period: {
      from: bound(period.from),
      to: bound(period.to),
      timeZone: calendar.timeZone ?? null,
      recorded: totals.usage.total,
      usage: usageDocument(totals.usage),
      unrecordedRequests: totals.unrecordedRequests,
      ways: explanation.ways.map(wayDocument),
    },
  };
}
