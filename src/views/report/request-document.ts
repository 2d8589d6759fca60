// The parts of the report's JSON that stand inside a turn. Fields may be added, and none is renamed or removed.
import { costOf } from "../../analysis/cost/cost.ts";
import type { PlacedTurn } from "../../model/family.ts";
import type { Notice } from "../../model/notice.ts";
import type { CompactionMethod, HistorySize, Install, MissingUsage, OnlyInTotal } from "../../model/request.ts";
import type { Timing } from "../../model/source.ts";
import { pausedMs, type ToolCall, type ToolOutcome } from "../../model/tool-call.ts";
import { type CompactionPlace, compactionPlace, type Turn } from "../../model/turn.ts";
import {
  type CostDocument,
  costDocument,
  isoTime,
  type ReportOptions,
  type SourceDocument,
  sourceDocument,
  type UsageDocument,
  usageDocument,
} from "../kit/document.ts";
import { requestNumber } from "../kit/requests.ts";

export interface Times {
  /** ISO 8601. */
  startedAt: string | null;
  endedAt: string | null;
  timing: Timing;
}

export interface NoticeDocument {
  model: string | null;
  useCases: string[];
  reasons: string[];
  fasterModel: string | null;
  fasterModelFrom: Notice["fasterModelFrom"];
  at: string | null;
  /** From the notice to the first text of its response. */
  waitMs: number | null;
  /** The request that it arrived in, from 1 within the turn. */
  request: number | null;
  source: SourceDocument;
}

export interface ToolCallDocument {
  id: string | null;
  name: string;
  namespace: string | null;
  hosted: boolean;
  /** When it began to run. */
  startedAt: string | null;
  endedAt: string | null;
  /** From the call to `startedAt`. Null where the file does not tell waiting from running. */
  waitedMs: number | null;
  queuedMs: number;
  waitedForPerson: boolean;
  /** The part of a script's running in which it waited for a person. */
  pausedMs: number;
  outcome: ToolOutcome;
  /** That of its command, once that has ended. */
  exitCode: number | null;
  error: string | null;
  source: SourceDocument;
  /** With `--content`. */
  command?: string | null;
  arguments?: string | null;
  result?: string | null;
}

export interface RequestDocument extends Times {
  /** As every view shows it: `4.2` is the second request of turn 4. */
  number: string;
  phase: "sample" | "compact";
  model: string | null;
  usage: UsageDocument | null;
  responseId: string | null;
  source: SourceDocument;
  /** Only where `usage` is null. */
  unrecorded?: { reason: MissingUsage; estimatedInput: number | null };
  /** Only where no line gives `usage`, and it was worked out from a rise of the running total. */
  onlyInTotal?: OnlyInTotal;
  /** Only where the turn would have ended before it, had a stop hook not sent it on. */
  causedByHook?: true;
  cost?: CostDocument;
  /** With `--turn` or `--content`. */
  toolCalls?: ToolCallDocument[];
}

export interface HistoryDocument {
  items: number;
  bytes: number;
}

export interface CompactionDocument {
  installed: boolean;
  /** `local`: the model wrote the summary as text. `remote`: the provider compacted. Null if it is neither, or unknown. */
  method: CompactionMethod | null;
  /** Worked out from where it stands in its turn. `manual` is `/compact`. */
  place: CompactionPlace | null;
  /** Why it failed, if the file says. */
  error: string | null;
  /** Its compact request, from 1 within the turn. Null for a new context window, which needs no summary. */
  request: number | null;
  contextBefore: number | null;
  /** From a trace bundle. */
  historySent: HistoryDocument | null;
  install: (Times & { estimatedTokens: number | null; history: HistoryDocument | null; source: SourceDocument }) | null;
}

export function noticeDocument(notice: Notice, turn: Turn | null): NoticeDocument {
  const { model, useCases, reasons, fasterModel, fasterModelFrom, at, firstTextAt, request } = notice;
  return {
    model,
    useCases,
    reasons,
    fasterModel,
    fasterModelFrom,
    at: isoTime(at),
    waitMs: at === null || firstTextAt === null ? null : firstTextAt - at,
    request: turn && request && turn.requests.indexOf(request) + 1,
    source: sourceDocument(notice.source),
  };
}

function toolCallDocument(call: ToolCall, content: boolean): ToolCallDocument {
  return {
    id: call.id,
    name: call.name,
    namespace: call.namespace,
    hosted: call.hosted,
    startedAt: isoTime(call.startedAt),
    endedAt: isoTime(call.endedAt),
    waitedMs: call.waitedMs,
    queuedMs: call.queuedMs,
    waitedForPerson: call.waitedForPerson,
    pausedMs: pausedMs(call),
    outcome: call.outcome,
    exitCode: call.exitCode,
    error: call.error,
    source: sourceDocument(call.source),
    ...(content && { command: call.command, arguments: call.arguments, result: call.result }),
  };
}

export function requestDocuments(
  { thread, turn }: PlacedTurn<"calls">,
  { content, price }: ReportOptions,
  withTools: boolean,
): RequestDocument[] {
  return turn.requests.map((request, position) => {
    const { usage, missing, estimatedInput } = request;
    const document: RequestDocument = {
      number: requestNumber(turn, position),
      phase: request.phase,
      model: request.settings.model,
      usage: usage && usageDocument(usage),
      responseId: request.responseId,
      source: sourceDocument(request.source),
      startedAt: isoTime(request.startedAt),
      endedAt: isoTime(request.endedAt),
      timing: request.timing,
    };
    if (missing) document.unrecorded = { reason: missing, estimatedInput };
    if (request.onlyInTotal) document.onlyInTotal = request.onlyInTotal;
    if (request.causedByHook) document.causedByHook = true;
    if (price) document.cost = costDocument(costOf([request], price));
    if (withTools || content)
      document.toolCalls = thread.calls.of(request).map((call) => toolCallDocument(call, content));
    return document;
  });
}

const historyDocument = (size: HistorySize | null): HistoryDocument | null =>
  size && { items: size.items, bytes: size.bytes };

const installDocument = (install: Install): CompactionDocument["install"] => ({
  startedAt: isoTime(install.startedAt),
  endedAt: isoTime(install.endedAt),
  timing: install.timing,
  estimatedTokens: install.estimatedTokens,
  history: historyDocument(install.installed),
  source: sourceDocument(install.source),
});

/** The turn's compactions, and then its new context windows, which are installs without a request. */
export function compactionDocuments(turn: Turn): CompactionDocument[] {
  const { compactions, newWindows, requests } = turn;
  const all = [
    ...compactions,
    ...newWindows.map((one) => ({ ...one, request: null, sent: null, method: null, error: null })),
  ];
  return all.map(({ request, install, contextBefore, sent, method, error }) => ({
    installed: install !== null,
    method,
    place: request && compactionPlace(turn, request),
    error,
    request: request && requests.indexOf(request) + 1,
    contextBefore,
    historySent: historyDocument(sent),
    install: install && installDocument(install),
  }));
}
