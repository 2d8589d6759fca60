import { shortId } from "../../support/words.ts";
import { type Destination, isLocal } from "../../trace/delivery/destination.ts";
import type { SpanTally, TraceTally } from "../../trace/delivery/tally.ts";
import { safe } from "../kit/text.ts";

const TRACES_LINKED = 5;
const TRACE_ID = "{traceId}";

/** Where traces can be looked at: Jaeger's address, or any URL with `{traceId}` in it. */
export interface Ui {
  url: string;
  /** The user did not give it. Tempo listens where Jaeger does, so the receiver may still be another. */
  isGuess: boolean;
}

/** Jaeger's page is assumed only for a receiver that is set up just as Jaeger is by default. */
export function uiFor(given: string | undefined, { url, headers }: Pick<Destination, "url" | "headers">): Ui | null {
  if (given !== undefined) return { url: given.replace(/(?<=^[^/]*\/\/)[^/]*@|\/+$/g, ""), isGuess: false };
  const isLikeJaeger = isLocal(url) && url.href === `http://${url.hostname}:4318/v1/traces`;
  return isLikeJaeger && Object.keys(headers).length === 0
    ? { url: `http://${url.hostname}:16686`, isGuess: true }
    : null;
}

function traceUrl({ url }: Ui, { traceId }: TraceTally): string {
  return url.includes(TRACE_ID) ? url.replaceAll(TRACE_ID, traceId) : `${url}/trace/${traceId}`;
}

function traceQl(service: string, sessionId: string | null): string {
  const [attribute, value] =
    sessionId === null ? ["resource.service.name", service] : ["span.rollout.session.id", sessionId];
  return `In TraceQL: { ${attribute} = ${JSON.stringify(value)} }`;
}

/** Jaeger's page fetches every trace that a search finds, and chokes on many more. */
const MOST_SEARCH_RESULTS = 1500;

function jaegerSearch({ url }: Ui, tally: SpanTally, service: string, sessionId: string | null): string {
  const microseconds = (ms: number) => `${Math.max(0, Math.round(ms))}000`;
  const search = new URLSearchParams({
    service,
    ...(sessionId !== null && { tags: JSON.stringify({ "rollout.session.id": sessionId }) }),
    lookback: "custom",
    start: microseconds(tally.startMs - 60_000),
    end: microseconds(tally.endMs + 60_000),
    limit: String(Math.min(MOST_SEARCH_RESULTS, Math.max(20, 2 * tally.traces.size))),
  });
  return `${tally.traces.size > MOST_SEARCH_RESULTS ? "Search" : "All of it"}: ${url}/search?${search}`;
}

export function traceName({ turnIndex, sessionId }: TraceTally, withSession: boolean): string {
  if (turnIndex === null) return `session ${shortId(sessionId)}`;
  return `${withSession ? `${shortId(sessionId)} ` : ""}turn ${turnIndex}`;
}

export function traceLinks(tally: SpanTally, service: string, ui: Ui | null): string[] {
  const traces = [...tally.traces.values()];
  if (traces.length === 0) return [];
  const sessionId = tally.onlySessionId;
  const linked =
    traces.length > TRACES_LINKED + 1 ? traces.toSorted((a, b) => b.tokens - a.tokens).slice(0, TRACES_LINKED) : traces;
  const names = linked.map((trace) => traceName(trace, sessionId === null));
  const width = Math.max(...names.map(({ length }) => length));
  const which = linked.length < traces.length ? `The ${linked.length} costliest` : "The traces";
  const isJaeger = ui !== null && !ui.url.includes(TRACE_ID);
  return [
    `${which}${ui?.isGuess ? ", if the receiver is Jaeger" : ""}:`,
    ...linked.map((trace, index) => `  ${names[index]?.padEnd(width)}  ${ui ? traceUrl(ui, trace) : trace.traceId}`),
    ...(isJaeger ? [jaegerSearch(ui, tally, service, sessionId)] : []),
    ...(isJaeger && !ui.isGuess ? [] : [traceQl(service, sessionId)]),
  ].map(safe);
}
