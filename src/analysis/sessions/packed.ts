// A gigabyte of rollouts holds some 150,000 requests. As rows of numbers they are copied and stored in milliseconds, and
// become objects again only for a command that looks at them one by one.

import { type LimitReading, type RateLimits, sameBesideWindows, sameLimits } from "../../model/limits.ts";
import type { Request } from "../../model/request.ts";
import type { Time } from "../../model/source.ts";
import { type Totals, totalsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import type { Usage } from "../../model/usage.ts";
import { QUARTER_HOUR_MS } from "../../support/durations.ts";

/** These seldom change from one request to the next. */
export type RequestTraits = Pick<Request, "settings" | "limitId" | "onlyInTotal"> & Pick<Turn, "trigger">;

export interface DigestRequest extends RequestTraits, Pick<Request, "startedAt" | "endedAt" | "usage" | "source"> {
  /** The number of its turn, from 1. */
  turn: number;
  /** Its place in that turn, from 1. */
  position: number;
}

/** The bytes of a Float64Array. Bytes need no alignment, so they can stay where they lie in the cache's file. */
type Rows = Uint8Array;

/** What a run of requests has in common. */
interface Run extends RequestTraits {
  file: string;
}

export interface PackedRequests {
  runs: Run[];
  rows: Rows;
}

/** The places in a request's row. */
const [RUN, LINE, TURN, STARTED_AT, ENDED_AT, INPUT, CACHED, CACHE_WRITE, OUTPUT, REASONING, REQUEST_FIELDS] = [
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
];

/** NaN stands for a time or a number that is unknown. */
const UNKNOWN = Number.NaN;
const known = (value = UNKNOWN): number | null => (Number.isNaN(value) ? null : value);

const numbersIn = ({ buffer, byteOffset, byteLength }: Rows): Float64Array =>
  new Float64Array(buffer.slice(byteOffset, byteOffset + byteLength));

const NO_NUMBERS = { input: UNKNOWN, cachedInput: 0, cacheWriteInput: 0, output: 0, reasoningOutput: 0 };

function packRequest(request: Request, { index, trigger }: Turn, runs: Run[], rows: Float64Array, at: number): void {
  const { source, settings, limitId, onlyInTotal } = request;
  const run = runs.at(-1);
  if (
    run?.settings !== settings ||
    run.limitId !== limitId ||
    run.onlyInTotal !== onlyInTotal ||
    run.trigger !== trigger ||
    run.file !== source.file
  )
    runs.push({ file: source.file, settings, limitId, onlyInTotal, trigger });
  const usage = request.usage ?? NO_NUMBERS;
  rows[at + RUN] = runs.length - 1;
  rows[at + LINE] = source.line;
  rows[at + TURN] = index;
  rows[at + STARTED_AT] = request.startedAt ?? UNKNOWN;
  rows[at + ENDED_AT] = request.endedAt ?? UNKNOWN;
  rows[at + INPUT] = usage.input;
  rows[at + CACHED] = usage.cachedInput;
  rows[at + CACHE_WRITE] = usage.cacheWriteInput;
  rows[at + OUTPUT] = usage.output;
  rows[at + REASONING] = usage.reasoningOutput;
}

export function packRequests(turns: readonly Turn[], count: number): PackedRequests {
  const runs: Run[] = [];
  const rows = new Float64Array(count * REQUEST_FIELDS);
  let packed = 0;
  for (const turn of turns)
    for (const request of turn.requests) packRequest(request, turn, runs, rows, REQUEST_FIELDS * packed++);
  return { runs, rows: new Uint8Array(rows.buffer) };
}

function usageAt(numbers: Float64Array, at: number): Usage | null {
  const input = numbers[at + INPUT] ?? UNKNOWN;
  const output = numbers[at + OUTPUT] ?? 0;
  if (Number.isNaN(input)) return null;
  return {
    input,
    cachedInput: numbers[at + CACHED] ?? 0,
    cacheWriteInput: numbers[at + CACHE_WRITE] ?? 0,
    output,
    reasoningOutput: numbers[at + REASONING] ?? 0,
    total: input + output,
  };
}

export function requestsIn({ requests: { runs, rows } }: { requests: PackedRequests }): DigestRequest[] {
  const requests: DigestRequest[] = [];
  const numbers = numbersIn(rows);
  let position = 0;
  for (let at = 0; at < numbers.length; at += REQUEST_FIELDS) {
    const { file, settings, limitId, onlyInTotal, trigger } = runs[numbers[at + RUN] ?? 0] as Run;
    const turn = numbers[at + TURN] ?? 0;
    position = at > 0 && numbers[at - REQUEST_FIELDS + TURN] === turn ? position + 1 : 1;
    requests.push({
      source: { file, line: numbers[at + LINE] ?? 0 },
      turn,
      position,
      trigger,
      startedAt: known(numbers[at + STARTED_AT]),
      endedAt: known(numbers[at + ENDED_AT]),
      settings,
      limitId,
      onlyInTotal,
      usage: usageAt(numbers, at),
    });
  }
  return requests;
}

/** Requests in a row that have the same traits and ended in one quarter hour. No hour or day begins among them. */
export interface Subtotal {
  traits: RequestTraits;
  /** That of the first of them. */
  endedAt: Time;
  totals: Totals;
}

/** Several times quicker than `requestsIn`, for sums that need no single request. */
export function subtotalsIn({ requests: { runs, rows } }: { requests: PackedRequests }): Subtotal[] {
  const subtotals: Subtotal[] = [];
  const numbers = numbersIn(rows);
  for (let at = 0; at < numbers.length; ) {
    const [run = 0, endedAt = UNKNOWN] = [numbers[at + RUN], numbers[at + ENDED_AT]];
    const quarter = Math.floor(endedAt / QUARTER_HOUR_MS);
    const requests: Pick<Request, "usage">[] = [];
    do {
      requests.push({ usage: usageAt(numbers, at) });
      at += REQUEST_FIELDS;
    } while (numbers[at + RUN] === run && Math.floor((numbers[at + ENDED_AT] ?? 0) / QUARTER_HOUR_MS) === quarter);
    subtotals.push({ traits: runs[run] as Run, endedAt: known(endedAt), totals: totalsOf(requests) });
  }
  return subtotals;
}

/** What a run of readings has in common. */
interface Bucket extends Omit<RateLimits, "windows"> {
  file: string;
}

export interface PackedReadings {
  buckets: Bucket[];
  rows: Rows;
}

/** Stands in place of the number of windows, in a reading that repeats the one before it. Most do. */
const AS_BEFORE = -1;

export function packReadings(readings: readonly LimitReading[]): PackedReadings {
  const buckets: Bucket[] = [];
  const numbers: number[] = [];
  let previous: RateLimits | null = null;
  for (const { limits, at, source } of readings) {
    const { limitId, limitName, planType, credits, windows } = limits;
    const last = buckets.at(-1);
    if (last?.file !== source.file || !sameBesideWindows(last, limits))
      buckets.push({ limitId, limitName, planType, credits, file: source.file });
    const repeats = sameLimits(limits, previous);
    numbers.push(buckets.length - 1, source.line, at ?? UNKNOWN, repeats ? AS_BEFORE : windows.length);
    if (!repeats)
      for (const { minutes, usedPercent, resetsAt } of windows)
        numbers.push(minutes ?? UNKNOWN, usedPercent, resetsAt ?? UNKNOWN);
    previous = limits;
  }
  return { buckets, rows: new Uint8Array(Float64Array.from(numbers).buffer) };
}

export function readingsIn({ readings: { buckets, rows } }: { readings: PackedReadings }): LimitReading[] {
  const readings: LimitReading[] = [];
  const numbers = numbersIn(rows);
  let limits: RateLimits | undefined;
  let at = 0;
  const next = () => numbers[at++] ?? UNKNOWN;
  while (at < numbers.length) {
    const { limitId, limitName, planType, credits, file } = buckets[next()] as Bucket;
    const source = { file, line: next() };
    const readAt = known(next());
    const count = next();
    if (count !== AS_BEFORE || !limits) {
      const windows = Array.from({ length: count }, () => ({
        minutes: known(next()),
        usedPercent: next(),
        resetsAt: known(next()),
      }));
      limits = { limitId, limitName, planType, credits, windows };
    }
    readings.push({ source, at: readAt, limits });
  }
  return readings;
}
