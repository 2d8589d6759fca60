import type { Compaction, Install, Request } from "../model/request.ts";
import type { ToolCall } from "../model/tool-call.ts";

export type AttributeValue = string | number | boolean | string[];
export type Attributes = Record<string, AttributeValue>;

export interface SpanContext {
  traceId: string;
  spanId: string;
}

export interface SpanEvent {
  name: string;
  timeMs: number;
  attributes: Attributes;
}

/** All of a span but its place in a trace. Times are milliseconds since 1970. */
export interface SpanBody {
  name: string;
  kind: "internal" | "client";
  startMs: number;
  endMs: number;
  attributes: Attributes;
  events: SpanEvent[];
  /** The message of an error status. */
  error: string | null;
}

/** The thing in a turn that a span stands for. */
export type Subject =
  | { of: "turn" }
  | { of: "request"; request: Request; compaction: Compaction | undefined }
  /** `compaction` is null for a new context window, which has no compact request. */
  | { of: "install"; install: Install; contextBefore: number | null; compaction: Compaction | null }
  | { of: "tool"; call: ToolCall };

export interface PlannedSpan extends SpanBody, SpanContext {
  parentSpanId: string | null;
  links: SpanContext[];
}

export const DEFAULT_SERVICE = "codex-rollout";

/** A subagent outlives the call that started it. Jaeger takes that for clock skew unless both spans name one host. */
export const DEFAULT_RESOURCE: Readonly<Record<string, string>> = {
  "service.name": DEFAULT_SERVICE,
  "host.name": "codex",
};

/** Jaeger warns of a negative duration for a span of no length, so such a span is given a microsecond. */
export const SHORTEST_MS = 0.001;

/** Tempo cuts what is longer. */
export const MAX_ATTRIBUTE_BYTES = 2048;

const encoder = new TextEncoder();
const room = new Uint8Array(MAX_ATTRIBUTE_BYTES - Buffer.byteLength("…"));

function clipped(text: string): string {
  if (text.length * 3 <= MAX_ATTRIBUTE_BYTES || Buffer.byteLength(text) <= MAX_ATTRIBUTE_BYTES) return text;
  return `${text.slice(0, encoder.encodeInto(text, room).read)}…`;
}

/** What a span may say. Null and undefined stand for what is unknown. */
export type Values = Record<string, AttributeValue | null | undefined>;

/** V8 makes a hash table of an object that is assigned more computed keys than this, and that is slow to serialise. */
const MOST_ASSIGNED_KEYS = 19;

/** Joins the parts, leaves out what is unknown, and keeps every text within the limit. */
export function attributes(...parts: Values[]): Attributes {
  const known: Attributes = {};
  let keys = 0;
  for (const values of parts) {
    for (const key in values) {
      const given = values[key];
      if (given === null || given === undefined) continue;
      const value = typeof given === "string" ? clipped(given) : Array.isArray(given) ? given.map(clipped) : given;
      if (++keys <= MOST_ASSIGNED_KEYS) known[key] = value;
      else Object.defineProperty(known, key, { value, enumerable: true, writable: true, configurable: true });
    }
  }
  return known;
}

const SPAN_BYTES = 70;
const FIELD_BYTES = 8;
const LINK_BYTES = 36;

function attributeBytes(values: Attributes): number {
  let bytes = 0;
  for (const key in values) {
    const value = values[key];
    bytes +=
      FIELD_BYTES +
      key.length +
      (typeof value === "number" || typeof value === "boolean" ? 4 : Buffer.byteLength(String(value)));
  }
  return bytes;
}

/** About the span's size as protobuf, which is what Tempo measures. As JSON it is about twice that. */
export function approximateBytes(span: PlannedSpan): number {
  const events = span.events.reduce(
    (bytes, event) => bytes + 2 * FIELD_BYTES + event.name.length + attributeBytes(event.attributes),
    0,
  );
  return SPAN_BYTES + span.name.length + attributeBytes(span.attributes) + events + span.links.length * LINK_BYTES;
}
