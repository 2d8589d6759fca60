import type { Bill, BilledUsage, BillRow } from "../model/bill.ts";
import type { Finding } from "../model/findings.ts";
import type { Period } from "../model/period.ts";
import { InspectError } from "../support/errors.ts";
import type { RowFields } from "./fields.ts";

/** One kind of bill. To add another, write one of these in `formats/` and list it in `read.ts`. */
export interface BillFormat extends Pick<Bill, "kind" | "rowIs" | "namesThreads"> {
  /** Whether a JSON object, or a CSV header, with these names is of this kind. */
  recognises(has: (name: string) => boolean): boolean;
  /** Starts on one bill, which may be in many files. */
  open(into: BillSink): FormatReader;
}

export interface FormatReader {
  /** A row, or a page without the rows of its `data`, which came before it. */
  read(record: RowFields): void;
  /** After the last file. */
  finish?(): void;
}

type RowFacts = Pick<BillRow, "source" | "model"> &
  Partial<Pick<BillRow, "endedAt" | "requests" | "usd" | "responseId" | "thread" | "mark">>;

/** A row from what a format gives of it. Spreading defaults into each of a million rows would take a third of the time. */
export const billRow = (time: Pick<BillRow, "at" | "roundingMs">, usage: BilledUsage, facts: RowFacts): BillRow => ({
  source: facts.source,
  at: time.at,
  endedAt: facts.endedAt ?? null,
  roundingMs: time.roundingMs,
  requests: facts.requests ?? 1,
  usage,
  usd: facts.usd ?? null,
  model: facts.model,
  responseId: facts.responseId ?? null,
  thread: facts.thread ?? null,
  mark: facts.mark ?? null,
});

export interface BillSink {
  /** Rows with the same `identity` count once. */
  add(row: BillRow, identity: number | null): void;
  /** Notes rows that the format itself found to stand in the files twice. */
  repeat(rows: number): void;
  /** Notes time that the bill covers, even if it has no row there. */
  cover(period: Period): void;
  warn(finding: Finding): void;
}

/** For a file that cannot serve, with what to export instead. */
export function refusal(file: string, dailySums: boolean, what = "is not a bill"): InspectError {
  return new InspectError(
    dailySums
      ? `${file} holds only daily sums, which cannot be joined to requests. Export the requests instead: from LiteLLM /spend/logs/v2, or /spend/logs with summarize=false; from OpenRouter the CSV of requests; from OpenAI the usage of completions, not the costs`
      : `${file} ${what}. --bill takes LiteLLM's spend logs, Codex's OpenTelemetry log events as JSON, OpenAI's usage pages or CSV, or OpenRouter's CSV of requests`,
  );
}
