// Exports to a real Jaeger v2 and reads the traces back.
import { execFileSync } from "node:child_process";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { exec, launch } from "../../support/cli.js";
import { add, EXAMPLE, example, fileWith, linesOf, ROOT, recording, rolloutsIn, textOf } from "../../support/files.js";
import { byId, freePort, spansIn, spansOfLines, tokensOf } from "../../support/otlp.js";
import { SEARCHES, searchable } from "../../trace/searches.js";

const HERE = path.join(ROOT, "test/real/jaeger");
const ports = {};
let jaeger;

/** Go keeps what it has compiled in a cache of its own, so in another checkout this only links. */
function build() {
  const binary = path.join(ROOT, ".cache/jaeger");
  execFileSync("go", ["build", "-o", binary, "github.com/jaegertracing/jaeger/cmd/jaeger"], {
    cwd: HERE,
    stdio: "inherit",
  });
  return binary;
}

const query = (route) => fetch(`http://127.0.0.1:${ports.QUERY_PORT}${route}`);

beforeAll(async () => {
  const binary = process.env.JAEGER_BIN ?? build();
  for (const name of ["OTLP_PORT", "QUERY_PORT", "QUERY_GRPC_PORT"]) ports[name] = await freePort();
  jaeger = launch(binary, ["--config", path.join(HERE, "jaeger.yaml")], { env: ports });
  await vi.waitFor(() => expect(jaeger.stderr).toContain("Everything is ready"), 60_000);
});

afterAll(async () => {
  jaeger?.child.kill();
  await jaeger?.exited;
});

async function sendIn(protocol, ...args) {
  const { status, stderr } = await exec([
    "export",
    ...args,
    "--protocol",
    protocol,
    "--endpoint",
    `127.0.0.1:${ports.OTLP_PORT}`,
  ]);
  expect(status, stderr).toBe(0);
  return spansOfLines((await exec(["export", ...args, "--out", "-"])).stdout);
}

/** Jaeger adds its warnings to a span's attributes, so spans that compare equal have none. */
async function stored(sent) {
  const traces = [...new Set(sent.map((span) => span.traceId))].map(
    async (id) => (await (await query(`/api/v3/traces/${id}`)).json()).result,
  );
  return byId((await Promise.all(traces)).flatMap(spansIn));
}

async function tracesOf(service) {
  const search = {
    "query.service_name": service,
    "query.start_time_min": "2020-01-01T00:00:00Z",
    "query.start_time_max": "2100-01-01T00:00:00Z",
    "query.num_traces": "100",
  };
  return spansIn((await (await query(`/api/v3/traces?${new URLSearchParams(search)}`)).json()).result);
}

const PROTOCOLS = ["http/json", "http/protobuf"];

// Each encoding has a service of its own, and so other ids: neither can pass on what the other sent.
describe.each(PROTOCOLS)("%s", (protocol) => {
  const send = (...args) => sendIn(protocol, ...args, "--service-name", protocol);

  test("every span, parent, link, event and token figure comes back, once, even after a second export", async () => {
    const args = [EXAMPLE, "--with", example("app-server.jsonl"), "--with", example("bundle")];
    const sent = await send(...args);
    await send(...args);
    const found = await stored(sent);
    expect(found).toEqual(byId(sent));
    expect(add(found.map(tokensOf))).toBe(217_348);
    const notices = found.flatMap((span) =>
      span.events.map((event) => [span.name, event.name, event.attributes["rollout.notice.faster_model"]]),
    );
    expect(notices).toEqual(Array(2).fill(["sample", "SafetyBuffering", "gpt-5.6-luna"]));
  });

  test.each([
    ["0.125.0-compact-local-manual", []],
    ["0.177.3-subagent-v2-forked", ["--content"]],
    ["0.125.0-two-writers", ["--trace-per", "session"]],
    ["0.177.3-realtime", ["--shift-to", "2027-01-01"]],
    ["0.177.3-kill-resume", []],
    ["0.29.0-basic", []],
  ])("%s %j comes back as it was sent", async (name, options) => {
    const sent = await send(recording(name), ...options);
    expect(await stored(sent)).toEqual(byId(sent));
  });
});

const send = (...args) => sendIn("http/json", ...args);

test("the two encodings of a span are one span to Jaeger", async () => {
  for (const protocol of PROTOCOLS) await sendIn(protocol, EXAMPLE, "--service-name", "both");
  expect(byId(await tracesOf("both"))).toEqual(byId(await send(EXAMPLE, "--service-name", "both")));
});

test("each search of the docs finds its turn, and no other", async () => {
  const { folder, capture, sessionId, answers } = searchable();
  await send(folder, "--with", capture, "--tag-project", "--name-turns", "--service-name", "searched");
  expect(SEARCHES.map(({ question }) => question)).toEqual(Object.keys(answers));
  for (const { question, tags: typed, minDuration } of SEARCHES) {
    const tags = JSON.stringify(
      Object.fromEntries(
        typed
          .replace("THREAD_ID", sessionId)
          .split(" ")
          .map((tag) => tag.split("=")),
      ),
    );
    const search = {
      service: "searched",
      tags,
      start: "1000000",
      end: `${Date.now()}000`,
      ...(minDuration && { minDuration }),
    };
    const { data } = await (await query(`/api/traces?${new URLSearchParams(search)}`)).json();
    const turns = data.map(({ spans }) => spans.find(({ operationName }) => operationName.startsWith("invoke_agent")));
    expect(
      turns.map(({ operationName }) => operationName),
      question,
    ).toEqual([answers[question]]);
  }
});

// Jaeger's page reads through another API than the tests above, and that one has a test of its own for clock skew.
test.each(["0.125.0-guardian", "0.177.3-guardian", "0.177.3-subagent-v2-forked", "0.98.0-subagent-v1"])(
  "Jaeger's page has no warning for %s",
  async (name) => {
    const sent = await send(recording(name), "--service-name", name);
    const search = new URLSearchParams({ service: name, start: "1000000", end: "4000000000000000" });
    const spans = (await (await query(`/api/traces?${search}`)).json()).data.flatMap((trace) => trace.spans);
    expect(sent.some(({ attributes }) => /guardian|subagent/.test(attributes["rollout.thread.relation"]))).toBe(true);
    expect([spans.length, spans.flatMap(({ warnings }) => warnings ?? [])]).toEqual([sent.length, []]);
  },
);

test("after a session has grown, only its new turns are added", async () => {
  const lines = linesOf(rolloutsIn(recording("0.144.6-model-switch"))[0]);
  const firstEnd = lines.findIndex((line) => line.includes('"task_complete"'));
  await send(fileWith(textOf(lines.slice(0, firstEnd + 1))), "--service-name", "growing");
  const whole = await send(fileWith(textOf(lines)), "--service-name", "growing");
  expect(byId(await tracesOf("growing"))).toEqual(byId(whole));
});

test("the search that the export links to finds the whole session", async () => {
  const { stdout } = await exec([
    "export",
    EXAMPLE,
    "--service-name",
    "linked",
    "--ui-url",
    `http://127.0.0.1:${ports.QUERY_PORT}`,
    "--endpoint",
    `127.0.0.1:${ports.OTLP_PORT}`,
  ]);
  const { search } = new URL(/All of it: (\S+)/.exec(stdout)[1]);
  expect((await (await query(`/api/traces${search}`)).json()).data.length).toBe(6);
});

test("the query ports are no receivers, and the message says so", async () => {
  for (const [port, hint] of [
    [ports.QUERY_PORT, "web interface"],
    [ports.QUERY_GRPC_PORT, "gRPC port"],
  ]) {
    expect(await exec(["export", EXAMPLE, "--endpoint", `127.0.0.1:${port}`])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(hint),
    });
  }
});
