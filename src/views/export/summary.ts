import { grouped, plural, shortId } from "../../support/words.ts";
import type { Tally, TraceTally } from "../../trace/batches.ts";
import { bytes, duration, type Screen, safe, wrap } from "../kit/text.ts";

/** Tempo drops what a trace holds beyond 5,000,000 bytes, and does not always tell the sender. */
const NEAR_TEMPO_LIMIT = 4_000_000;

/** How far back Jaeger's search looks by default. */
const DEFAULT_SEARCH_MS = 3_600_000;

const TRACES_LINKED = 5;
const TRACE_ID = "{traceId}";

export interface ExportSummary {
  tally: Tally;
  service: string;
  /** Jaeger's address, or any URL with `{traceId}` in it. */
  uiUrl: string | null;
  /** The options that make these traces differ from a plain export's. */
  copyBecause: string[];
  content: boolean;
  perSession: boolean;
}

function traceUrl(uiUrl: string, { traceId }: TraceTally): string {
  return uiUrl.includes(TRACE_ID) ? uiUrl.replaceAll(TRACE_ID, traceId) : `${uiUrl}/trace/${traceId}`;
}

function searchLine({ tally, service, uiUrl }: ExportSummary): string {
  const [sessionId, ...others] = new Set([...tally.traces.values()].map((trace) => trace.sessionId));
  const oneSession = others.length === 0;
  if (!uiUrl || uiUrl.includes(TRACE_ID)) {
    return `In TraceQL: { ${oneSession ? `span.rollout.session.id = ${JSON.stringify(sessionId)}` : `resource.service.name = ${JSON.stringify(service)}`} }`;
  }
  const microseconds = (ms: number) => `${Math.max(0, Math.round(ms))}000`;
  const range = {
    lookback: "custom",
    start: microseconds(tally.startMs - 60_000),
    end: microseconds(tally.endMs + 60_000),
  };
  const tags = oneSession ? { tags: JSON.stringify({ "rollout.session.id": sessionId }) } : undefined;
  return `All of it: ${uiUrl}/search?${new URLSearchParams({ service, ...tags, ...range, limit: String(Math.max(20, 2 * tally.traces.size)) })}`;
}

const traceName = ({ turnIndex, sessionId }: TraceTally): string =>
  turnIndex === null ? `session ${shortId(sessionId)}` : `turn ${turnIndex}`;

export function traceLinks(summary: ExportSummary): string[] {
  const traces = [...summary.tally.traces.values()];
  const linked =
    traces.length > TRACES_LINKED + 1 ? traces.toSorted((a, b) => b.tokens - a.tokens).slice(0, TRACES_LINKED) : traces;
  const { uiUrl } = summary;
  const links = linked.map(
    (trace) => `  ${traceName(trace).padEnd(8)} ${uiUrl ? traceUrl(uiUrl, trace) : trace.traceId}`,
  );
  return traces.length === 0
    ? []
    : [
        ...(linked.length < traces.length ? [`The ${linked.length} costliest:`] : []),
        ...links,
        searchLine(summary),
      ].map(safe);
}

export function exportNotes(
  screen: Screen,
  { tally, copyBecause, content, perSession }: ExportSummary,
  now: number,
): string[] {
  const traces = [...tally.traces.values()];
  const provisional = traces.filter((trace) => trace.provisional).length;
  const large = traces.filter((trace) => trace.bytes >= NEAR_TEMPO_LIMIT);
  const remedies = [
    perSession && "use --trace-per turn",
    content && "leave out --content",
    "raise max_bytes_per_trace in Tempo",
  ].filter(Boolean);
  const ageMs = now - tally.endMs;
  const notes = [
    copyBecause.length > 0 &&
      `This is a separate copy with trace ids of its own, because of ${copyBecause.join(", ")}.`,
    provisional > 0 &&
      `${plural(provisional, "trace holds", "traces hold")} an unfinished turn, and ${provisional === 1 ? "is" : "are"} a separate copy: a turn is sent again once it has ended.`,
    large[0] &&
      `warning: ${plural(large.length, "trace is", "traces are")} near or over Tempo's limit of 5 MB (${traceName(large[0])}: about ${bytes(large[0].bytes)}), past which it drops spans. To avoid that, ${remedies.join(", or ")}.`,
    traces.length > 0 &&
      ageMs > DEFAULT_SEARCH_MS &&
      `hint: it ended ${duration(ageMs)} ago, too old for default search; try --shift-to now`,
  ];
  return notes.flatMap((note) => (note ? wrap(screen, note) : []));
}

export const spansInTraces = ({ spans, traces }: Tally): string =>
  `${plural(spans, "span")} in ${plural(traces.size, "trace")}`;

export const undelivered = (acknowledged: number, planned: number, cause: string): string =>
  `${grouped(planned - acknowledged)} of ${plural(planned, "span")} not delivered (${grouped(acknowledged)} acknowledged): ${cause}`;
