// The log events that Codex's own OpenTelemetry exporter sends, as OTLP requests in JSON.
import { asArray, asObject, asString, asTime, type JsonObject } from "../../codex/json.ts";
import { type BillRow, fingerprint } from "../../model/bill.ts";
import { billedUsage, idIn, modelIn, RowFields } from "../fields.ts";
import { type BillFormat, billRow } from "../format.ts";

const objectsIn = (parents: readonly JsonObject[], name: string): JsonObject[] =>
  parents.flatMap((parent) => asArray(parent[name]).map(asObject));

/** Some counts are strings and some integers. */
function attributesOf(event: JsonObject): JsonObject {
  const attributes: Record<string, unknown> = {};
  for (const { key, value } of objectsIn([event], "attributes")) {
    const { stringValue, intValue, doubleValue } = asObject(value);
    attributes[asString(key) ?? ""] = stringValue ?? intValue ?? doubleValue;
  }
  return attributes;
}

function rowOf(event: JsonObject, attributes: RowFields): BillRow {
  // The record's own time is zero.
  const at = attributes.time("event.timestamp")?.at ?? asTime(Number(event.observedTimeUnixNano) / 1e6);
  if (!at) throw attributes.fault("event.timestamp", "is no time of the form 2026-03-02T14:30:00Z");
  const usage = billedUsage(attributes.inputAndOutput("input_token_count", "output_token_count"), {
    cachedInput: attributes.countIfGiven("cached_token_count"),
    cacheWriteInput: attributes.countIfGiven("cache_write_token_count"),
    reasoningOutput: attributes.countIfGiven("reasoning_token_count"),
  });
  return billRow({ at, roundingMs: 0 }, usage, {
    source: attributes.source,
    endedAt: at,
    model: modelIn(attributes.text("model")),
    thread: idIn(attributes.text("conversation.id")),
    mark: usage.output === 0 ? "prewarm" : null,
  });
}

export const codexLog: BillFormat = {
  kind: "codex-log",
  rowIs: "request",
  namesThreads: true,
  // Codex 0.125 sends its spans to the same endpoint, and a Collector may write metrics into the same file.
  recognises: (has) => has("resourceLogs") || has("resourceSpans") || has("resourceMetrics"),
  open(into) {
    let [file, rows, batches] = ["", 0, 0];
    return {
      read({ values, source }) {
        if (source.file !== file || source.row <= batches) rows = 0;
        [file, batches] = [source.file, source.row];
        for (const event of objectsIn(objectsIn(objectsIn([values], "resourceLogs"), "scopeLogs"), "logRecords")) {
          const attributes = attributesOf(event);
          // The same event also comes without counts: once more over HTTP, and for a stream that broke.
          if (attributes["event.kind"] !== "response.completed" || attributes.input_token_count === undefined) continue;
          const row = rowOf(event, new RowFields(attributes, { ...source, row: ++rows }));
          into.add(row, fingerprint(`${row.thread} ${row.at} ${row.usage.input} ${row.usage.output}`));
        }
      },
    };
  },
};
