import { describe, expect, test } from "vitest";
import { resolveDestination } from "../../../src/trace/delivery/destination.ts";
import { exec, inspect, output } from "../../support/cli.js";
import { EXAMPLE } from "../../support/files.js";
import { byId, spansOfLines } from "../../support/otlp.js";
import { receiving } from "../exports.js";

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

test("credentials are never printed, even if the receiver quotes them", async () => {
  const receiver = await receiving((response, _, request) =>
    response.writeHead(403).end(`${request.url} ${request.headers["x-token"]} ${request.headers.authorization}`),
  );
  for (const args of [
    ["--endpoint", `http://me:s3cret@${receiver.address}/v1/traces?key=s3cret`, "--header", "x-token: Bearer s3cret"],
    ["--endpoint", "ftp://me:s3cret@127.0.0.1"],
    ["--endpoint", receiver.address, "--header", "s3cret"],
  ]) {
    const { status, stdout, stderr } = await inspect("export", EXAMPLE, ...args);
    expect([status, /s3cret|bWU6czNjcmV0/.test(stdout + stderr)]).toEqual([1, false]);
  }
});
