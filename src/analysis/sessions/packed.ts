// A gigabyte of rollouts holds some 150,000 requests. As rows of numbers they are copied and stored in milliseconds, and
// become objects again only for a command that looks at them one by one.
import { type LimitReading, type LimitWindow, type RateLimits, sameBesideWindows } from "../../model/limits.ts";
import type { Request } from "../../model/request.ts";
import type { Turn } from "../../model/turn.ts";
import { sum } from "../../model/usage.ts";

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

const REQUEST_FIELDS = 10;

/** NaN stands for a time or a number that is unknown. */
const UNKNOWN = Number.NaN;
const known = (value: number): number | null => (Number.isNaN(value) ? null : value);

/** Gives one number after the other, and NaN after the last. */
function cursorOver({ buffer, byteOffset, byteLength }: Rows): () => number {
  const numbers = new Float64Array(buffer.slice(byteOffset, byteOffset + byteLength));
  let at = 0;
  return () => numbers[at++] ?? UNKNOWN;
}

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
  rows[at] = runs.length - 1;
  rows[at + 1] = source.line;
  rows[at + 2] = index;
  rows[at + 3] = request.startedAt ?? UNKNOWN;
  rows[at + 4] = request.endedAt ?? UNKNOWN;
  rows[at + 5] = usage.input;
  rows[at + 6] = usage.cachedInput;
  rows[at + 7] = usage.cacheWriteInput;
  rows[at + 8] = usage.output;
  rows[at + 9] = usage.reasoningOutput;
}

export function packRequests(turns: readonly Turn[], count: number): PackedRequests {
  const runs: Run[] = [];
  const rows = new Float64Array(count * REQUEST_FIELDS);
  let packed = 0;
  for (const turn of turns)
    for (const request of turn.requests) packRequest(request, turn, runs, rows, REQUEST_FIELDS * packed++);
  return { runs, rows: new Uint8Array(rows.buffer) };
}

export function requestsIn({ requests: { runs, rows } }: { requests: PackedRequests }): DigestRequest[] {
  const requests: DigestRequest[] = [];
  const next = cursorOver(rows);
  for (let run = runs[next()]; run; run = runs[next()]) {
    const source = { file: run.file, line: next() };
    const [turn, startedAt, endedAt] = [next(), known(next()), known(next())];
    const usage = {
      input: next(),
      cachedInput: next(),
      cacheWriteInput: next(),
      output: next(),
      reasoningOutput: next(),
      total: 0,
    };
    usage.total = usage.input + usage.output;
    const { settings, limitId, onlyInTotal, trigger } = run;
    const before = requests.at(-1);
    requests.push({
      source,
      turn,
      position: before?.turn === turn ? before.position + 1 : 1,
      trigger,
      startedAt,
      endedAt,
      settings,
      limitId,
      onlyInTotal,
      usage: Number.isNaN(usage.total) ? null : usage,
    });
  }
  return requests;
}

/** What a run of readings has in common. */
interface Bucket extends Omit<RateLimits, "windows"> {
  file: string;
}

export interface PackedReadings {
  buckets: Bucket[];
  rows: Rows;
}

const READING_FIELDS = 4;
const WINDOW_FIELDS = 3;

export function packReadings(readings: readonly LimitReading[]): PackedReadings {
  const buckets: Bucket[] = [];
  const rows = new Float64Array(sum(readings, ({ limits }) => READING_FIELDS + limits.windows.length * WINDOW_FIELDS));
  let at = 0;
  for (const reading of readings) {
    const { limits } = reading;
    const { limitId, limitName, planType, credits, windows } = limits;
    const { file, line } = reading.source;
    const last = buckets.at(-1);
    if (last?.file !== file || !sameBesideWindows(last, limits))
      buckets.push({ limitId, limitName, planType, credits, file });
    rows[at++] = buckets.length - 1;
    rows[at++] = line;
    rows[at++] = reading.at ?? UNKNOWN;
    rows[at++] = windows.length;
    for (const { minutes, usedPercent, resetsAt } of windows) {
      rows[at++] = minutes ?? UNKNOWN;
      rows[at++] = usedPercent;
      rows[at++] = resetsAt ?? UNKNOWN;
    }
  }
  return { buckets, rows: new Uint8Array(rows.buffer) };
}

export function readingsIn({ readings: { buckets, rows } }: { readings: PackedReadings }): LimitReading[] {
  const readings: LimitReading[] = [];
  const next = cursorOver(rows);
  for (let bucket = buckets[next()]; bucket; bucket = buckets[next()]) {
    const { limitId, limitName, planType, credits, file } = bucket;
    const source = { file, line: next() };
    const at = known(next());
    const windows: LimitWindow[] = [];
    for (let left = next(); left > 0; left--)
      windows.push({ minutes: known(next()), usedPercent: next(), resetsAt: known(next()) });
    readings.push({ source, at, limits: { limitId, limitName, planType, credits, windows } });
  }
  return readings;
}
