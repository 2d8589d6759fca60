// The proxy variables are read from the real environment, so these run in a process of their own.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import path from "node:path";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { routeTo } from "../../../src/trace/delivery/route.ts";
import { exec, inspect, withProcessors } from "../../support/cli.js";
import { fileWith, folderWith, readText } from "../../support/files.js";
import { freePort } from "../../support/otlp.js";
import { longTurn, manySessions, receiving, receivingUntilThread } from "../exports.js";

let certificate;
let tls;

beforeAll(() => {
  const folder = folderWith();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout key -out cert";
  execFileSync("openssl", [...request.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], {
    cwd: folder,
    stdio: "pipe",
  });
  certificate = path.join(folder, "cert");
  tls = { cert: readText(certificate), key: readText(path.join(folder, "key")) };
});

/** Passes everything on to the one receiver, and keeps what it was asked for. */
async function proxyTo({ port }) {
  const asked = [];
  const server = http.createServer((request, response) => {
    asked.push(request.url);
    const onward = { host: "127.0.0.1", port, method: "POST", headers: request.headers };
    request.pipe(http.request(onward, (reply) => reply.pipe(response.writeHead(reply.statusCode))));
  });
  server.on("connect", (request, client) => {
    asked.push(request.url);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    const onward = net.connect(port, "127.0.0.1").on("error", () => {});
    client
      .on("error", () => {})
      .pipe(onward)
      .pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { asked, url: `http://127.0.0.1:${server.address().port}` };
}

const exportTo = (endpoint, env) => exec(["export", longTurn(2), "--endpoint", endpoint], env);

test("HTTP_PROXY carries the spans, unless NO_PROXY names the receiver", async () => {
  const receiver = await receiving();
  const proxy = await proxyTo(receiver);
  await exportTo(receiver.address, { HTTP_PROXY: proxy.url });
  await exportTo(receiver.address, { HTTP_PROXY: proxy.url, NO_PROXY: "127.0.0.1" });
  expect([proxy.asked, receiver.spans.length]).toEqual([[`http://${receiver.address}/v1/traces`], 10]);
});

test("HTTPS_PROXY gets a tunnel, inside which the given certificate is trusted", async () => {
  const receiver = await receiving(undefined, { tls });
  const proxy = await proxyTo(receiver);
  const env = { HTTPS_PROXY: proxy.url, OTEL_EXPORTER_OTLP_CERTIFICATE: certificate };
  const { status } = await exportTo(`https://${receiver.address}`, env);
  expect([status, proxy.asked, receiver.spans.length]).toEqual([0, [receiver.address], 5]);
});

test("the export's second thread takes the same tunnel, and trusts the same certificate", async () => {
  const receiver = await receivingUntilThread(undefined, { tls });
  const proxy = await proxyTo(receiver);
  const env = { HTTPS_PROXY: proxy.url, OTEL_EXPORTER_OTLP_CERTIFICATE: certificate, ...withProcessors(2) };
  const { status } = await exec(["export", manySessions(), "--endpoint", `https://${receiver.address}`], env);
  expect([status, receiver.sawThread(), receiver.spans.length]).toEqual([0, true, 16_040]);
  expect(proxy.asked.length).toBeGreaterThan(4);
});

test("a proxy that is down is named, without its password", async () => {
  const [receiver, port] = [await receiving(), await freePort()];
  const env = { HTTP_PROXY: `http://me:s3cret@127.0.0.1:${port}`, OTEL_EXPORTER_OTLP_TIMEOUT: "400" };
  const { stderr } = await exportTo(receiver.address, env);
  expect([stderr.includes(`through the proxy http://127.0.0.1:${port}`), stderr.includes("s3cret")]).toEqual([
    true,
    false,
  ]);
});

test("a proxy on another machine is not used for a receiver on this one, and SOCKS is refused", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const proxyFor = async (url) => (await routeTo(new URL(url), {})).proxy?.host ?? null;
  vi.stubEnv("ALL_PROXY", "http://proxy.invalid:3128");
  expect([await proxyFor("http://localhost:1"), await proxyFor("http://tempo.invalid")]).toEqual([
    null,
    "proxy.invalid:3128",
  ]);
  vi.stubEnv("ALL_PROXY", "socks5://127.0.0.1:1");
  expect(await proxyFor("http://localhost:1")).toBe(null);
  await expect(proxyFor("http://tempo.invalid")).rejects.toThrow("NO_PROXY=tempo.invalid");
});

test("a certificate that is not trusted, or cannot be read, is named", async () => {
  const receiver = await receiving(undefined, { tls });
  const withTrust = (file) =>
    inspect("export", longTurn(2), "--endpoint", `https://${receiver.address}`, {
      env: { OTEL_EXPORTER_OTLP_CERTIFICATE: file },
    });
  const [absent, garbled] = [path.join(folderWith(), "absent.pem"), fileWith("hello", "ca.pem")];
  expect((await withTrust("")).stderr).toMatch(/not trusted.*OTEL_EXPORTER_OTLP_CERTIFICATE/);
  expect((await withTrust(absent)).stderr).toContain(
    `cannot read ${absent}, which OTEL_EXPORTER_OTLP_CERTIFICATE names`,
  );
  expect((await withTrust(garbled)).stderr).toContain(
    `${garbled}, which OTEL_EXPORTER_OTLP_CERTIFICATE names, is not in PEM`,
  );
  expect([(await withTrust(certificate)).status, receiver.spans.length]).toEqual([0, 5]);
});
