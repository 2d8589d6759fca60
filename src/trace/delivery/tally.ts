import { entryOf } from "../../support/collections.ts";
import type { TurnPlan } from "../plan.ts";
import { approximateBytes, usageOn } from "../span.ts";

export interface TraceTally {
  traceId: string;
  sessionId: string;
  /** The turn that the trace begins with. Null for a whole session. */
  turnIndex: number | null;
  bytes: number;
  tokens: number;
}

/** Counts what an export has sent or written, for its closing lines. */
export class SpanTally {
  readonly traces = new Map<string, TraceTally>();
  spans = 0;
  /** Those of them that can still change. */
  changing = 0;
  startMs = Number.POSITIVE_INFINITY;
  endMs = 0;

  /** Null if the traces are of several sessions. */
  get onlySessionId(): string | null {
    const [first = null, ...others] = new Set([...this.traces.values()].map(({ sessionId }) => sessionId));
    return others.length === 0 ? first : null;
  }

  add({ sessionId, turn, entries }: TurnPlan): void {
    const turnIndex = turn?.index ?? null;
    for (const { span, isFinal } of entries) {
      const { traceId } = span;
      const trace = entryOf(this.traces, traceId, () => ({ traceId, sessionId, turnIndex, bytes: 0, tokens: 0 }));
      trace.bytes += approximateBytes(span);
      trace.tokens += usageOn(span)?.total ?? 0;
      this.spans++;
      if (!isFinal) this.changing++;
      this.startMs = Math.min(this.startMs, span.startMs);
      this.endMs = Math.max(this.endMs, span.endMs);
    }
  }
}
