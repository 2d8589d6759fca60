// What `inspect sessions` gives to programs: its JSON document, and its rows for CSV.
import { tierOf } from "../../analysis/cost/cost.ts";
import { type Grouping, isWithinThread } from "../../analysis/sessions/groupings.ts";
import { type Amounts, addAmounts, type RequestPlace, type SessionRow } from "../../analysis/sessions/sessions.ts";
import type { Relation } from "../../model/thread.ts";
import type { TurnTrigger } from "../../model/turn.ts";
import {
  type CostDocument,
  costDocument,
  type FindingDocument,
  findingDocument,
  isoTime,
  type SourceDocument,
  sourceDocument,
  type UsageDocument,
  usageDocument,
} from "../kit/document.ts";
import { isUnknown, requestCount } from "../kit/requests.ts";
import { costFields, type Fields, type Sheet, sheet, tokenFields, usageFields } from "../kit/sheet.ts";
import { detailOf, responseIdOf, type SessionList, titleOf } from "./list.ts";

interface AmountsDocument {
  usage: UsageDocument;
  /** With and without usage. */
  requests: number;
  /** Those without usage. They are in no figure of `usage`. */
  unrecordedRequests: number;
  /** True if no request left usage, so that `usage` is unknown and not zero. */
  usageUnknown: boolean;
  /** With `--cost`. */
  cost?: CostDocument;
}

/** What a row has with `--by turn` and `--by request`. */
interface TurnFields {
  sessionId: string;
  threadId: string;
  relation: Relation;
  /** The turn's number in its thread, from 1. */
  turn: number;
  trigger: TurnTrigger | null;
  /** By turn: the trace that holds it after a plain `inspect export`. */
  traceId?: string | null;
}

/** What a row has with `--by request`. It ended at `lastActiveAt`. */
interface RequestFields {
  /** As the report numbers it: `4.2` is the second request of turn 4. */
  request: string;
  startedAt: string | null;
  /** Null in the versions of Codex that record none. */
  responseId: string | null;
  model: string | null;
  effort: string | null;
  /** Null unless the rollout records a tier other than the standard one. */
  tier: string | null;
  source: SourceDocument;
}

interface SessionRowDocument extends AmountsDocument, Partial<TurnFields>, Partial<RequestFields> {
  /** The thread's id, the day, the model and so on, or `unknown`. Several are joined with commas. */
  key: string;
  /** The same, by the names that `--by` takes. */
  keys: Partial<Record<Grouping, string>>;
  sessions: number;
  threads: number;
  lastActiveAt: string | null;
  /** Whether Codex's own running total is another number, in one of the row's threads. */
  counterDiffers: boolean;
  /** The session's rollout, where a row is a session or a part of one. */
  file?: string;
  /** The session's folder. */
  project?: string | null;
  /** How many turns the session has, without those of its subagents. */
  turns?: number;
  /** With `--content`: the session's title, or the turn's prompt. */
  title?: string | null;
}

/** Its amounts are those of all rows, the omitted ones too. */
export interface SessionsDocument extends AmountsDocument {
  schemaVersion: 1;
  /** As `--by` gave it. */
  by: string;
  since: string | null;
  /** The first moment outside the period. */
  until: string | null;
  rows: Iterable<SessionRowDocument>;
  /** How many rows `--limit` left out, and their amounts. */
  omitted: AmountsDocument & { rows: number };
  /** Warnings. Notes are for `inspect explain`. */
  findings: FindingDocument[];
}

const boundDocument = (time: number): string | null => (Number.isFinite(time) ? isoTime(time) : null);

export const numberOfRequest = ({ request }: RequestPlace): string => `${request.turn}.${request.position}`;

function placeFields(list: SessionList, place: RequestPlace): TurnFields & Partial<RequestFields> {
  const { root, thread, request } = place;
  const { turn, trigger, settings } = request;
  const ofTurn = { sessionId: root.id, threadId: thread.id, relation: thread.relation, turn, trigger };
  if (list.by[0] === "turn") return { ...ofTurn, traceId: detailOf(list, place)?.traceId ?? null };
  return {
    ...ofTurn,
    request: numberOfRequest(place),
    startedAt: isoTime(request.startedAt),
    responseId: responseIdOf(list, place),
    model: settings.model,
    effort: settings.effort,
    tier: tierOf(settings),
    source: sourceDocument(request.source),
  };
}

export function sessionsDocument(list: SessionList): SessionsDocument {
  const { by, shown, leftOut, period, findings, priced } = list;
  const amountsDocument = ({ totals, cost }: Amounts): AmountsDocument => ({
    usage: usageDocument(totals.usage),
    requests: requestCount(totals),
    unrecordedRequests: totals.unrecordedRequests,
    usageUnknown: isUnknown(totals),
    cost: priced ? costDocument(cost) : undefined,
  });
  const rowDocument = (row: SessionRow): SessionRowDocument => ({
    key: row.keys.join(),
    keys: Object.fromEntries(by.map((name, index) => [name, row.keys[index]])),
    ...(row.place && placeFields(list, row.place)),
    ...amountsDocument(row),
    sessions: row.sessions,
    threads: row.threads,
    lastActiveAt: isoTime(row.lastActiveAt || null),
    counterDiffers: row.counterDiffers,
    file: row.root?.file,
    project: row.root?.cwd,
    turns: row.root?.turns,
    title: list.titled ? titleOf(list, row) : undefined,
  });
  // A home can hold a million requests, so their documents are made one at a time.
  function* requestDocuments() {
    for (const row of shown) yield rowDocument(row);
  }
  return {
    schemaVersion: 1,
    ...amountsDocument(addAmounts([...shown, ...leftOut])),
    by: by.join(),
    since: boundDocument(period.from),
    until: boundDocument(period.to),
    rows: by[0] === "request" ? requestDocuments() : shown.map(rowDocument),
    omitted: { rows: leftOut.length, ...amountsDocument(addAmounts(leftOut)) },
    findings: findings.map(findingDocument),
  };
}

type PlacedRow = SessionRow & { place: RequestPlace };

function placeColumns(list: SessionList): Fields<PlacedRow> {
  const thread: Fields<PlacedRow> = {
    session: ({ place }) => place.root.id,
    thread: ({ place }) => place.thread.id,
    relation: ({ place }) => place.thread.relation,
    turn: ({ place }) => place.request.turn,
    trigger: ({ place }) => place.request.trigger,
  };
  if (list.by[0] === "turn")
    return {
      ...thread,
      trace_id: ({ place }) => detailOf(list, place)?.traceId ?? null,
      last_active: ({ lastActiveAt }) => isoTime(lastActiveAt || null),
      ...usageFields(),
    };
  return {
    started_at: ({ place }) => isoTime(place.request.startedAt),
    ended_at: ({ lastActiveAt }) => isoTime(lastActiveAt || null),
    response_id: ({ place }) => responseIdOf(list, place),
    ...thread,
    // A spreadsheet would take the number 4.10 for 4.1.
    request_in_turn: ({ place }) => place.request.position,
    model: ({ place }) => place.request.settings.model,
    effort: ({ place }) => place.request.settings.effort,
    tier: ({ place }) => tierOf(place.request.settings),
    ...tokenFields(),
    line: ({ place }) => place.request.source.line,
  };
}

export function sessionsSheet(list: SessionList): Sheet {
  const { by, shown, priced, titled } = list;
  const closing: Fields<SessionRow> = { ...costFields(priced), ...(titled && { title: (row) => titleOf(list, row) }) };
  if (isWithinThread(by[0])) {
    const placed = shown.filter((row): row is PlacedRow => row.place !== null);
    return sheet(placed, { ...placeColumns(list), ...closing });
  }
  return sheet(shown, {
    ...Object.fromEntries(by.map((name, index) => [name, ({ keys }: SessionRow) => keys[index] ?? null])),
    last_active: ({ lastActiveAt }) => isoTime(lastActiveAt || null),
    sessions: ({ sessions }) => sessions,
    threads: ({ threads }) => threads,
    ...usageFields(),
    counter_differs: ({ counterDiffers }) => counterDiffers,
    ...closing,
  });
}
