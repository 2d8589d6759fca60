import { validateHeaderName, validateHeaderValue } from "node:http";
import { InspectError } from "../../support/errors.ts";
import { otlpVariable, type Protocol, pairsIn, protocolAdvice, protocolNamed, type Variables } from "./environment.ts";

export interface Destination {
  url: URL;
  protocol: Protocol;
  headers: Record<string, string>;
  gzip: boolean;
  timeoutMs: number;
  /** Set if the environment has headers for another host, which were not sent. */
  withheldHeaders: boolean;
}

export interface DestinationFlags {
  endpoint?: string;
  protocol?: Protocol;
  header?: readonly string[];
  timeout?: number;
}

const DEFAULT_ENDPOINT = "http://localhost:4318";
const DEFAULT_TIMEOUT_MS = 10_000;
const TRACES_PATH = "/v1/traces";

/** A token can stand anywhere else in a URL, so only its scheme, host and port are ever shown or stored. */
export const shownAddress = ({ url }: Destination): string => url.origin;

export const isLocal = ({ hostname }: URL): boolean => /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);

function parseEndpoint(text: string, origin: string, isFullUrl: boolean): URL {
  const withScheme = text.includes("://") ? text : `http://${text}`;
  const url = URL.canParse(withScheme) ? new URL(withScheme) : null;
  if (url?.protocol !== "http:" && url?.protocol !== "https:")
    throw new InspectError(`${origin} is neither an HTTP URL nor host:port`);
  const path = url.pathname.replace(/\/+$/, "");
  if (!isFullUrl && !path.endsWith("/traces")) url.pathname = path + TRACES_PATH;
  return url;
}

/** The variable for traces is the whole URL. The general one is a base, which gets the path for traces. */
function environmentEndpoint(env: Variables): URL {
  const { name = "", value = DEFAULT_ENDPOINT } = otlpVariable(env, "ENDPOINT") ?? {};
  return parseEndpoint(value, name, name.includes("TRACES"));
}

function environmentProtocol(env: Variables): Protocol {
  const { name, value = "http/json" } = otlpVariable(env, "PROTOCOL") ?? {};
  const protocol = protocolNamed(value);
  if (protocol) return protocol;
  throw new InspectError(`${name} is ${value}. ${protocolAdvice(value)} --protocol overrides the variable`);
}

function checkedHeader([name, value]: [string, string]): [string, string] {
  try {
    validateHeaderName(name);
    validateHeaderValue(name, value);
  } catch {
    throw new InspectError("a header is not of the form NAME=VALUE, or holds a character that HTTP forbids");
  }
  return [name.toLowerCase(), value];
}

function flagHeader(text: string): [string, string] {
  const [, name = "", value = ""] = /^([^:=]+)[:=](.*)$/s.exec(text) ?? [];
  return [name.trim(), value.trim()];
}

/** Flags win over the variables for traces, and those over the general ones. */
export function resolveDestination(flags: DestinationFlags, env: Variables): Destination {
  const url =
    flags.endpoint === undefined ? environmentEndpoint(env) : parseEndpoint(flags.endpoint, "--endpoint", false);
  const fromEnvironment = [
    ...pairsIn(env, "OTEL_EXPORTER_OTLP_HEADERS"),
    ...pairsIn(env, "OTEL_EXPORTER_OTLP_TRACES_HEADERS"),
  ];
  const withheldHeaders = fromEnvironment.length > 0 && url.origin !== environmentEndpoint(env).origin;
  const headers = [...(withheldHeaders ? [] : fromEnvironment), ...(flags.header ?? []).map(flagHeader)];
  const timeoutMs = flags.timeout === undefined ? Number(otlpVariable(env, "TIMEOUT")?.value) : flags.timeout * 1000;
  return {
    url,
    protocol: flags.protocol ?? environmentProtocol(env),
    headers: Object.fromEntries(headers.map(checkedHeader)),
    gzip: otlpVariable(env, "COMPRESSION")?.value !== "none",
    timeoutMs: timeoutMs > 0 ? timeoutMs : DEFAULT_TIMEOUT_MS,
    withheldHeaders,
  };
}

const NAMES_A_TENANT = /tenant|org|project|experiment|dataset|space|stream|table|source|bucket/i;
const NAMES_A_CREDENTIAL = /key|token|secret|auth|pass|sig|cookie/i;

/** Whether a header or a query parameter says where in the backend the spans belong, as `X-Scope-OrgID` does. */
const isTenant = (name: string): boolean => NAMES_A_TENANT.test(name) && !NAMES_A_CREDENTIAL.test(name);

/** A long run of letters and digits. A UUID is taken for a project's id. */
const looksLikeToken = (part: string): boolean =>
  part.length >= 24 && /\d/.test(part) && !/^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(part);

/** What tells one receiver from another: its address and its tenant. A new credential does not make a new receiver. */
export function receiverIdentity({ url, headers }: Destination): string {
  const host = isLocal(url) ? `localhost:${url.port}` : url.host;
  const path = url.pathname.split("/").filter((part) => !looksLikeToken(part));
  const tenant = [...Object.entries(headers), ...url.searchParams].filter(([name]) => isTenant(name));
  return JSON.stringify([host, path, tenant.sort()]);
}

/** Whether a request holds anything beyond a host, the standard path and a tenant's name. */
export const mayHoldSecret = ({ url, headers }: Destination): boolean =>
  (url.href !== url.origin + TRACES_PATH && url.href !== `${url.origin}/`) || !Object.keys(headers).every(isTenant);
