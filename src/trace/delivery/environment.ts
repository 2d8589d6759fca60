// OpenTelemetry's standard variables, and the formats that they share with our flags.
import { unescape as percentDecoded } from "node:querystring";
import { InspectError } from "../../support/errors.ts";
import { DEFAULT_SERVICE, type SpanContext } from "../span.ts";

export type Variables = Readonly<Record<string, string | undefined>>;

/** A standard variable of the OTLP exporter, such as `TIMEOUT`. The one for traces wins over the general one. */
export function otlpVariable(env: Variables, suffix: string): { name: string; value: string } | undefined {
  return [`OTEL_EXPORTER_OTLP_TRACES_${suffix}`, `OTEL_EXPORTER_OTLP_${suffix}`]
    .map((name) => ({ name, value: env[name]?.trim() ?? "" }))
    .find(({ value }) => value !== "");
}

/** The `key=value,key=value` of the OpenTelemetry variables, with percent-encoded values. */
export function pairsIn(env: Variables, name: string): [string, string][] {
  return (env[name] ?? "")
    .split(",")
    .filter((pair) => pair.trim() !== "")
    .map((pair) => {
      const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
      if (!key) throw new InspectError(`${name} is not of the form key=value,key=value`);
      return [percentDecoded(key.trim()), percentDecoded(value.trim())];
    });
}

export type SpanResource = Readonly<{ "service.name": string } & Record<string, string>>;

/** A subagent outlives the call that started it. Jaeger takes that for clock skew unless both spans name one host. */
export function resolveResource(serviceName: string | undefined, env: Variables): SpanResource {
  const given = Object.fromEntries(pairsIn(env, "OTEL_RESOURCE_ATTRIBUTES"));
  const service = serviceName || env.OTEL_SERVICE_NAME;
  return {
    "service.name": DEFAULT_SERVICE,
    "host.name": "codex",
    ...given,
    ...(service && { "service.name": service }),
  };
}

const PROTOCOLS = ["http/json", "http/protobuf"] as const;

export type Protocol = (typeof PROTOCOLS)[number];

export const protocolNamed = (name: string): Protocol | undefined =>
  PROTOCOLS.find((protocol) => protocol === name.toLowerCase());

/** What to tell someone who asked for another protocol. */
export const protocolAdvice = (name: string): string =>
  name.toLowerCase() === "grpc"
    ? "gRPC is not supported. Use http/protobuf with the receiver's HTTP port, which is usually 4318."
    : "Use http/json or http/protobuf.";

export function parseTraceparent(text: string): SpanContext | null {
  const [, traceId, spanId] =
    /^(?!ff)[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-[0-9a-f]{2}$/.exec(text.trim()) ?? [];
  return traceId && spanId ? { traceId, spanId } : null;
}
