import { hash } from "node:crypto";
import type { SpanContext } from "./span.ts";

export const digest = (value: unknown): string => hash("sha256", JSON.stringify(value));

/** The first span of what has this digest. It begins a trace unless it is given one. */
export const rootOf = (id: string, traceId: string | null = null): SpanContext => ({
  traceId: traceId ?? id.slice(0, 32),
  spanId: id.slice(32, 48),
});

/** The spans of a turn are numbered on from its root, which is number 0. */
export function nthSpan({ traceId, spanId }: SpanContext, position: number): SpanContext {
  const ending = (Number.parseInt(spanId.slice(8), 16) + position) >>> 0;
  return { traceId, spanId: spanId.slice(0, 8) + ending.toString(16).padStart(8, "0") };
}
