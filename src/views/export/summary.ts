import { grouped, listed, plural } from "../../support/words.ts";
import type { Tally } from "../../trace/delivery/batches.ts";
import type { PlanOptions } from "../../trace/plan.ts";
import { bytes, duration, type Screen, wrap } from "../kit/text.ts";
import { traceName } from "./links.ts";

/** Tempo drops what a trace holds beyond 5,000,000 bytes, and does not always tell the sender. */
const NEAR_TEMPO_LIMIT = 4_000_000;

/** How far back Jaeger's search looks by default. */
const DEFAULT_SEARCH_MS = 3_600_000;

export interface ExportSummary {
  tally: Tally;
  options: PlanOptions;
  /** What makes these traces differ from a plain export's. */
  copyBecause: string[];
  /** Null if the spans were only written to a file. */
  sentAt: number | null;
}

function copyNote({ tally, copyBecause }: ExportSummary): string | null {
  if (copyBecause.length === 0 || tally.spans === 0) return null;
  return `This is a separate copy with trace ids of its own, because of ${listed(copyBecause)}.`;
}

function unfinishedNote({ tally }: ExportSummary): string | null {
  const count = [...tally.traces.values()].filter((trace) => trace.provisional).length;
  if (count === 0) return null;
  const subject = `${plural(count, "trace holds", "traces hold")} an unfinished turn, and ${count === 1 ? "is" : "are"}`;
  return `${subject} a separate copy: a turn is sent again once it has ended.`;
}

function sizeNote({ tally, options }: ExportSummary): string | null {
  const large = [...tally.traces.values()].filter((trace) => trace.bytes >= NEAR_TEMPO_LIMIT);
  if (!large[0]) return null;
  const example = `${traceName(large[0], tally.onlySessionId === null)}: about ${bytes(large[0].bytes)}`;
  const remedies = [
    options.tracePer === "session" && "use --trace-per turn",
    options.content && "leave out --content",
    "raise max_bytes_per_trace in Tempo",
  ].filter(Boolean);
  return `warning: ${plural(large.length, "trace is", "traces are")} near or over Tempo's limit of 5 MB (${example}), past which it drops spans. To avoid that, ${remedies.join(", or ")}.`;
}

function ageNote({ tally, sentAt }: ExportSummary): string | null {
  const ageMs = sentAt === null || tally.spans === 0 ? 0 : sentAt - tally.endMs;
  if (ageMs <= DEFAULT_SEARCH_MS) return null;
  return tally.onlySessionId === null
    ? `hint: the newest turn ended ${duration(ageMs)} ago, too old for default search; widen its time range`
    : `hint: it ended ${duration(ageMs)} ago, too old for default search; try --shift-to now`;
}

export const exportNotes = (screen: Screen, summary: ExportSummary): string[] =>
  [copyNote, unfinishedNote, sizeNote, ageNote].flatMap((noteOf) => {
    const note = noteOf(summary);
    return note === null ? [] : wrap(screen, note);
  });

export const spansInTraces = ({ spans, traces }: Tally): string =>
  `${plural(spans, "span")} in ${plural(traces.size, "trace")}`;

export function undelivered(acknowledged: number, planned: number, cause: string, hasMore: boolean): string {
  const count = `${grouped(planned - acknowledged)} of ${plural(planned, "span")} not delivered`;
  return `${count} (${grouped(acknowledged)} acknowledged)${hasMore ? ", nor any later session" : ""}: ${cause}`;
}

export const interrupted = (acknowledged: number): string =>
  `interrupted after ${plural(acknowledged, "span was", "spans were")} acknowledged. The same command sends everything again, with the same ids`;
