import { describe, expect, test } from "vitest";
import { receiverIdentity, resolveDestination } from "../../../src/trace/delivery/destination.ts";
import { exec, inspect, output } from "../../support/cli.js";
import { EXAMPLE, folderWith } from "../../support/files.js";
import { byId, spansOfLines } from "../../support/otlp.js";
import { receiving, textsIn } from "../exports.js";

test.each([
  [{}, {}, "http://localhost:4318/v1/traces"],
  [{ endpoint: "tempo:4318" }, {}, "http://tempo:4318/v1/traces"],
  [{ endpoint: "https://host/otlp/" }, {}, "https://host/otlp/v1/traces"],
  [{ endpoint: "https://host/api/traces" }, {}, "https://host/api/traces"],
  [{}, { OTEL_EXPORTER_OTLP_ENDPOINT: "http://host:1" }, "http://host:1/v1/traces"],
  [
    {},
    { OTEL_EXPORTER_OTLP_ENDPOINT: "http://other", OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: "http://host:1" },
    "http://host:1/",
  ],
  [{}, { OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: "http://host/in" }, "http://host/in"],
])("%j %j is %s", (flags, env, url) => {
  expect(resolveDestination(flags, env).url.href).toBe(url);
});

test.each([
  [{}, {}, 10_000],
  [{}, { OTEL_EXPORTER_OTLP_TIMEOUT: "2500" }, 2500],
  [{ timeout: 3 }, { OTEL_EXPORTER_OTLP_TIMEOUT: "2500" }, 3000],
])("the timeout of %j %j is %i ms", (flags, env, timeoutMs) => {
  expect(resolveDestination(flags, env).timeoutMs).toBe(timeoutMs);
});

// The SDK reads the real environment, so these run in a process of their own.
describe("the standard variables", () => {
  test("set the destination and the resource, and cannot drop a span", async () => {
    const receiver = await receiving();
    const { status } = await exec(["export", EXAMPLE, "--header", "X-Scope-OrgID=team"], {
      OTEL_EXPORTER_OTLP_ENDPOINT: `${receiver.address}/otlp`,
      OTEL_EXPORTER_OTLP_HEADERS: "Authorization=Basic%20abc==,x-scope-orgid=other",
      OTEL_EXPORTER_OTLP_COMPRESSION: "none",
      OTEL_SERVICE_NAME: "agents",
      OTEL_RESOURCE_ATTRIBUTES: "team=shop,service.name=loses",
      OTEL_TRACES_SAMPLER: "always_off",
      OTEL_SDK_DISABLED: "true",
      OTEL_ATTRIBUTE_COUNT_LIMIT: "1",
      OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT: "1",
      OTEL_SPAN_LINK_COUNT_LIMIT: "0",
    });
    const [{ url, headers }] = receiver.requests;
    expect([status, url, headers.authorization, headers["x-scope-orgid"], headers["content-encoding"]]).toEqual([
      0,
      "/otlp/v1/traces",
      "Basic abc==",
      "team",
      undefined,
    ]);
    const env = { OTEL_RESOURCE_ATTRIBUTES: "team=shop" };
    expect(byId(receiver.spans)).toEqual(
      byId(spansOfLines(await output("export", EXAMPLE, "--out", "-", "--service-name", "agents", { env }))),
    );
  });

  test("their headers do not follow --endpoint to another host", async () => {
    const [meant, other] = [await receiving(), await receiving()];
    const env = {
      OTEL_EXPORTER_OTLP_ENDPOINT: meant.address,
      OTEL_EXPORTER_OTLP_TRACES_HEADERS: "authorization=s3cret",
    };
    const { stderr } = await exec(["export", EXAMPLE, "--endpoint", other.address], env);
    await exec(["export", EXAMPLE, "--endpoint", meant.address], env);
    expect([other, meant].map(({ requests }) => requests[0].headers.authorization)).toEqual([undefined, "s3cret"]);
    expect(stderr).toContain("for another host");
  });
});

test.each([
  (address) => ["--endpoint", `http://me:p%40s3cret@${address}`],
  (address) => ["--endpoint", `http://${address}/?key=s3cret%2B`],
  (address) => ["--endpoint", `http://${address}/s3cret/v1/traces`],
  (address) => ["--endpoint", address, "--header", "x-token: Bearer s3cret"],
  (address) => ["--endpoint", address, "--header", "s3cret"],
  () => ["--endpoint", "ftp://me:s3cret@127.0.0.1"],
])("a credential is neither printed nor stored, however the receiver spells it: %s", async (argsFor) => {
  const receiver = await receiving((response, n) => n === 1 && response.writeHead(403).end("s 3 c r e t"));
  const env = { INSPECT_STATE_DIR: folderWith() };
  const run = () =>
    inspect("export", EXAMPLE, ...argsFor(receiver.address), "--ui-url", "http://me:s3cret@ui", { env });
  const runs = [await run(), await run()];
  expect(runs[0].status).toBe(1);
  expect(JSON.stringify([runs, textsIn(env.INSPECT_STATE_DIR)])).not.toMatch(/s ?3 ?c ?r ?e ?t/);
});

test.each([
  ["http://localhost:4318", [], "127.0.0.1:4318/v1/traces", [], true],
  ["http://a:old@host", ["Authorization=old", "x-api-key=old"], "http://b:new@host", ["Authorization=new"], true],
  ["http://host/?token=old", ["x-project-key=old"], "http://host/?token=new", ["x-project-key=new"], true],
  [`http://host/${"a1".repeat(16)}`, [], `http://host/${"b2".repeat(16)}`, [], true],
  ["http://host/blue", [], "http://host/green", [], false],
  ["http://host/?tenant=blue", [], "http://host/?tenant=green", [], false],
  ["host:1", [], "host:2", [], false],
  ...["X-Scope-OrgID", "x-mlflow-experiment-id", "x-project-name"].map((name) => [
    "host",
    [`${name}=1`],
    "host",
    [`${name}=2`],
    false,
  ]),
])("%s %j and %s %j are one receiver: %s", (first, firstHeaders, second, secondHeaders, isSame) => {
  const identity = (endpoint, header) => receiverIdentity(resolveDestination({ endpoint, header }, {}));
  expect(identity(first, firstHeaders) === identity(second, secondHeaders)).toBe(isSame);
});
