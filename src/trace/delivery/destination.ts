import { validateHeaderName, validateHeaderValue } from "node:http";
import { InspectError } from "../../support/errors.ts";
import { type Environment, otlpVariable, pairsIn } from "../environment.ts";
import { type Protocol, protocolAdvice, protocolNamed } from "./protocol.ts";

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

/** A URL can hold a password or a token, so no message quotes one as it was given. */
export const printable = (url: URL): string => `${url.origin}${url.pathname}`;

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
function environmentEndpoint(env: Environment): URL {
  const { name = "", value = DEFAULT_ENDPOINT } = otlpVariable(env, "ENDPOINT") ?? {};
  return parseEndpoint(value, name, name.includes("TRACES"));
}

function environmentProtocol(env: Environment): Protocol {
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
export function resolveDestination(flags: DestinationFlags, env: Environment): Destination {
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
