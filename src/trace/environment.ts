import { unescape as percentDecoded } from "node:querystring";
import { InspectError } from "../support/errors.ts";
import { DEFAULT_RESOURCE, type SpanContext } from "./span.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

/** A standard variable of the OTLP exporter, such as `TIMEOUT`. The one for traces wins over the general one. */
export function otlpVariable(env: Environment, suffix: string): { name: string; value: string } | undefined {
  return [`OTEL_EXPORTER_OTLP_TRACES_${suffix}`, `OTEL_EXPORTER_OTLP_${suffix}`]
    .map((name) => ({ name, value: env[name]?.trim() ?? "" }))
    .find(({ value }) => value !== "");
}

/** The `key=value,key=value` of the OpenTelemetry variables, with percent-encoded values. */
export function pairsIn(env: Environment, name: string): [string, string][] {
  return (env[name] ?? "")
    .split(",")
    .filter((pair) => pair.trim() !== "")
    .map((pair) => {
      const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
      if (!key) throw new InspectError(`${name} is not of the form key=value,key=value`);
      return [percentDecoded(key.trim()), percentDecoded(value.trim())];
    });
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
