// `export` beside OpenTelemetry's exporter alone, with the same spans and the same receiver, and on whole homes.
import { once as event } from "node:events";
import http from "node:http";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { manyTurns } from "../homes.js";
import { memory, once, readingAlone, seconds, summary } from "../measure.js";

const BASELINE = fileURLToPath(new URL("../../trace/exporter-alone.js", import.meta.url));

/** Every span has this attribute, and no event does. Parsing would make the receiver the limit, and hide the senders. */
const ONCE_IN_A_SPAN = "rollout.source.line";

async function startCounter() {
  const counter = { spans: 0 };
  const server = http.createServer(async (request, response) => {
    const body = gunzipSync(await buffer(request));
    for (let at = body.indexOf(ONCE_IN_A_SPAN); at !== -1; at = body.indexOf(ONCE_IN_A_SPAN, at + 1)) counter.spans++;
    response.end();
  });
  await event(server.listen(0, "127.0.0.1"), "listening");
  /** Runs a program, and adds the number of spans that arrived meanwhile. */
  async function counted(program) {
    counter.spans = 0;
    return { ...(await once({ ...program, keep: true })), spans: counter.spans };
  }
  return { url: `http://127.0.0.1:${server.address().port}/v1/traces`, counted, close: () => server.close() };
}

const rate = (spans, result) => Math.round(spans / result.seconds);

async function besideExporter({ built, inspect, node, megabytes, scratch, runs, show }, { url, counted }) {
  const { home } = built("spans", (folder) => manyTurns(folder, Math.ceil(17.2 * megabytes)));
  const file = path.join(scratch, "spans.jsonl");
  await once(inspect("export", home, "--out", file));
  const rows = [["Spans a second", "Spans", "`export`", "The exporter alone", "Ratio", "Memory of `export`"]];
  for (const protocol of ["http/json", "http/protobuf"]) {
    const [ours, alone] = [[], []];
    for (let run = 0; run < runs; run++) {
      ours.push(await counted(inspect("export", home, "--endpoint", url, "--protocol", protocol)));
      const result = await counted(node(BASELINE, file, url, protocol));
      alone.push({ ...result, seconds: Number(result.stdout) });
    }
    const [{ spans }] = ours;
    if ([...ours, ...alone].some((result) => result.spans !== spans)) throw new Error("spans were lost");
    const [a, b] = [ours, alone].map(summary);
    rows.push([protocol, spans, rate(spans, a), rate(spans, b), (b.seconds / a.seconds).toFixed(2), memory(a)]);
  }
  show(rows);
}

async function wholeHomes(bench, { url, counted }) {
  const rows = [["A whole home", "Spans", "Time", "Spans a second", "Memory"]];
  for (const { name, large } of bench.homes) {
    await once(readingAlone(bench, large));
    const results = [];
    for (let run = 0; run < bench.fewerRuns; run++) results.push(await counted(bench.inspect("export", large, "--endpoint", url)));
    const [{ spans }, result] = [results[0], summary(results)];
    rows.push([name, spans, seconds(result), rate(spans, result), memory(result)]);
  }
  bench.show(rows);
}

export default async function exporting(bench) {
  const counter = await startCounter();
  await besideExporter(bench, counter);
  await wholeHomes(bench, counter);
  counter.close();
}
