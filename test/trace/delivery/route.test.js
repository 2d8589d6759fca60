import { execFileSync } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import path from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { routeTo } from "../../../src/trace/delivery/route.ts";
import { inspect } from "../../support/cli.js";
import { fileWith, folderWith, readText } from "../../support/files.js";
import { freePort } from "../../support/otlp.js";
import { longTurn, receiving } from "../exports.js";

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

const exportTo = (endpoint, env) => inspect("export", longTurn(2), "--endpoint", endpoint, { env });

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

test("a proxy that is down is named, without its password", async () => {
  const [receiver, port] = [await receiving(), await freePort()];
  const env = { HTTP_PROXY: `http://me:s3cret@127.0.0.1:${port}`, OTEL_EXPORTER_OTLP_TIMEOUT: "400" };
  const { stderr } = await exportTo(receiver.address, env);
  expect([stderr.includes(`through the proxy http://127.0.0.1:${port}`), stderr.includes("s3cret")]).toEqual([
    true,
    false,
  ]);
});

// These only ask which proxy would be used. Nothing connects.
const proxyFor = async (url, env) => (await routeTo(new URL(url), env)).proxy?.origin ?? null;

test.each([
  ["corp.test", "http://corp.test:4318", true],
  ["corp.test", "https://Tempo.eu.corp.test", true],
  [".corp.test", "http://corp.test", true],
  ["*.corp.test", "http://tempo.corp.test.", true],
  ["corp.test", "http://megacorp.test", false],
  ["other.test, corp.test:4318", "http://tempo.corp.test:4318", true],
  ["corp.test:4318", "http://corp.test", false],
  ["*", "http://corp.test", true],
  ["192.0.2.0/25", "http://192.0.2.127:4318", true],
  ["192.0.2.0/25", "http://192.0.2.128", false],
  ["2.7,192.0.2.0/33,corp.test,", "http://192.0.2.7", false],
  ["2001:db8::/32", "http://[2001:db8::7]:4318", true],
  ["2001:db8:0::7", "http://[2001:db8::7]", true],
  ["0.0.0.0/0", "http://[2001:db8::7]", false],
])("with NO_PROXY=%s, %s goes direct: %s", async (NO_PROXY, url, isDirect) => {
  expect((await proxyFor(url, { ALL_PROXY: "http://proxy.invalid:3128", NO_PROXY })) === null).toBe(isDirect);
});

test.each([
  [{ https_proxy: "proxy.invalid:3128" }, "http://proxy.invalid:3128"],
  [{ HTTPS_PROXY: "me:pass@proxy.invalid" }, "http://proxy.invalid:1080"],
  [{ https_proxy: "http://a.invalid", HTTPS_PROXY: "http://b.invalid", all_proxy: "c.invalid" }, "http://a.invalid"],
  [{ HTTP_PROXY: "http://proxy.invalid" }, null],
])("with %j, the proxy for an https receiver is %s", async (env, proxy) => {
  expect(await proxyFor("https://tempo.invalid", env)).toBe(proxy);
});

test("a proxy on another machine is not used for a receiver on this one, and SOCKS is refused", async () => {
  for (const ALL_PROXY of ["http://proxy.invalid:3128", "socks5://127.0.0.1:1"])
    expect(await proxyFor("http://localhost:1", { ALL_PROXY })).toBe(null);
  await expect(proxyFor("http://tempo.invalid", { ALL_PROXY: "socks5://127.0.0.1:1" })).rejects.toThrow(
    "NO_PROXY=tempo.invalid",
  );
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
