// What `inspect explain --bill` prints as JSON and as CSV.
import type { BillAccount, JoinedRow } from "../../analysis/bill/account.ts";
import type { RolloutRequest } from "../../analysis/bill/requests.ts";
import { BILL_CAUSES, type BillCause, type BillCode } from "../../analysis/explain/codes.ts";
import type { BilledUsage, BillKind } from "../../model/bill.ts";
import { totalsOf } from "../../model/totals.ts";
import { NO_USAGE, type Usage } from "../../model/usage.ts";
import { isoTime, type SourceDocument, sourceDocument, type UsageDocument, usageDocument } from "../kit/document.ts";
import type { Cell, Fields } from "../kit/sheet.ts";
import type { Shortener } from "../kit/shorten.ts";
import type { BillAnswer } from "./bill-words.ts";

/** Tokens as a bill gives them. A part that it does not give is null. */
export interface BilledUsageDocument {
  input: number;
  cachedInput: number | null;
  cacheWriteInput: number | null;
  output: number;
  reasoningOutput: number | null;
  total: number;
}

export interface BillStepDocument {
  code: BillCode;
  /** Several steps can have one code, each with another cause. */
  cause: BillCause;
  /** False for a step that fails `--check`. */
  explained: boolean;
  /** For a `gap`, the bill's requests less the recorded ones. */
  requests: number;
  /** What the step adds to the recorded usage. It can be negative. */
  usage: BilledUsageDocument;
  /** What the bill charges for the step's rows, or null if it has no dollars. */
  usd: number | null;
}

export interface BillRowDocument {
  code: BillCode;
  /** Null for a row that is matched. */
  cause: BillCause | null;
  /** True if another answer fits as well, and the files cannot tell which is right. */
  ambiguous: boolean;
  /** When the request or bucket began, by the bill's clock. Codex's log events give only the end. */
  at: string | null;
  requests: number;
  /** The bill's figures. */
  usage: BilledUsageDocument;
  usd: number | null;
  /** As the rollouts name it, and null where they have no request of the row. */
  model: string | null;
  /** These three and `request` are null for a bucket, and for a row that is in no rollout. */
  threadId: string | null;
  turn: number | null;
  phase: "sample" | "compact" | null;
  /** The request's line in its rollout. */
  request: SourceDocument | null;
  /** `row` counts from 1: the elements of a list, the lines after a CSV's header, or the log events with counts. */
  source: { file: string; row: number; line: number };
  /** For a bucket: the requests in it that left no usage in the rollouts. */
  unrecordedRequests?: number;
}

/** A recorded request that the bill lacks. */
export interface UnbilledDocument {
  cause: BillCause;
  threadId: string;
  turn: number;
  phase: "sample" | "compact";
  at: string | null;
  usage: UsageDocument;
  source: SourceDocument;
}

export interface BillDocument {
  kind: BillKind;
  /** The time that was compared. `to` is not included, and either is null where there is no bound. */
  from: string | null;
  to: string | null;
  /** What the rollouts hold. With the steps' usage it adds up to `usage`. */
  recorded: UsageDocument;
  /** The bill's figures, which enter no other total. */
  usage: BilledUsageDocument;
  requests: number;
  /** The bill's dollars, or null if it has none. */
  usd: number | null;
  /** For each model, what its matched requests cost on the bill and at our prices, which are null if unknown. */
  prices: { model: string | null; requests: number; billedUsd: number; listedUsd: number | null }[];
  /** How far the bill's clock is ahead of the rollouts'. */
  clockOffsetMs: number;
  /** Rows that stand in the files twice, and rows without tokens. Neither is in `rows`. */
  repeatedRows: number;
  emptyRows: number;
  steps: BillStepDocument[];
  /** In order of time. */
  rows: Iterable<BillRowDocument>;
  notOnBill: readonly UnbilledDocument[];
}

function billedDocument(usage: BilledUsage, notGiven: BillAccount["notGiven"] = []): BilledUsageDocument {
  const { input, cachedInput, cacheWriteInput, output, reasoningOutput, total } = usage;
  const document = { input, cachedInput, cacheWriteInput, output, reasoningOutput, total };
  for (const part of notGiven) document[part] = null;
  return document;
}

const roundUsd = (usd: number): number => Number(usd.toFixed(8));

function rowDocument({ bill }: BillAccount, row: JoinedRow): BillRowDocument {
  const isBucket = bill.rowIs === "bucket";
  const request = isBucket ? undefined : row.ours[0];
  return {
    code: row.code,
    cause: row.cause,
    ambiguous: row.ambiguous,
    at: isoTime(row.at - row.roundingMs),
    requests: row.requests,
    usage: billedDocument(row.usage),
    usd: row.usd,
    model: isBucket && row.model === null ? null : (row.ours[0]?.settings.model ?? null),
    threadId: request?.thread.id ?? null,
    turn: request?.turn ?? null,
    phase: request?.phase ?? null,
    request: request ? sourceDocument(request.source) : null,
    source: { file: row.source.file, row: row.source.row, line: row.source.line },
    ...(isBucket && { unrecordedRequests: totalsOf(row.ours).unrecordedRequests }),
  };
}

function unbilledIn({ steps }: BillAccount): UnbilledDocument[] {
  const documentOf = (cause: BillCause, { thread, turn, phase, at, usage, source }: RolloutRequest) => ({
    cause,
    threadId: thread.id,
    turn,
    phase,
    at: isoTime(at),
    usage: usageDocument(usage ?? NO_USAGE),
    source: sourceDocument(source),
  });
  return steps.flatMap(({ cause, rows, ours }) => (rows.length > 0 ? [] : ours.map((one) => documentOf(cause, one))));
}

export function billDocument({ account, dollars }: BillAnswer, shortener: Shortener): BillDocument {
  const { bill, period, notGiven } = account;
  const bound = (time: number) => isoTime(Number.isFinite(time) ? Math.round(time) : null);
  const kept = shortener.keep("bill.rows", account.rows);
  function* rows(): Generator<BillRowDocument> {
    for (const index of kept) yield rowDocument(account, account.rowAt(index));
  }
  return {
    kind: bill.kind,
    from: bound(period.from),
    to: bound(period.to),
    recorded: usageDocument(account.recorded.usage),
    usage: billedDocument(account.usage, notGiven),
    requests: account.requests,
    usd: dollars && roundUsd(account.usd),
    prices: (dollars ?? []).map(({ model, requests, billedUsd, listedUsd }) => ({
      model,
      requests,
      billedUsd: roundUsd(billedUsd),
      listedUsd: listedUsd && roundUsd(listedUsd),
    })),
    clockOffsetMs: Math.round(account.offsetMs),
    repeatedRows: bill.repeatedRows,
    emptyRows: bill.emptyRows,
    steps: account.steps.map(({ cause, requests, usage, usd }) => ({
      code: BILL_CAUSES[cause].code,
      cause,
      explained: BILL_CAUSES[cause].explained,
      requests,
      usage: billedDocument(usage, notGiven),
      usd: dollars && roundUsd(usd),
    })),
    rows: rows(),
    notOnBill: shortener.keep("bill.notOnBill", unbilledIn(account)),
  };
}

/** A row of the bill, or a request that has none. */
interface Line extends Partial<Omit<BillRowDocument, "code" | "usage">> {
  code: BillCode;
  usage: BilledUsage | null;
  recorded: Usage;
}

const FIELDS: Fields<Line> = {
  code: ({ code }) => code,
  cause: ({ cause }) => cause ?? null,
  ambiguous: ({ ambiguous }) => ambiguous ?? false,
  time: ({ at }) => at ?? null,
  bill_file: ({ source }) => source?.file ?? null,
  bill_row: ({ source }) => source?.row ?? null,
  requests: ({ requests }) => requests ?? null,
  input: ({ usage }) => usage?.input ?? null,
  cached_input: ({ usage }) => usage?.cachedInput ?? null,
  cache_write_input: ({ usage }) => usage?.cacheWriteInput ?? null,
  output: ({ usage }) => usage?.output ?? null,
  reasoning_output: ({ usage }) => usage?.reasoningOutput ?? null,
  total: ({ usage }) => usage?.total ?? null,
  usd: ({ usd }) => usd ?? null,
  recorded_total: ({ recorded }) => recorded.total,
  difference: ({ usage, recorded }) => (usage?.total ?? 0) - recorded.total,
  model: ({ model }) => model ?? null,
  thread_id: ({ threadId }) => threadId ?? null,
  turn: ({ turn }) => turn ?? null,
  line: ({ request }) => request?.line ?? null,
};

/** Its rows are made as they are read, since there can be a million. `total` adds up to the bill's, `recorded_total` to ours. */
export function billSheet({ account }: BillAnswer) {
  const fields = Object.values(FIELDS);
  const cellsOf = (line: Line) => fields.map((cell) => cell(line));
  function* rows(): Generator<Cell[]> {
    for (const index of account.rows) {
      const row = account.rowAt(index);
      yield cellsOf(Object.assign(rowDocument(account, row), { recorded: totalsOf(row.ours).usage }));
    }
    for (const { usage, source, ...request } of unbilledIn(account))
      yield cellsOf({ ...request, code: "not-on-bill", usage: null, recorded: usage, request: source });
  }
  return { columns: Object.keys(FIELDS), rows: rows() };
}
