import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";

const plain = (value) =>
  value.arrayValue?.values?.map(plain) ??
  (value.intValue === undefined ? Object.values(value)[0] : Number(value.intValue));
const attributesOf = (list = []) => Object.fromEntries(list.map(({ key, value }) => [key, plain(value)]));
const ms = (nanos) => Number(BigInt(nanos) / 1_000_000n);

/** The spans of one OTLP request, with plain attributes and times in milliseconds. */
export function spansIn({ resourceSpans }) {
  return resourceSpans.flatMap(({ resource, scopeSpans = [] }) =>
    scopeSpans.flatMap(({ spans = [] }) =>
      spans.map((span) => ({
        traceId: span.traceId,
        spanId: span.spanId,
        parentSpanId: span.parentSpanId || null,
        name: span.name,
        start: ms(span.startTimeUnixNano),
        end: ms(span.endTimeUnixNano),
        error: span.status?.code === 2 ? span.status.message : null,
        attributes: attributesOf(span.attributes),
        resource: attributesOf(resource.attributes),
        links: (span.links ?? []).map(({ traceId, spanId }) => ({ traceId, spanId })),
        events: (span.events ?? []).map((event) => ({
          name: event.name,
          at: ms(event.timeUnixNano),
          attributes: attributesOf(event.attributes),
        })),
      })),
    ),
  );
}

export const spansOfLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .flatMap((line) => spansIn(JSON.parse(line)));

export const tokensOf = ({ attributes }) =>
  (attributes["gen_ai.usage.input_tokens"] ?? 0) + (attributes["gen_ai.usage.output_tokens"] ?? 0);

export const byId = (spans) => spans.toSorted((a, b) => (a.traceId + a.spanId < b.traceId + b.spanId ? -1 : 1));

/** The values of one length-delimited field of a protobuf message. */
function* protobufField(message, wanted) {
  let at = 0;
  const varint = () => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = message[at++];
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  };
  while (at < message.length) {
    const tag = varint();
    const number = tag % 8 === 0 || tag % 8 === 2 ? varint() : 0;
    const length = { 0: 0, 1: 8, 2: number, 5: 4 }[tag % 8];
    if (tag >> 3 === wanted) yield message.subarray(at, at + length);
    at += length;
  }
}

/** Only the ids. That the rest of a span arrives in protobuf is tested against Jaeger. */
export function protobufSpansIn(request) {
  const spans = [1, 2, 2].reduce(
    (messages, field) => messages.flatMap((one) => [...protobufField(one, field)]),
    [request],
  );
  const id = (span, field) => protobufField(span, field).next().value.toString("hex");
  return spans.map((span) => ({ traceId: id(span, 1), spanId: id(span, 2) }));
}

/**
 * A real HTTP receiver on loopback. `answer(response, n, request, spans)` may reply in its place, and returns true if it
 * did. With `tls`, it speaks HTTPS.
 */
export async function startReceiver(answer = () => false, { port = 0, tls } = {}) {
  const receiver = { spans: [], requests: [] };
  const server = (tls ? https : http).createServer({ ...tls }, async (request, response) => {
    const raw = await buffer(request).catch(() => null);
    if (!raw) return;
    const body = request.headers["content-encoding"] === "gzip" ? gunzipSync(raw) : raw;
    const type = request.headers["content-type"];
    const spans = type.endsWith("json") ? spansIn(JSON.parse(body)) : protobufSpansIn(body);
    receiver.requests.push({ url: request.url, headers: request.headers, bytes: body.length, spans: spans.length });
    if (answer(response, receiver.requests.length, request, spans)) return;
    receiver.spans.push(...spans);
    response.setHeader("content-type", type).end(type.endsWith("json") ? '{"partialSuccess":{}}' : "");
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const close = () => {
    server.closeAllConnections();
    return new Promise((resolve) => server.close(resolve));
  };
  return Object.assign(receiver, { port: server.address().port, address: `127.0.0.1:${server.address().port}`, close });
}

export async function freePort() {
  const server = http.createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
