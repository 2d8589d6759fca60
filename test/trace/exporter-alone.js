// node exporter-alone.js SPANS_FILE URL PROTOCOL
// The benchmark's baseline. It makes the spans first, and then gives them to OpenTelemetry's exporter one batch at a
// time, as the SDK's own batch processor does. The batches are those of `export`.
import fs from "node:fs";
import { createInterface } from "node:readline";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { spansIn } from "../support/otlp.js";

const [file, url, protocol] = process.argv.slice(2);
const resource = resourceFromAttributes({ "service.name": "codex-rollout", "host.name": "codex" });
const instrumentationScope = { name: "baseline" };
const time = (ms) => [Math.floor(ms / 1000), (ms % 1000) * 1e6];

function readable({ traceId, spanId, parentSpanId, name, start, end, attributes, links }) {
  const context = { traceId, spanId, traceFlags: 1 };
  return {
    name,
    kind: 0,
    spanContext: () => context,
    parentSpanContext: parentSpanId ? { traceId, spanId: parentSpanId, traceFlags: 1 } : undefined,
    startTime: time(start),
    endTime: time(end),
    status: { code: 0 },
    attributes,
    links: links.map((link) => ({ context: { ...link, traceFlags: 1 } })),
    events: [],
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
    resource,
    instrumentationScope,
  };
}

const batches = [];
for await (const line of createInterface(fs.createReadStream(file)))
  batches.push(spansIn(JSON.parse(line)).map(readable));
const exporter = new (protocol === "http/json" ? JsonExporter : ProtobufExporter)({ url, compression: "gzip" });

for (const batch of batches) await new Promise((resolve) => exporter.export(batch, resolve));
await exporter.shutdown();
