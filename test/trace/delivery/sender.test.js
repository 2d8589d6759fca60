import { once } from "node:events";
import http2 from "node:http2";
import { describe, expect, onTestFinished, test } from "vitest";
import { eventually, inspect, output, start, unwrapped } from "../../support/cli.js";
import { add, EXAMPLE, folderWith } from "../../support/files.js";
import { byId, freePort, tokensOf } from "../../support/otlp.js";
import { Rollout } from "../../support/rollout.js";
import { contextOf, exported, longTurn, receiving, replying, withLongTurn } from "../exports.js";

test("every span arrives, gzipped, and the closing lines link to the traces", async () => {
  const receiver = await receiving();
  const text = await output("export", EXAMPLE, "--endpoint", receiver.address, "--ui-url", "http://localhost:16686/");
  expect(byId(receiver.spans)).toEqual(byId(await exported(EXAMPLE)));
  expect(add(receiver.spans.map(tokensOf))).toBe(217_348);
  expect(receiver.requests).toMatchObject([{ url: "/v1/traces", headers: { "content-encoding": "gzip" } }]);
  expect(text).toContain(`${receiver.spans.length} spans in 6 traces acknowledged by http://${receiver.address}\n`);
  expect(text).toContain(`http://localhost:16686/trace/${receiver.spans[0].traceId}`);
  expect(text).toContain("http://localhost:16686/search?service=codex-rollout&tags=");
});

test("a long export goes in bounded batches, and all of it arrives through passing failures", async () => {
  const statuses = { 2: 503, 5: 429, 6: 502, 9: 504 };
  const receiver = await receiving(
    (response, n) => statuses[n] && response.writeHead(statuses[n], { "retry-after": "0" }).end(),
  );
  const { status, stderr } = await inspect(
    "export",
    longTurn(3000, "x".repeat(2000)),
    "--content",
    "--endpoint",
    receiver.address,
  );
  expect([status, new Set(receiver.spans.map((span) => span.spanId)).size, receiver.spans.length]).toEqual([
    0, 6001, 6001,
  ]);
  expect(receiver.requests.every(({ spans, bytes }) => spans <= 512 && bytes < 1_300_000)).toBe(true);
  expect(Math.max(...receiver.requests.map(({ spans }) => spans)), "long outputs fill a batch sooner").toBeLessThan(
    512,
  );
  expect(unwrapped(stderr)).toMatch(
    /separate copy.*--content.*Tempo's limit of 5 MB.*leave out --content.*try --shift-to now/,
  );
});

describe("exit 1, with the count and the cause", () => {
  const failure = async (address, timeout) => {
    const { status, stdout, stderr } = await inspect(
      "export",
      longTurn(2),
      "--endpoint",
      address,
      "--timeout",
      timeout,
    );
    expect([status, stdout]).toEqual([1, ""]);
    return stderr;
  };

  test.each([
    [
      "a partial success",
      replying(200, '{"partialSuccess":{"rejectedSpans":"2","errorMessage":"too old"}}'),
      /2 of 5 spans not delivered \(3 acknowledged\).*rejected 2 spans: too old/,
    ],
    [
      "a web page",
      replying(200, "<!doctype html><title>Jaeger UI</title>"),
      /5 of 5 spans not delivered.*web page.*usually on 4318/,
    ],
    ["a refusal", replying(401, "no token"), /5 of 5 .*HTTP 401: no token/],
    ["a login page", replying(401, "<html>Sign in</html>"), /HTTP 401\. It wants other credentials; --header/],
    ["another encoding", replying(415, ""), /HTTP 415\. Try --protocol http\/protobuf/],
    ["a redirect", replying(307, "", { location: "/elsewhere" }), /HTTP 307\. Redirects are not followed/],
    ["a limit below one span", replying(413, ""), /5 of 5 .*HTTP 413\. Even a single span/],
    ["a pause beyond the timeout", replying(429, "", { "retry-after": "60" }), /HTTP 429 and asks to wait 60 s/],
    [
      "a reply that drips in for ever",
      (response) => {
        const drip = setInterval(() => response.write(" "), 50);
        return response.on("close", () => clearInterval(drip));
      },
      /5 of 5 .*timed out after 0.5 s/,
    ],
    ["a steady 503", replying(503, ""), "kept answering HTTP 503"],
    ["silence", () => true, /5 of 5 .*timed out after 0.5 s/],
  ])("%s", async (_, answer, message) => {
    // A busy machine must not turn an answer into a timeout.
    const timeout = /timed out/.test(message) ? "0.5" : /kept answering/.test(message) ? "1.5" : "30";
    expect(await failure((await receiving(answer)).address, timeout)).toMatch(message);
  });

  test("a closed port", async () => {
    expect(await failure(`127.0.0.1:${await freePort()}`, "1")).toMatch(/5 of 5 .*refuses the connection/);
  });

  test("gRPC's port", async () => {
    const server = http2.createServer().on("sessionError", () => {});
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    expect(await failure(`127.0.0.1:${server.address().port}`, "30")).toContain("gRPC port");
  });

  test("a failure part-way counts what was never sent", async () => {
    const receiver = await receiving((response, n) => n > 1 && response.writeHead(400).end());
    expect((await inspect("export", longTurn(3000), "--endpoint", receiver.address)).stderr).toContain(
      "5,489 of 6,001 spans not delivered (512 acknowledged)",
    );
  });

  test("a warning without rejected spans is a success", async () => {
    const receiver = await receiving(replying(200, '{"partialSuccess":{"errorMessage":"slow down"}}'));
    expect((await inspect("export", EXAMPLE, "--endpoint", receiver.address)).status).toBe(0);
  });
});

test.each([
  [202, "OK"],
  [200, "OK"],
  [204, ""],
])("status %i with the body %j is a success", async (status, body) => {
  const receiver = await receiving(replying(status, body));
  expect(await output("export", longTurn(2), "--endpoint", receiver.address)).toContain(
    "5 spans in 1 trace acknowledged",
  );
});

test("retries back off even if the receiver asks for no pause", async () => {
  const times = [];
  const receiver = await receiving(
    (response, n) => times.push(performance.now()) && n <= 3 && response.writeHead(503, { "retry-after": "0" }).end(),
  );
  await output("export", longTurn(2), "--endpoint", receiver.address, "--timeout", "100");
  expect([receiver.requests.length, receiver.spans.length]).toEqual([4, 5]);
  for (const [n, leastMs] of [190, 390, 790].entries()) expect(times[n + 1] - times[n]).toBeGreaterThan(leastMs);
});

test("a status that OTLP does not call retryable is tried once", async () => {
  const receiver = await receiving(replying(500, ""));
  expect([
    (await inspect("export", longTurn(2), "--endpoint", receiver.address)).status,
    receiver.requests.length,
  ]).toEqual([1, 1]);
});

test("a batch that is too large is split, and later ones are not sent at that size", async () => {
  const receiver = await receiving(
    (response, _n, _request, spans) => spans.length > 100 && response.writeHead(413).end(),
  );
  const file = longTurn(1000);
  await output("export", file, "--endpoint", receiver.address);
  expect(byId(receiver.spans)).toEqual(byId(await exported(file)));
  expect(receiver.requests.map(({ spans }) => spans).filter((spans) => spans > 100)).toEqual([512, 256, 128]);
});

test("Ctrl-C says how much went out, without waiting for a silent receiver", async () => {
  const receiver = await receiving((_, n) => n > 1);
  const running = start("export", longTurn(1000), "--endpoint", receiver.address, "--timeout", "3600");
  await eventually(() => receiver.requests.length).toBeGreaterThan(1);
  expect(await running.stop()).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("interrupted after 512 spans were acknowledged"),
  });
});

test("after a failure, the later sessions of a folder are not counted, and the message says so", async () => {
  const rollouts = Array.from({ length: 4 }, (_, n) => withLongTurn(new Rollout({}, n * 10_000), 600));
  const folder = folderWith(Object.fromEntries(rollouts.map((one) => [one.name, one])));
  const receiver = await receiving(replying(400, ""));
  expect((await inspect("export", folder, "--endpoint", receiver.address)).stderr).toMatch(
    /(2,\d+) of \1 spans not delivered \(0 acknowledged\), nor any later session/,
  );
});

describe("protobuf", () => {
  const args = (receiver) => ["export", longTurn(2), "--endpoint", receiver.address];

  test.each([
    [["--protocol", "http/protobuf"], {}],
    [[], { OTEL_EXPORTER_OTLP_PROTOCOL: "http/protobuf" }],
    [[], { OTEL_EXPORTER_OTLP_PROTOCOL: "grpc", OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: "http/protobuf" }],
  ])("is chosen by %j %j", async (flags, env) => {
    const receiver = await receiving();
    await output(...args(receiver), ...flags, { env });
    expect(receiver.requests[0].headers["content-type"]).toBe("application/x-protobuf");
    expect(receiver.spans).toEqual((await exported(longTurn(2))).map(contextOf));
  });

  test.each([
    ["protobuf", Buffer.from("\n\x07\x08\x02\x12\x03old"), "application/x-protobuf"],
    ["JSON", '{"partialSuccess":{"rejectedSpans":2,"errorMessage":"old"}}', "application/json"],
  ])("a partial success in %s is seen", async (_, body, type) => {
    const receiver = await receiving(replying(200, body, { "content-type": type }));
    expect((await inspect(...args(receiver), "--protocol", "http/protobuf")).stderr).toContain("rejected 2 spans: old");
  });

  test("gRPC is refused before anything is sent", async () => {
    const receiver = await receiving();
    const results = [
      await inspect(...args(receiver), "--protocol", "grpc"),
      await inspect(...args(receiver), { env: { OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" } }),
    ];
    expect(results.map(({ status, stderr }) => [status, stderr.includes("gRPC is not supported")])).toEqual([
      [2, true],
      [1, true],
    ]);
    expect(receiver.requests).toEqual([]);
  });
});

test("after a partial success the rest is still sent", async () => {
  const receiver = await receiving((response, n) => n === 1 && response.end('{"partialSuccess":{"rejectedSpans":3}}'));
  expect((await inspect("export", longTurn(1000), "--endpoint", receiver.address)).stderr).toContain(
    "3 of 2,001 spans not delivered",
  );
});

test("a receiver that refuses the first batch is sent no other", async () => {
  const receiver = await receiving(replying(401, ""));
  await inspect("export", longTurn(1000), "--endpoint", receiver.address);
  expect(receiver.requests.length).toBe(1);
});

test("Retry-After may be a date", async () => {
  const receiver = await receiving(
    replying(503, "", { "retry-after": new Date(Date.now() + 3_600_000).toUTCString() }),
  );
  expect((await inspect("export", longTurn(2), "--endpoint", receiver.address)).stderr).toMatch(
    /asks to wait 3[56]\d\d s/,
  );
});
