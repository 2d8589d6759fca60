import {
  DiagLogLevel,
  diag,
  type HrTime,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  TraceFlags,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { CompressionAlgorithm } from "@opentelemetry/otlp-exporter-base";
import { JsonTraceSerializer } from "@opentelemetry/otlp-transformer";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { AlwaysOnSampler, NodeTracerProvider, type ReadableSpan } from "@opentelemetry/sdk-trace-node";
import { NAME, VERSION } from "../support/package.ts";
import type { Destination } from "./config.ts";
import type { PlannedSpan, SpanContext } from "./span.ts";

/** The only file that knows the OpenTelemetry SDK. Everything is passed explicitly, so no variable can drop a span. */

const UNLIMITED = Number.POSITIVE_INFINITY;

/** The SDK reads a small number as a time since the process began, and a pair as it is. */
const hrTime = (ms: number): HrTime => [
  Math.floor(Math.max(0, ms) / 1000),
  Math.round((Math.max(0, ms) % 1000) * 1000) * 1000,
];

const sampled = ({ traceId, spanId }: SpanContext) => ({ traceId, spanId, traceFlags: TraceFlags.SAMPLED });

/** Replays planned spans through the SDK. The stock span processors drop spans without a word, so none is used. */
export class SpanRecorder {
  private readonly tracer: Tracer;
  private ended: ReadableSpan[] = [];
  private next: SpanContext = { traceId: "", spanId: "" };

  constructor(resource: Readonly<Record<string, string>>) {
    const done = async () => {};
    const provider = new NodeTracerProvider({
      resource: resourceFromAttributes(resource),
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

  record(batch: readonly PlannedSpan[]): ReadableSpan[] {
    this.ended = [];
    for (const planned of batch) {
      const { traceId, parentSpanId: spanId, attributes } = planned;
      this.next = planned;
      const kind = planned.kind === "client" ? SpanKind.CLIENT : SpanKind.INTERNAL;
      const links = planned.links.map((link) => ({ context: sampled(link) }));
      const parent = spanId ? trace.setSpanContext(ROOT_CONTEXT, sampled({ traceId, spanId })) : ROOT_CONTEXT;
      const span = this.tracer.startSpan(planned.name, { kind, links, startTime: hrTime(planned.startMs) }, parent);
      // Given to `startSpan`, they would be copied twice more.
      span.setAttributes(attributes);
      for (const event of planned.events) span.addEvent(event.name, event.attributes, hrTime(event.timeMs));
      if (planned.error !== null) span.setStatus({ code: SpanStatusCode.ERROR, message: planned.error });
      span.end(hrTime(planned.endMs));
    }
    return this.ended;
  }

  /** One OTLP request as JSON. */
  serialise(batch: readonly PlannedSpan[]): Uint8Array {
    return JsonTraceSerializer.serializeRequest(this.record(batch)) ?? new Uint8Array();
  }
}

export type Answer =
  | { is: "accepted" }
  | { is: "partial"; rejected: number; message: string }
  /** A success status with a body that is no OTLP response. */
  | { is: "not-otlp" }
  | { is: "failed"; error: Error };

/** The exporter counts both of these as a success, and tells them only to the diagnostic logger. */
function answerIn(warning: unknown[]): Answer | null {
  const text = warning.filter((part) => typeof part === "string");
  if (text.some((part) => part.includes("could not deserialize") || part.includes("Failed to parse")))
    return { is: "not-otlp" };
  if (!text.some((part) => part.startsWith("Received Partial Success"))) return null;
  const partial: { rejectedSpans?: number | string; errorMessage?: string } = JSON.parse(text.at(-1) ?? "{}");
  const rejected = Number(partial.rejectedSpans ?? 0);
  return rejected > 0 ? { is: "partial", rejected, message: String(partial.errorMessage ?? "") } : null;
}

/** The exporter adds the environment's headers to any URL that it is given, and reads them when it is made. */
function withoutHeaderVariables<T>(create: () => T): T {
  const names = ["OTEL_EXPORTER_OTLP_HEADERS", "OTEL_EXPORTER_OTLP_TRACES_HEADERS"].filter(
    (name) => name in process.env,
  );
  const hidden = Object.fromEntries(names.map((name) => [name, process.env[name]]));
  for (const name of names) delete process.env[name];
  try {
    return create();
  } finally {
    Object.assign(process.env, hidden);
  }
}

export class OtlpClient {
  private readonly exporter: OTLPTraceExporter;
  private readonly recorder: SpanRecorder;
  private warned: Answer | null = null;

  constructor({ url, headers, gzip, timeoutMs }: Destination, resource: Readonly<Record<string, string>>) {
    const compression = gzip ? CompressionAlgorithm.GZIP : CompressionAlgorithm.NONE;
    this.recorder = new SpanRecorder(resource);
    this.exporter = withoutHeaderVariables(
      () => new OTLPTraceExporter({ url: url.href, headers, compression, timeoutMillis: timeoutMs }),
    );
    const ignore = () => {};
    const warn = (...warning: unknown[]) => {
      this.warned ??= answerIn(warning);
    };
    const logger = { warn, error: ignore, info: ignore, debug: ignore, verbose: ignore };
    diag.setLogger(logger, { logLevel: DiagLogLevel.WARN, suppressOverrideMessage: true });
  }

  /** Retries what OTLP calls retryable. A warning is logged in the same tick as its batch's result, so batches may overlap. */
  send(batch: readonly PlannedSpan[]): Promise<Answer> {
    return new Promise((resolve) => {
      this.exporter.export(this.recorder.record(batch), ({ error }) => {
        resolve(error ? { is: "failed", error } : (this.warned ?? { is: "accepted" }));
        this.warned = null;
      });
    });
  }

  close(): Promise<void> {
    return this.exporter.shutdown();
  }
}
