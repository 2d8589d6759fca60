import { grouped, listed, plural } from "../../support/words.ts";
import type { SpanOptions } from "../../trace/attributes.ts";
import type { Outbox } from "../../trace/delivery/outbox.ts";
import type { SpanTally } from "../../trace/delivery/tally.ts";
import { DEFAULT_SERVICE } from "../../trace/span.ts";
import { bytes, duration } from "../kit/formats.ts";
import { type Screen, wrap } from "../kit/text.ts";
import { traceName } from "./links.ts";

/** Tempo drops what a trace holds beyond 5,000,000 bytes, and does not always tell the sender. */
const NEAR_TEMPO_LIMIT = 4_000_000;

/** How far back Jaeger's search looks by default. */
const DEFAULT_SEARCH_MS = 3_600_000;

export interface ExportSummary {
  tally: SpanTally;
  options: SpanOptions;
  isShifted: boolean;
  /** Null if the spans were only written to a file. */
  sentAt: number | null;
}

function copyNote({ tally, options, isShifted }: ExportSummary): string | null {
  const reasons = {
    "--trace-per session": options.tracePer === "session",
    "--traceparent": options.parent,
    "--content": options.content,
    "--name-turns": options.nameTurns,
    "--shift-to": isShifted,
    "the service's name": options.service !== DEFAULT_SERVICE,
  };
  const because = Object.entries(reasons).flatMap(([reason, applies]) => (applies ? [reason] : []));
  if (because.length === 0 || tally.spans === 0) return null;
  return `This is a separate copy with ids of its own, because of ${listed(because)}.`;
}

function unfinishedNote({ tally: { changing } }: ExportSummary): string | null {
  if (changing === 0) return null;
  return `A turn has not ended, so ${plural(changing, "span")} can still change. A later export uses the same ids.`;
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

export const spansInTraces = ({ spans, traces }: SpanTally): string =>
  `${plural(spans, "span")} in ${plural(traces.size, "trace")}`;

export function undelivered(acknowledged: number, planned: number, cause: string, hasMore: boolean): string {
  const count = `${grouped(planned - acknowledged)} of ${plural(planned, "span")} not delivered`;
  return `${count} (${grouped(acknowledged)} acknowledged)${hasMore ? ", nor any later session" : ""}: ${cause}`;
}

export function interrupted({ counts, onlyNew }: Outbox): string {
  const next = onlyNew ? "the rest" : "everything again, with the same ids";
  return `interrupted after ${plural(counts.acknowledged, "span was", "spans were")} acknowledged. The same command sends ${next}`;
}

/** What was selected and yet not sent. */
export function notSentLines(screen: Screen, { counts, removedTokensSent, onlyNew }: Outbox): string[] {
  const { sentBefore, perhapsRejected, waiting } = counts;
  const were = (spans: number) => plural(spans, "span was", "spans were");
  return [
    sentBefore > 0 && `${were(sentBefore)} sent before. --again sends everything.`,
    perhapsRejected > 0 &&
      `${were(perhapsRejected)} in batches of which the receiver rejected a part, without saying which. Only --again sends those.`,
    waiting > 0 &&
      `${plural(waiting, "span")} can still change, and ${waiting === 1 ? "is" : "are"} left for a later export.`,
    removedTokensSent > 0 &&
      !onlyNew &&
      `${grouped(removedTokensSent)} tokens were sent before a migration removed their requests, and are left out. --again sends them.`,
  ].flatMap((text) => (text ? wrap(screen, text) : []));
}

export const sinceResumed = (from: number): string =>
  `Going on from ${new Date(from).toISOString().slice(0, 19)}Z, where this --since began for this receiver, so that nothing is missed.`;
