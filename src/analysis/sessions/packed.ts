// A gigabyte of rollouts holds some 150,000 requests. As rows of numbers they are copied and stored in milliseconds, and
// become objects again only for a command that looks at them one by one.
import type { Request, Settings } from "../../model/request.ts";
import type { Time } from "../../model/source.ts";
import type { Turn } from "../../model/turn.ts";

export interface DigestRequest extends Pick<Request, "startedAt" | "endedAt" | "usage" | "settings" | "source"> {
  /** The number of its turn, from 1. */
  turn: number;
}

/** What a run of requests has in common. */
interface Run {
  file: string;
  settings: Settings;
}

export interface PackedRequests {
  runs: Run[];
  rows: Float64Array;
}

const REQUEST_FIELDS = 10;

/** NaN stands for a time or a number of tokens that is unknown. */
const UNKNOWN = Number.NaN;
const timeIn = (value = UNKNOWN): Time => (Number.isNaN(value) ? null : value);

export function packRequests(turns: readonly Turn[], count: number): PackedRequests {
  const runs: Run[] = [];
  const rows = new Float64Array(count * REQUEST_FIELDS);
  let at = 0;
  for (const turn of turns) {
    for (const { source, settings, startedAt, endedAt, usage } of turn.requests) {
      const run = runs.at(-1);
      if (run?.settings !== settings || run.file !== source.file) runs.push({ file: source.file, settings });
      rows[at++] = runs.length - 1;
      rows[at++] = source.line;
      rows[at++] = turn.index;
      rows[at++] = startedAt ?? UNKNOWN;
      rows[at++] = endedAt ?? UNKNOWN;
      rows[at++] = usage ? usage.input : UNKNOWN;
      rows[at++] = usage ? usage.cachedInput : UNKNOWN;
      rows[at++] = usage ? usage.cacheWriteInput : UNKNOWN;
      rows[at++] = usage ? usage.output : UNKNOWN;
      rows[at++] = usage ? usage.reasoningOutput : UNKNOWN;
    }
  }
  return { runs, rows };
}

export function requestsIn({ requests: { runs, rows } }: { requests: PackedRequests }): DigestRequest[] {
  const requests: DigestRequest[] = [];
  let at = 0;
  const next = () => rows[at++] ?? UNKNOWN;
  for (let run = runs[next()]; run; run = runs[next()]) {
    const source = { file: run.file, line: next() };
    const [turn, startedAt, endedAt] = [next(), timeIn(next()), timeIn(next())];
    const usage = {
      input: next(),
      cachedInput: next(),
      cacheWriteInput: next(),
      output: next(),
      reasoningOutput: next(),
      total: 0,
    };
    usage.total = usage.input + usage.output;
    const { settings } = run;
    requests.push({ source, turn, startedAt, endedAt, settings, usage: Number.isNaN(usage.total) ? null : usage });
  }
  return requests;
}
