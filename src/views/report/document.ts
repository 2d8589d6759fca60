// The report's JSON. These shapes are a promise to programs: fields may be added, and none is renamed or removed.
// See docs/schemas/.
import { type Highlight, type HighlightKind, highlights, type Measure } from "../../analysis/highlights.ts";
import { turnTime } from "../../analysis/time.ts";
import { contextLeft } from "../../model/context-window.ts";
import { familiesOf, type PlacedTurn } from "../../model/family.ts";
import { isWarning } from "../../model/findings.ts";
import type { MissCause } from "../../model/history.ts";
import type { TimelineNeeds } from "../../model/needs.ts";
import type { Coverage, Notice } from "../../model/notice.ts";
import type { Session } from "../../model/session.ts";
import type { Relation, Thread } from "../../model/thread.ts";
import { findingsOf, requestsOf } from "../../model/totals.ts";
import type { Turn, TurnStatus, TurnTrigger } from "../../model/turn.ts";
import { tokensUsed } from "../../model/usage.ts";
import { groupBy } from "../../support/collections.ts";
import {
  type FindingDocument,
  findingDocument,
  isoTime,
  type ReportOptions,
  type SourceDocument,
  sourceDocument,
  type UsageTotal,
  usageTotal,
} from "../kit/document.ts";
import { Shortener } from "../kit/shorten.ts";
import {
  type CompactionDocument,
  compactionDocuments,
  type NoticeDocument,
  noticeDocument,
  type RequestDocument,
  requestDocuments,
} from "./request-document.ts";
import { tokensOf } from "./rows.ts";

/** The four parts add up to the turn's duration. */
export interface TimeDocument {
  modelMs: number;
  toolsMs: number;
  waitingMs: number;
  /** What the file does not account for, and the time in which the computer slept. */
  otherMs: number;
}

export interface HighlightDocument {
  /** The first thread of the family. `turns` are its turns. */
  threadId: string;
  kind: HighlightKind;
  measure: Measure;
  amount: number;
  whole: number;
  count: number;
  turns: number[];
  /** For cache misses: their causes, the costliest first. */
  causes: MissCause[];
  source: SourceDocument;
}

export interface TurnDocument extends UsageTotal {
  index: number;
  id: string | null;
  kind: Turn["kind"];
  /** What started it. Null if the file does not say. */
  trigger: TurnTrigger | null;
  status: TurnStatus;
  /** Why it failed, as Codex names it, such as `usage_limit_exceeded`. `no_answer` if the file does not say why. */
  error: string | null;
  /** The file names no error, and this one was worked out from how the turn ended. */
  errorInferred: boolean;
  rolledBack: boolean;
  realtime: boolean;
  imported: boolean;
  startedAt: string | null;
  endedAt: string | null;
  time: TimeDocument | null;
  /** The part of `otherMs` in which the computer slept, by the duration that Codex measured. */
  sleptMs: number;
  contextLeftPercent: number | null;
  /** For a child thread: the parent's turn that this one stands under. */
  parentTurnIndex: number | null;
  source: SourceDocument;
  requests: RequestDocument[];
  compactions: CompactionDocument[];
  noticeCoverage: Coverage;
  notices: NoticeDocument[];
  /** With `--content`. */
  prompt?: string | null;
  steering?: string[];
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
  /** What stands out in each family. Empty with `--turn`. */
  highlights: HighlightDocument[];
  findings: FindingDocument[];
  /** With `--limit`: how many rows were left out of the lists of each name. The costliest stay, and every total is whole. */
  omitted?: Record<string, number>;
}

function timeDocument(thread: Thread<"calls">, turn: Turn): TimeDocument | null {
  const time = turnTime(thread, turn);
  return time && { modelMs: time.modelMs, toolsMs: time.toolsMs, waitingMs: time.waitingMs, otherMs: time.otherMs };
}

function highlightDocument(highlight: Highlight, threadId: string): HighlightDocument {
  const { kind, measure, amount, whole, count, causes } = highlight;
  const turns = highlight.turns.map(({ index }) => index);
  return { threadId, kind, measure, amount, whole, count, turns, causes, source: sourceDocument(highlight.source) };
}

export function turnDocument(
  { thread, turn }: PlacedTurn<"calls">,
  options: ReportOptions,
  withTools = false,
  shortener = new Shortener(),
): TurnDocument {
  const { index, id, kind, status, error, rolledBack, realtime, noticeCoverage } = turn;
  return {
    index,
    id,
    kind,
    trigger: turn.trigger,
    status,
    error,
    errorInferred: turn.errorInferred,
    rolledBack,
    realtime,
    imported: turn.imported,
    startedAt: isoTime(turn.startedAt),
    endedAt: isoTime(turn.endedAt),
    time: timeDocument(thread, turn),
    sleptMs: turn.sleptMs,
    ...usageTotal(turn.requests, options.price),
    contextLeftPercent: contextLeft(turn.context),
    parentTurnIndex: turn.origin?.turn.index ?? null,
    source: sourceDocument(turn.source),
    requests: [
      ...shortener.keep("requests", requestDocuments({ thread, turn }, options, withTools), ({ usage }) =>
        usage ? tokensUsed(usage) : 0,
      ),
    ],
    compactions: compactionDocuments(turn),
    noticeCoverage,
    notices: turn.notices.map((notice) => noticeDocument(notice, turn)),
    ...(options.content && { prompt: turn.prompt, steering: [...turn.steering], answer: turn.answer }),
  };
}

function threadDocument(
  thread: Thread<"calls">,
  turns: Turn[],
  options: ReportOptions,
  withTools: boolean,
  shortener: Shortener,
): ThreadDocument {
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
    turns: shortener
      .keep("turns", turns, ({ requests }) => tokensOf(requests))
      .map((turn) => turnDocument({ thread, turn }, options, withTools, shortener)),
  };
}

/** With `only`, the document holds just those turns, with their tool calls, and every total is theirs. */
export function reportDocument(
  session: Session<TimelineNeeds>,
  options: ReportOptions,
  only: readonly PlacedTurn<"calls">[] | null = null,
  limit: number | null = null,
): ReportDocument {
  const shortener = new Shortener(limit ?? undefined);
  const chosen = only && groupBy(only, ({ thread }) => thread);
  const turnsOf = (thread: Thread<"calls">) =>
    chosen ? (chosen.get(thread) ?? []).map(({ turn }) => turn) : thread.turns;
  const threads = session.threads.filter((thread) => !only || turnsOf(thread).length > 0);
  return {
    schemaVersion: 1,
    ...usageTotal(requestsOf(threads.flatMap(turnsOf)), options.price),
    threads: shortener
      .keep("threads", threads, (thread) =>
        thread === threads[0] ? Number.MAX_VALUE : tokensOf(requestsOf(turnsOf(thread))),
      )
      .map((thread) => threadDocument(thread, turnsOf(thread), options, only !== null, shortener)),
    strayNotices: session.strayNotices.map((notice) => ({
      ...noticeDocument(notice, null),
      threadId: notice.threadId,
      turnId: notice.turnId,
      dropped: notice.dropped,
    })),
    highlights: familiesOf(only ? [] : session.threads).flatMap((family) =>
      highlights(family, family[0]).map((highlight) => highlightDocument(highlight, family[0].id)),
    ),
    findings: shortener
      .keep("findings", findingsOf(session), (finding) => Number(isWarning(finding)))
      .map(findingDocument),
    ...(limit !== null && { omitted: shortener.omitted }),
  };
}
