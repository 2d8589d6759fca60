import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import { BlockList, isIP } from "node:net";
import { checkServerIdentity, createSecureContext, type PeerCertificate } from "node:tls";
import { errorMessage, fileError, InspectError } from "../../support/errors.ts";
import { isLocal } from "./destination.ts";
import { otlpVariable, type Variables } from "./environment.ts";

/** How connections to the receiver are made. */
export interface Route {
  proxy: URL | null;
  /** The signal closes the agent's connections, also one that a proxy has not yet answered. */
  createAgent(signal: AbortSignal): http.Agent;
}

/** Each is in PEM format. */
type Certificates = Partial<Record<"ca" | "cert" | "key", string>>;

const CERTIFICATE_VARIABLES = { ca: "CERTIFICATE", cert: "CLIENT_CERTIFICATE", key: "CLIENT_KEY" };

function readPem({ name, value: file }: { name: string; value: string }): string {
  let pem: string;
  try {
    pem = fs.readFileSync(file, "utf8");
  } catch (error) {
    throw fileError("read", `${file}, which ${name} names`, error);
  }
  if (!pem.includes("-----BEGIN ")) throw new InspectError(`${file}, which ${name} names, is not in PEM format`);
  return pem;
}

function certificatesIn(env: Variables): Certificates {
  const given = Object.entries(CERTIFICATE_VARIABLES).flatMap(([option, suffix]) => {
    const variable = otlpVariable(env, suffix);
    return variable ? [{ option, file: variable.value, pem: readPem(variable) }] : [];
  });
  const certificates = Object.fromEntries(given.map(({ option, pem }) => [option, pem]));
  try {
    createSecureContext(certificates);
  } catch (error) {
    throw new InspectError(`cannot use ${given.map(({ file }) => file).join(", ")}: ${errorMessage(error)}`);
  }
  return certificates;
}

const proxyVariable = (env: Variables, name: string): string => (env[name] || env[name.toUpperCase()] || "").trim();

const bareHost = (host: string): string => host.replace(/^\[|\]$|\.$/g, "");

function isInRange(address: string, range: string): boolean {
  const [network = "", bits] = range.split("/").map(bareHost);
  const version = isIP(address);
  const mostBits = version === 4 ? 32 : 128;
  const prefix = bits === undefined ? mostBits : Number.parseInt(bits, 10);
  if (isIP(network) !== version || !(prefix >= 0 && prefix <= mostBits)) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const ranges = new BlockList();
  ranges.addSubnet(network, prefix, family);
  return ranges.check(address, family);
}

/** As for curl, a name covers its subdomains, and an address may be a range. An entry may also end in a port. */
function isExempt(url: URL, noProxy: string): boolean {
  const host = bareHost(url.hostname);
  const ownPort = url.port || (url.protocol === "https:" ? "443" : "80");
  return noProxy
    .toLowerCase()
    .split(/[,\s]+/)
    .some((entry) => {
      const [, name = entry, port = ownPort] = /^([^:]+|\[.+\]):(\d+)$/.exec(entry) ?? [];
      if (name === "" || port !== ownPort) return false;
      if (name === "*") return true;
      return isIP(host) ? isInRange(host, name) : `.${host}`.endsWith(`.${bareHost(name).replace(/^\*?\./, "")}`);
    });
}

/** A proxy on another machine cannot reach a receiver on this one, so it is left out even without `NO_PROXY`. */
function proxyFor(url: URL, env: Variables): URL | null {
  const given = proxyVariable(env, `${url.protocol.slice(0, -1)}_proxy`) || proxyVariable(env, "all_proxy");
  if (given === "" || isExempt(url, proxyVariable(env, "no_proxy"))) return null;
  // To curl, a proxy without a scheme speaks plain HTTP, by default on port 1080.
  const text = given.includes("://")
    ? given
    : `http://${/:\d+\/?$/.test(given) ? given : given.replace(/\/?$/, ":1080")}`;
  const proxy = URL.canParse(text) ? new URL(text) : null;
  const isUsable = proxy?.protocol === "http:" || proxy?.protocol === "https:";
  if (isLocal(url) && !(isUsable && isLocal(proxy))) return null;
  if (isUsable) return proxy;
  throw new InspectError(
    `the proxy that the environment gives for ${url.origin} is no http:// or https:// URL. NO_PROXY=${url.hostname} goes around it`,
  );
}

export async function routeTo(url: URL, env: Variables): Promise<Route> {
  const proxy = proxyFor(url, env);
  return { proxy, createAgent: await agentMaker(url, proxy, url.protocol === "http:" ? {} : certificatesIn(env)) };
}

async function agentMaker(url: URL, proxy: URL | null, certificates: Certificates): Promise<Route["createAgent"]> {
  const keepAlive = true;
  if (url.protocol === "http:") {
    if (!proxy) return () => new http.Agent({ keepAlive });
    const { HttpProxyAgent } = await import("http-proxy-agent");
    return (signal) => new HttpProxyAgent(proxy, { signal });
  }
  if (!proxy) return () => new https.Agent({ keepAlive, ...certificates });
  const { HttpsProxyAgent } = await import("https-proxy-agent");
  // Left to itself, the agent compares the certificate of a receiver that has only an IP address with "localhost".
  const inTunnel = {
    ...certificates,
    checkServerIdentity: (_: string, peer: PeerCertificate) => checkServerIdentity(bareHost(url.hostname), peer),
  };
  type Connect = InstanceType<typeof HttpsProxyAgent>["connect"];
  /** The agent's own options are for the connection to the proxy. The certificates are for the one inside the tunnel. */
  class TunnelAgent extends HttpsProxyAgent<string> {
    override connect(...[request, options]: Parameters<Connect>): ReturnType<Connect> {
      return super.connect(request, { ...options, ...inTunnel });
    }
  }
  return (signal) => new TunnelAgent(proxy, { keepAlive, signal });
}
