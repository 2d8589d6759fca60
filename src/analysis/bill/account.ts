// Leads from the recorded usage to a bill's, with one step for each cause.
import { type Bill, type BilledUsage, type BillRow, OPTIONAL_PARTS } from "../../model/bill.ts";
import { inPeriod, isBounded, type Period } from "../../model/period.ts";
import { type Totals, totalsOf } from "../../model/totals.ts";
import { minus, NO_USAGE, plus, type Usage } from "../../model/usage.ts";
import { entryOf } from "../../support/collections.ts";
import { BILL_CAUSES, type BillCause, type BillCode } from "../explain/codes.ts";
import { joinBuckets } from "./join-buckets.ts";
import { joinRequests } from "./join-requests.ts";
import { isBilledAs, type Join, type RolloutRequest } from "./requests.ts";

/** A row of the bill, with what it is. */
export interface JoinedRow extends BillRow {
  code: BillCode;
  /** Null for a row that is matched. */
  cause: BillCause | null;
  /** The request that it is, or those in its bucket. */
  ours: readonly RolloutRequest[];
  ambiguous: boolean;
  /** Its time by the rollouts' clock. */
  localAt: number;
}

export interface BillStep {
  cause: BillCause;
  requests: number;
  /** What it adds to the recorded usage. */
  usage: Usage;
  /** What the bill charges for its rows. */
  usd: number;
  /** Its rows, for `rowAt`. */
  rows: number[];
  ours: RolloutRequest[];
}

export interface BillAccount {
  bill: Bill;
  /** The time that was compared, by the rollouts' clock. It has no bounds if all of both sides was. */
  period: Period;
  recorded: Totals;
  /** The threads that those requests are of. */
  threadIds: ReadonlySet<string>;
  usage: Usage;
  requests: number;
  usd: number;
  rowsWithoutUsd: number;
  /** The parts that the bill does not give. They are zero in `usage` and mean nothing in a step. */
  notGiven: (typeof OPTIONAL_PARTS)[number][];
  steps: BillStep[];
  /** The rows that were compared, for `rowAt`, in order of time. */
  rows: number[];
  rowAt(index: number): JoinedRow;
  matchedRows: number;
  ambiguousRows: number;
  /** How far the bill's clock is ahead of the rollouts', in the middle of the bill. */
  offsetMs: number;
  /** False if a step is unexplained or the bill is incomplete. */
  sound: boolean;
}

/** Which of both sides to compare: those of a period, those of the time that the bill covers, or all. */
export type BillScope = Period | "bill";

const asUsage = (usage: BilledUsage): Usage => ({
  input: usage.input,
  cachedInput: usage.cachedInput ?? 0,
  cacheWriteInput: usage.cacheWriteInput ?? 0,
  output: usage.output,
  reasoningOutput: usage.reasoningOutput ?? 0,
  total: usage.total,
});

function causeOfBucket(row: BillRow, ours: readonly RolloutRequest[]): BillCause | null {
  const { usage, recordedRequests, unrecordedRequests } = totalsOf(ours);
  if (isBilledAs(row.usage, usage)) return null;
  if (row.usage.total <= usage.total) return row.usage.total === usage.total ? "bucket-parts" : "bucket-lower";
  const more = row.requests - recordedRequests;
  return more > 0 && more <= unrecordedRequests ? "bucket-unrecorded" : "bucket-higher";
}

function causeOfRequest(row: BillRow, request: RolloutRequest | undefined, isNamedHere: boolean): BillCause | null {
  if (request?.usage) return isBilledAs(row.usage, request.usage) ? null : "other-counts";
  if (request) return request.missing ?? "no-usage";
  if (!isNamedHere) return "elsewhere";
  return row.mark === "prewarm" ? "prewarm" : "without-trace";
}

function joinedRows(bill: Bill, requests: readonly RolloutRequest[], { pairings, offsetAt }: Join) {
  const threads = new Set<number | null>(requests.map(({ thread }) => thread.own));
  return (index: number): JoinedRow => {
    const row = bill.rows.get(index);
    const { requests: ours = [], ambiguous = false } = pairings.get(index) ?? {};
    const isBucket = bill.rowIs === "bucket";
    const cause = isBucket ? causeOfBucket(row, ours) : causeOfRequest(row, ours[0], threads.has(row.thread));
    const time = row.endedAt ?? row.at;
    const localAt = isBucket ? row.at : (ours[0]?.at ?? time - offsetAt(time - offsetAt(time)));
    const code: BillCode = cause ? BILL_CAUSES[cause].code : "matched";
    return Object.assign(row, { code, cause, ours, ambiguous, localAt });
  };
}

/** A bucket cannot be split, so a period grows to hold each bucket that it touches. */
function withWholeBuckets({ rows }: Bill, period: Period): Period {
  let { from, to } = period;
  for (let index = 0; index < rows.length; index++) {
    const { at, endedAt } = rows.get(index);
    if (at < period.to && (endedAt ?? at) > period.from) [from, to] = [Math.min(from, at), Math.max(to, endedAt ?? at)];
  }
  return { from, to };
}

const NO_TIME: Period = { from: 0, to: 0 };

export function accountForBill(bill: Bill, requests: readonly RolloutRequest[], scope: BillScope): BillAccount {
  const isBuckets = bill.rowIs === "bucket";
  const join = (isBuckets ? joinBuckets : joinRequests)(bill, requests);
  const { from, to } = bill.span ?? NO_TIME;
  const covered = { from: from - join.offsetAt(from), to: to - join.offsetAt(to) };
  const period = scope === "bill" ? covered : isBuckets && isBounded(scope) ? withWholeBuckets(bill, scope) : scope;
  const rowAt = joinedRows(bill, requests, join);

  const steps = new Map<BillCause, BillStep>();
  function addStep(cause: BillCause, count: number, usage: Usage, ours: readonly RolloutRequest[]): BillStep {
    const step = entryOf(steps, cause, () => ({ cause, requests: 0, usage: NO_USAGE, usd: 0, rows: [], ours: [] }));
    step.requests += count;
    step.usage = plus(step.usage, usage);
    for (const request of ours) step.ours.push(request);
    return step;
  }

  const sums = { usage: NO_USAGE, requests: 0, usd: 0, rowsWithoutUsd: 0, matchedRows: 0, ambiguousRows: 0 };
  const rows: number[] = [];
  const compared: RolloutRequest[] = [];
  const [given, lacking] = [new Set<string>(), new Set<string>()];
  for (let index = 0; index < bill.rows.length; index++) {
    const row = rowAt(index);
    if (scope !== "bill" && !inPeriod(period, row.localAt)) continue;
    const [billed, { usage, recordedRequests }] = [asUsage(row.usage), totalsOf(row.ours)];
    rows.push(index);
    for (const request of row.ours) compared.push(request);
    sums.usage = plus(sums.usage, billed);
    sums.requests += row.requests;
    sums.usd += row.usd ?? 0;
    sums.rowsWithoutUsd += Number(row.usd === null);
    sums.ambiguousRows += Number(row.ambiguous);
    for (const part of OPTIONAL_PARTS) {
      if (row.usage[part] !== null) given.add(part);
      else if (usage[part] > 0) lacking.add(part);
    }
    if (row.cause === null) {
      sums.matchedRows++;
      continue;
    }
    const step = addStep(row.cause, isBuckets ? row.requests - recordedRequests : 1, minus(billed, usage), row.ours);
    step.usd += row.usd ?? 0;
    step.rows.push(index);
  }

  const paired = new Set([...join.pairings.values()].flatMap((pairing) => pairing.requests));
  const billedProviders = new Set([...paired].map(({ settings }) => settings.provider));
  for (const request of requests) {
    const { usage, settings, startedAt } = request;
    // A gateway dates a request by its start.
    const at = isBuckets || bill.namesThreads ? request.at : (startedAt ?? request.at);
    if (paired.has(request) || !inPeriod(period, scope === "bill" ? at : request.at)) continue;
    compared.push(request);
    if (!usage) continue;
    const isOthers = settings.provider !== null && billedProviders.size > 0 && !billedProviders.has(settings.provider);
    const cause =
      settings.local || isOthers
        ? "other-provider"
        : at === null || inPeriod(covered, at)
          ? "unbilled"
          : "outside-bill";
    addStep(cause, 1, minus(NO_USAGE, usage), [request]);
  }

  const ordered = (Object.keys(BILL_CAUSES) as BillCause[]).flatMap((cause) => steps.get(cause) ?? []);
  const isIncomplete = bill.findings.some(({ code }) => code === "bill-incomplete");
  return {
    bill,
    period,
    recorded: totalsOf(compared),
    threadIds: new Set(compared.map(({ thread }) => thread.id)),
    ...sums,
    notGiven: OPTIONAL_PARTS.filter((part) => !given.has(part) || lacking.has(part)),
    steps: ordered,
    rows,
    rowAt,
    offsetMs: join.offsetAt((covered.from + covered.to) / 2),
    sound: !isIncomplete && ordered.every(({ cause }) => BILL_CAUSES[cause].explained),
  };
}
