import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import { checkServerIdentity, createSecureContext, type PeerCertificate } from "node:tls";
import { getProxyForUrl } from "proxy-from-env";
import { errorMessage, fileError, InspectError } from "../../support/errors.ts";
import { type Environment, otlpVariable } from "../environment.ts";
import { isLocal } from "./destination.ts";

/** How connections to the receiver are made. */
export interface Route {
  proxy: URL | null;
  certificates: Certificates;
  /** The signal closes the agent's connections, also one that a proxy has not yet answered. */
  createAgent(signal: AbortSignal): http.Agent;
}

/** Each is in PEM format. */
export type Certificates = Partial<Record<"ca" | "cert" | "key", string>>;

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

function certificatesIn(env: Environment): Certificates {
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

/** A proxy on another machine cannot reach a receiver on this one, so it is left out even without `NO_PROXY`. */
function proxyFor(url: URL): URL | null {
  const text = getProxyForUrl(url.href);
  if (text === "") return null;
  const proxy = URL.canParse(text) ? new URL(text) : null;
  const isUsable = proxy?.protocol === "http:" || proxy?.protocol === "https:";
  if (isLocal(url) && !(isUsable && isLocal(proxy))) return null;
  if (isUsable) return proxy;
  throw new InspectError(
    `the proxy that the environment gives for ${url.origin} is no http:// or https:// URL. NO_PROXY=${url.hostname} goes around it`,
  );
}

export const routeTo = async (url: URL, env: Environment): Promise<Route> =>
  routeThrough(url, proxyFor(url), url.protocol === "http:" ? {} : certificatesIn(env));

export async function routeThrough(url: URL, proxy: URL | null, certificates: Certificates): Promise<Route> {
  return { proxy, certificates, createAgent: await agentMaker(url, proxy, certificates) };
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
    checkServerIdentity: (_: string, peer: PeerCertificate) =>
      checkServerIdentity(url.hostname.replace(/[[\]]/g, ""), peer),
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
