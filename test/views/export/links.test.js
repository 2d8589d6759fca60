import { expect, test } from "vitest";
import { uiFor } from "../../../src/views/export/links.ts";
import { output } from "../../support/cli.js";
import { EXAMPLE } from "../../support/files.js";
import { receiving } from "../../trace/exports.js";

test.each([
  ["http://localhost:4318/v1/traces", {}, "http://localhost:16686"],
  ["http://127.0.0.1:4318/v1/traces", {}, "http://127.0.0.1:16686"],
  ["http://localhost:6006/v1/traces", {}, undefined],
  ["http://localhost:4318/otlp/v1/traces", {}, undefined],
  ["http://tempo:4318/v1/traces", {}, undefined],
  ["http://localhost:4318/v1/traces", { "x-scope-orgid": "team" }, undefined],
])("Jaeger's page for %s %j is %s", (url, headers, page) => {
  expect(uiFor(undefined, { url: new URL(url), headers })?.url).toBe(page);
});

test("a receiver that is not set up like Jaeger gets trace ids, or the links of --ui-url", async () => {
  const receiver = await receiving();
  const plain = await output("export", EXAMPLE, "--endpoint", receiver.address);
  const [{ traceId, attributes }] = receiver.spans;
  expect(plain).not.toContain("16686");
  expect(plain).toContain(`turn 1  ${traceId}\n`);
  expect(plain).toContain(`{ span.rollout.session.id = "${attributes["rollout.session.id"]}" }`);
  expect(
    await output("export", EXAMPLE, "--endpoint", receiver.address, "--ui-url", "http://ui/t?id={traceId}"),
  ).toContain(`http://ui/t?id=${traceId}`);
});
