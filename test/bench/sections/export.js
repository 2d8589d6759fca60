// `export` beside OpenTelemetry's exporter alone, with the same spans and the same receiver.
import { once as event } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { protobufSpansIn } from "../../support/otlp.js";
import { manyTurns } from "../homes.js";
import { memory, once, ratio, summary } from "../measure.js";

const BASELINE = fileURLToPath(new URL("../../trace/exporter-alone.js", import.meta.url));

/** A receiver that decodes every request, as a real one must, and keeps only the count. */
async function startCounter() {
  let spans = 0;
  let firstAt = null;
  let lastAt = null;
  const server = http.createServer(async (request, response) => {
    firstAt ??= performance.now();
    const body = gunzipSync(await buffer(request));
    const isJson = request.headers["content-type"].endsWith("json");
    spans += (isJson ? JSON.parse(body).resourceSpans[0].scopeSpans[0].spans : protobufSpansIn(body)).length;
    response.end();
    lastAt = performance.now();
  });
  await event(server.listen(0, "127.0.0.1"), "listening");
  /** Runs a program, and adds the spans that arrived and the seconds from the first request to the last answer. */
  async function counted(program) {
    [spans, firstAt] = [0, null];
    const result = await once(program);
    return { ...result, spans, sending: (lastAt - firstAt) / 1000 };
  }
  return { url: `http://127.0.0.1:${server.address().port}/v1/traces`, counted, close: () => server.close() };
}

const rate = (spans, result) => Math.round(spans / result.seconds);
const whileSending = (results) => summary(results.map((result) => ({ ...result, seconds: result.sending })));

const TITLES = [
  "Spans a second",
  "Spans",
  "The exporter alone",
  "While sending",
  "Ratio",
  "Whole run",
  "Ratio",
  "Memory",
];

/** `export` has to read and plan first, so its rate is given from its first request on, and for the whole run. */
async function besideExporter({ inspect, node, scratch, fewerRuns }, { url, counted }, name, home) {
  const file = path.join(scratch, "spans.jsonl");
  await once(inspect("export", home, "--out", file));
  const rows = [];
  for (const protocol of ["http/json", "http/protobuf"]) {
    const [ours, alone] = [[], []];
    for (let run = 0; run < fewerRuns; run++) {
      ours.push(await counted(inspect("export", home, "--endpoint", url, "--protocol", protocol)));
      alone.push(await counted(node(BASELINE, file, url, protocol)));
    }
    const [{ spans }] = ours;
    if ([...ours, ...alone].some((result) => result.spans !== spans)) throw new Error("spans were lost");
    const baseline = whileSending(alone);
    const compared = [whileSending(ours), summary(ours)].flatMap((result) => [
      rate(spans, result),
      ratio(baseline, result),
    ]);
    rows.push([`${name}, ${protocol}`, spans, rate(spans, baseline), ...compared, memory(summary(ours))]);
  }
  fs.rmSync(file);
  return rows;
}

export default async function exporting(bench) {
  const counter = await startCounter();
  const { home } = bench.built("spans", (folder) => manyTurns(folder, Math.ceil(8.6 * bench.megabytes)));
  const rows = [TITLES];
  for (const { name, large } of [...bench.homes, { name: "short turns", large: home }])
    rows.push(...(await besideExporter(bench, counter, name, large)));
  bench.show(rows);
  counter.close();
}
