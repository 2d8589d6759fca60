import type { Usage } from "../model/usage.ts";

export type AttributeValue = string | number | boolean | string[] | Readonly<Record<string, number>>;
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

export interface PlannedSpan extends SpanBody, SpanContext {
  parentSpanId: string | null;
  links: SpanContext[];
}

export const DEFAULT_SERVICE = "codex-rollout";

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

/** The parts of a request's usage, by the attributes that hold them. */
const USAGE_ATTRIBUTES = {
  input: "gen_ai.usage.input_tokens",
  cachedInput: "gen_ai.usage.cache_read.input_tokens",
  cacheWriteInput: "gen_ai.usage.cache_write.input_tokens",
  output: "gen_ai.usage.output_tokens",
  reasoningOutput: "gen_ai.usage.reasoning.output_tokens",
} as const;

/** Null for a span that is no request with recorded usage. */
export function usageOn({ attributes }: SpanBody): Usage | null {
  if (!(USAGE_ATTRIBUTES.input in attributes)) return null;
  const part = (name: keyof typeof USAGE_ATTRIBUTES) => Number(attributes[USAGE_ATTRIBUTES[name]]);
  return {
    input: part("input"),
    cachedInput: part("cachedInput"),
    cacheWriteInput: part("cacheWriteInput"),
    output: part("output"),
    reasoningOutput: part("reasoningOutput"),
    total: part("input") + part("output"),
  };
}

export const usageValues = (usage: Usage | null): Values => ({
  [USAGE_ATTRIBUTES.input]: usage?.input,
  [USAGE_ATTRIBUTES.cachedInput]: usage?.cachedInput,
  [USAGE_ATTRIBUTES.cacheWriteInput]: usage?.cacheWriteInput,
  // Phoenix and Jaeger know cache writes only by this older name.
  "gen_ai.usage.cache_creation.input_tokens": usage?.cacheWriteInput,
  [USAGE_ATTRIBUTES.output]: usage?.output,
  [USAGE_ATTRIBUTES.reasoningOutput]: usage?.reasoningOutput,
});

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
