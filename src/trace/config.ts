import { validateHeaderName, validateHeaderValue } from "node:http";
import { unescape as percentDecoded } from "node:querystring";
import { InspectError } from "../support/errors.ts";
import { DEFAULT_RESOURCE, type SpanContext } from "./span.ts";

type Environment = Readonly<Record<string, string | undefined>>;

export interface Destination {
  url: URL;
  headers: Record<string, string>;
  gzip: boolean;
  timeoutMs: number;
  /** Set if the environment has headers for another host, which were not sent. */
  withheldHeaders: boolean;
}

export interface DestinationFlags {
  endpoint?: string;
  header?: readonly string[];
  timeout?: number;
}

const DEFAULT_ENDPOINT = "http://localhost:4318";
const DEFAULT_TIMEOUT_MS = 10_000;
const TRACES_PATH = "/v1/traces";

export const WITHHELD_HEADERS =
  "The headers in OTEL_EXPORTER_OTLP_HEADERS are for another host and are not sent; --header sends one.";

/** A URL can hold a password or a token, so no message quotes one as it was given. */
export const printable = (url: URL): string => `${url.origin}${url.pathname}`;

export const isLocal = ({ hostname }: URL): boolean => /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);

function parseEndpoint(text: string, origin: string, isFullUrl: boolean): URL {
  const withScheme = text.includes("://") ? text : `http://${text}`;
  const url = URL.canParse(withScheme) ? new URL(withScheme) : null;
  if (url?.protocol !== "http:" && url?.protocol !== "https:")
    throw new InspectError(`${origin} is neither an HTTP URL nor host:port`);
  const path = url.pathname.replace(/\/+$/, "");
  if (path === "" || !(isFullUrl || path.endsWith("/traces"))) url.pathname = path + TRACES_PATH;
  return url;
}

function variable(env: Environment, name: string): string | undefined {
  return env[`OTEL_EXPORTER_OTLP_TRACES_${name}`]?.trim() || env[`OTEL_EXPORTER_OTLP_${name}`]?.trim() || undefined;
}

function environmentEndpoint(env: Environment): URL {
  const forTraces = env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT?.trim();
  if (forTraces) return parseEndpoint(forTraces, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", true);
  return parseEndpoint(variable(env, "ENDPOINT") ?? DEFAULT_ENDPOINT, "OTEL_EXPORTER_OTLP_ENDPOINT", false);
}

/** The `key=value,key=value` of the OpenTelemetry variables, with percent-encoded values. */
function pairsIn(env: Environment, name: string): [string, string][] {
  return (env[name] ?? "")
    .split(",")
    .filter((pair) => pair.trim() !== "")
    .map((pair) => {
      const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
      if (!key) throw new InspectError(`${name} is not of the form key=value,key=value`);
      return [percentDecoded(key.trim()), percentDecoded(value.trim())];
    });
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
  const timeoutMs = flags.timeout === undefined ? Number(variable(env, "TIMEOUT")) : flags.timeout * 1000;
  return {
    url,
    headers: Object.fromEntries(headers.map(checkedHeader)),
    gzip: variable(env, "COMPRESSION") !== "none",
    timeoutMs: timeoutMs > 0 ? timeoutMs : DEFAULT_TIMEOUT_MS,
    withheldHeaders,
  };
}

export function resolveResource(serviceName: string | undefined, env: Environment): Record<string, string> {
  const given = Object.fromEntries(pairsIn(env, "OTEL_RESOURCE_ATTRIBUTES"));
  const service = serviceName || env.OTEL_SERVICE_NAME;
  return { ...DEFAULT_RESOURCE, ...given, ...(service && { "service.name": service }) };
}

export function parseTraceparent(text: string): SpanContext | null {
  const [, traceId, spanId] =
    /^(?!ff)[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-[0-9a-f]{2}$/.exec(text.trim()) ?? [];
  return traceId && spanId ? { traceId, spanId } : null;
}
