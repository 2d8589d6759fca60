import { totalsOf } from "../../model/totals.ts";
import { entryOf } from "../../support/collections.ts";
import type { SpanGroup } from "../plan.ts";
import { approximateBytes, type PlannedSpan } from "../span.ts";

export const MAX_BATCH_SPANS = 512;

/** About 1 MB as JSON, well inside the 4 MB that a collector can forward by gRPC. */
const MAX_BATCH_BYTES = 500_000;

export interface TraceTally {
  traceId: string;
  sessionId: string;
  /** The turn that the trace begins with. Null for a whole session. */
  turnIndex: number | null;
  bytes: number;
  tokens: number;
  provisional: boolean;
}

/** Counts what passes on its way out, for the closing lines. */
export class Tally {
  readonly traces = new Map<string, TraceTally>();
  /** It can be changed from one plan to the next. */
  batchSpans = MAX_BATCH_SPANS;
  spans = 0;
  startMs = Number.POSITIVE_INFINITY;
  endMs = 0;

  /** Null if the traces are of several sessions. */
  get onlySessionId(): string | null {
    const [first = null, ...others] = new Set([...this.traces.values()].map(({ sessionId }) => sessionId));
    return others.length === 0 ? first : null;
  }

  /** Cuts plans, one for each session, into batches without ever holding more than one. */
  async *batches(plans: AsyncIterable<Iterable<SpanGroup>> | Iterable<SpanGroup>[]): AsyncGenerator<PlannedSpan[]> {
    let batch: PlannedSpan[] = [];
    let batchBytes = 0;
    for await (const plan of plans) {
      for (const group of plan) {
        const trace = this.traceOf(group);
        for (const span of group.spans) {
          const bytes = approximateBytes(span);
          if (batch.length >= this.batchSpans || (batch.length > 0 && batchBytes + bytes > MAX_BATCH_BYTES)) {
            yield batch;
            batch = [];
            batchBytes = 0;
          }
          batch.push(span);
          batchBytes += bytes;
          trace.bytes += bytes;
          this.spans++;
          this.startMs = Math.min(this.startMs, span.startMs);
          this.endMs = Math.max(this.endMs, span.endMs);
        }
      }
    }
    if (batch.length > 0) yield batch;
  }

  private traceOf({ turn, spans: [first], provisional }: SpanGroup): TraceTally {
    const traceId = first?.traceId ?? "";
    const sessionId = String(first?.attributes["rollout.session.id"]);
    const trace = entryOf(this.traces, traceId, () => ({
      traceId,
      sessionId,
      turnIndex: turn?.index ?? null,
      bytes: 0,
      tokens: 0,
      provisional,
    }));
    trace.tokens += totalsOf(turn?.requests ?? []).usage.total;
    return trace;
  }
}
