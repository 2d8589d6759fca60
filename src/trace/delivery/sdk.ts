import {
  type Attributes,
  type HrTime,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  TraceFlags,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import { JsonTraceSerializer } from "@opentelemetry/otlp-transformer";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { AlwaysOnSampler, NodeTracerProvider, type ReadableSpan } from "@opentelemetry/sdk-trace-node";
import { NAME, VERSION } from "../../support/package.ts";
import type { PlannedSpan, SpanContext } from "../span.ts";
import type { SpanResource } from "./environment.ts";

/** Jaeger's page knows a host by `ip` alone, where its API also takes `host.name`. See `resolveResource`. */
const ONE_HOST = "127.0.0.1";

const UNLIMITED = Number.POSITIVE_INFINITY;

/** The SDK reads a small number as a time since the process began, and a pair as it is. */
const hrTime = (ms: number): HrTime => [
  Math.floor(Math.max(0, ms) / 1000),
  Math.round((Math.max(0, ms) % 1000) * 1000) * 1000,
];

const sampled = ({ traceId, spanId }: SpanContext) => ({ traceId, spanId, traceFlags: TraceFlags.SAMPLED });

/**
 * Replays planned spans through the OpenTelemetry SDK. Its stock span processors drop spans in silence, so none is
 * used. Its sampler and limits are given explicitly, so that no environment variable can drop anything either.
 */
export class SdkSpans {
  private readonly tracer: Tracer;
  private readonly ended: ReadableSpan[] = [];
  private next: SpanContext = { traceId: "", spanId: "" };

  constructor(resource: SpanResource) {
    const done = async () => {};
    const provider = new NodeTracerProvider({
      resource: resourceFromAttributes({ ...resource, ip: resource.ip ?? ONE_HOST }),
      sampler: new AlwaysOnSampler(),
      idGenerator: { generateTraceId: () => this.next.traceId, generateSpanId: () => this.next.spanId },
      spanLimits: {
        attributeCountLimit: UNLIMITED,
        attributeValueLengthLimit: UNLIMITED,
        attributePerEventCountLimit: UNLIMITED,
        attributePerLinkCountLimit: UNLIMITED,
        eventCountLimit: UNLIMITED,
        linkCountLimit: UNLIMITED,
      },
      spanProcessors: [{ onStart() {}, onEnd: (span) => this.ended.push(span), forceFlush: done, shutdown: done }],
    });
    // Jaeger merges a span that is sent again whatever its scope's version, so an upgrade adds no duplicate.
    this.tracer = provider.getTracer(NAME, VERSION);
  }

  of(batch: readonly PlannedSpan[]): ReadableSpan[] {
    for (const planned of batch) {
      const { traceId, parentSpanId: spanId, attributes } = planned;
      this.next = planned;
      const kind = planned.kind === "client" ? SpanKind.CLIENT : SpanKind.INTERNAL;
      const links = planned.links.map((link) => ({ context: sampled(link) }));
      const parent = spanId ? trace.setSpanContext(ROOT_CONTEXT, sampled({ traceId, spanId })) : ROOT_CONTEXT;
      const span = this.tracer.startSpan(planned.name, { kind, links, startTime: hrTime(planned.startMs) }, parent);
      // They are valid and within our limits already. `setAttributes` would check and copy each again.
      Object.assign(span, { attributes });
      for (const event of planned.events)
        span.addEvent(event.name, event.attributes as Attributes, hrTime(event.timeMs));
      if (planned.error !== null) span.setStatus({ code: SpanStatusCode.ERROR, message: planned.error });
      span.end(hrTime(planned.endMs));
    }
    return this.ended.splice(0);
  }

  /** One OTLP request. */
  toJson(batch: readonly PlannedSpan[]): string {
    return new TextDecoder().decode(JsonTraceSerializer.serializeRequest(this.of(batch)));
  }
}
