import { costOf } from "../../analysis/cost/cost.ts";
import { contextLeft } from "../../model/context-window.ts";
import type { PlacedTurn } from "../../model/family.ts";
import type { Coverage, Notice, NoticeContent } from "../../model/notice.ts";
import type { Compaction, HistorySize, MissingUsage, Request } from "../../model/request.ts";
import type { Session } from "../../model/session.ts";
import type { Interval, Source, Timing } from "../../model/source.ts";
import type { Relation, Thread } from "../../model/thread.ts";
import type { ToolCall } from "../../model/tool-call.ts";
import { findingsOf, requestsOf } from "../../model/totals.ts";
import type { Turn, TurnStatus } from "../../model/turn.ts";
import { tokensUsed, type Usage } from "../../model/usage.ts";
import {
  type CostDocument,
  costDocument,
  type FindingDocument,
  findingDocument,
  isoTime,
  type ReportOptions,
  type UsageTotal,
  usageTotal,
} from "../kit/document.ts";

/** These shapes are a promise to programs: fields may be added, and none is renamed or removed. See docs/json.md. */

export interface Times {
  /** ISO 8601. */
  startedAt: string | null;
  endedAt: string | null;
  timing: Timing;
}

export interface NoticeDocument extends NoticeContent {
  at: string | null;
  /** From the notice to the first text of its response. */
  waitMs: number | null;
  /** The request that it arrived in, from 1 within the turn. */
  request: number | null;
  source: Source;
}

export interface ToolCallDocument {
  id: string | null;
  name: string;
  startedAt: string | null;
  endedAt: string | null;
  error: string | null;
  source: Source;
  /** With `--content`. */
  arguments?: string | null;
  result?: string | null;
}

export interface RequestDocument extends Times {
  phase: "sample" | "compact";
  model: string | null;
  usage: Usage | null;
  responseId: string | null;
  source: Source;
  /** Only where `usage` is null. */
  unrecorded?: { reason: MissingUsage; estimatedInput: number | null };
  cost?: CostDocument;
  /** With `--turn` or `--content`. */
  toolCalls?: ToolCallDocument[];
}

export interface CompactionDocument {
  installed: boolean;
  /** Its compact request, from 1 within the turn. */
  request: number;
  contextBefore: number | null;
  /** From a trace bundle. */
  historySent: HistorySize | null;
  install: (Times & { estimatedTokens: number | null; history: HistorySize | null; source: Source }) | null;
}

export interface TurnDocument extends UsageTotal {
  index: number;
  id: string | null;
  kind: Turn["kind"];
  status: TurnStatus;
  error: string | null;
  rolledBack: boolean;
  realtime: boolean;
  startedAt: string | null;
  endedAt: string | null;
  contextLeftPercent: number | null;
  /** For a child thread: the parent's turn that this one stands under. */
  parentTurnIndex: number | null;
  source: Source;
  requests: RequestDocument[];
  compactions: CompactionDocument[];
  noticeCoverage: Coverage;
  notices: NoticeDocument[];
  /** With `--content`. */
  prompt?: string | null;
  answer?: string | null;
}

export interface ThreadDocument extends UsageTotal {
  id: string;
  parentId: string | null;
  relation: Relation;
  agentName: string | null;
  codexVersion: string | null;
  createdAt: string | null;
  files: string[];
  /** Codex's own figures. Null if the files have no running total. */
  codex: { finalTotal: number; tokensUsed: number } | null;
  turns: TurnDocument[];
}

export interface ReportDocument extends UsageTotal {
  schemaVersion: 1;
  threads: ThreadDocument[];
  /** Notices that stand in no turn. `dropped` says why Codex did not show one; without it, its turn was not found. */
  strayNotices: (NoticeDocument & Pick<Notice, "threadId" | "turnId" | "dropped">)[];
  findings: FindingDocument[];
}

const timesOf = ({ startedAt, endedAt, timing }: Interval): Times => ({
  startedAt: isoTime(startedAt),
  endedAt: isoTime(endedAt),
  timing,
});

function noticeDocument(notice: Notice, turn: Turn | null): NoticeDocument {
  const { model, useCases, reasons, fasterModel, fasterModelFrom, at, firstTextAt, request, source } = notice;
  const waitMs = at === null || firstTextAt === null ? null : firstTextAt - at;
  return {
    model,
    useCases,
    reasons,
    fasterModel,
    fasterModelFrom,
    at: isoTime(at),
    waitMs,
    request: turn && request && turn.requests.indexOf(request) + 1,
    source,
  };
}

function toolCallDocument(call: ToolCall, content: boolean): ToolCallDocument {
  const { id, name, error, source } = call;
  const times = { startedAt: isoTime(call.startedAt), endedAt: isoTime(call.endedAt) };
  return { id, name, ...times, error, source, ...(content && { arguments: call.arguments, result: call.result }) };
}

function requestDocument(request: Request, { content, price }: ReportOptions, withTools: boolean): RequestDocument {
  const { phase, usage, responseId, source, missing, estimatedInput } = request;
  const document: RequestDocument = {
    phase,
    model: request.settings.model,
    usage,
    responseId,
    source,
    ...timesOf(request),
  };
  if (missing) document.unrecorded = { reason: missing, estimatedInput };
  if (price) document.cost = costDocument(costOf([request], price));
  if (withTools || content) document.toolCalls = request.toolCalls.map((call) => toolCallDocument(call, content));
  return document;
}

function compactionDocument({ request, install, contextBefore, sent }: Compaction, turn: Turn): CompactionDocument {
  return {
    installed: install !== null,
    request: turn.requests.indexOf(request) + 1,
    contextBefore,
    historySent: sent,
    install: install && {
      ...timesOf(install),
      estimatedTokens: install.estimatedTokens,
      history: install.installed,
      source: install.source,
    },
  };
}

export function turnDocument(turn: Turn, options: ReportOptions, withTools = false): TurnDocument {
  const { index, id, kind, status, error, rolledBack, realtime, source, noticeCoverage } = turn;
  return {
    index,
    id,
    kind,
    status,
    error,
    rolledBack,
    realtime,
    startedAt: isoTime(turn.startedAt),
    endedAt: isoTime(turn.endedAt),
    ...usageTotal(turn.requests, options.price),
    contextLeftPercent: contextLeft(turn.context),
    parentTurnIndex: turn.origin?.turn.index ?? null,
    source,
    requests: turn.requests.map((request) => requestDocument(request, options, withTools)),
    compactions: turn.compactions.map((compaction) => compactionDocument(compaction, turn)),
    noticeCoverage,
    notices: turn.notices.map((notice) => noticeDocument(notice, turn)),
    ...(options.content && { prompt: turn.prompt, answer: turn.answer }),
  };
}

function threadDocument(thread: Thread, turns: Turn[], options: ReportOptions, withTools: boolean): ThreadDocument {
  const { id, parentId, relation, agentName, codexVersion, files, counter } = thread;
  return {
    id,
    parentId,
    relation,
    agentName,
    codexVersion,
    createdAt: isoTime(thread.createdAt),
    files,
    ...usageTotal(requestsOf(turns), options.price),
    codex: counter && { finalTotal: counter.finalTotal.total, tokensUsed: tokensUsed(counter.finalTotal) },
    turns: turns.map((turn) => turnDocument(turn, options, withTools)),
  };
}

/** With `only`, the document holds just those turns, with their tool calls, and every total is theirs. */
export function reportDocument(
  session: Session,
  options: ReportOptions,
  only: readonly PlacedTurn[] | null = null,
): ReportDocument {
  const turnsOf = (thread: Thread) =>
    only?.filter((placed) => placed.thread === thread).map(({ turn }) => turn) ?? thread.turns;
  const threads = session.threads.filter((thread) => !only || turnsOf(thread).length > 0);
  return {
    schemaVersion: 1,
    ...usageTotal(requestsOf(threads.flatMap(turnsOf)), options.price),
    threads: threads.map((thread) => threadDocument(thread, turnsOf(thread), options, only !== null)),
    strayNotices: session.strayNotices.map((notice) => ({
      ...noticeDocument(notice, null),
      threadId: notice.threadId,
      turnId: notice.turnId,
      dropped: notice.dropped,
    })),
    findings: findingsOf(session).map(findingDocument),
  };
}
