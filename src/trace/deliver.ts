import diagnostics from "node:diagnostics_channel";
import { IncomingMessage } from "node:http";
import { errorCode } from "../support/errors.ts";
import { plural } from "../support/words.ts";
import { type Destination, printable } from "./config.ts";
import { type Answer, OtlpClient } from "./sdk.ts";
import type { PlannedSpan } from "./span.ts";

export interface Delivery {
  acknowledged: number;
  /** Why not every span was acknowledged. */
  failure: string | null;
}

/** While one batch waits to be retried, the others go on. */
const BATCHES_IN_FLIGHT = 4;

/** Once its retries run out, the exporter's error no longer has the status. Node's own channel does. */
const RESPONSES = "http.client.response.finish";

const GRPC_HINT = "That looks like the gRPC port. OTLP over HTTP is usually on 4318.";
const UI_HINT = "That looks like the web interface. OTLP over HTTP is usually on 4318.";
const PORT_HINTS: Record<string, string> = {
  4317: GRPC_HINT,
  16685: GRPC_HINT,
  16686: UI_HINT,
  3000: UI_HINT,
  3200: UI_HINT,
};

/** A receiver may quote the request back, credentials and all. */
function withoutSecrets(text: string, { url, headers }: Destination): string {
  const basic = url.username ? btoa(`${url.username}:${url.password}`) : "";
  const secrets = [
    ...Object.values(headers).flatMap((value) => value.split(" ")),
    url.password,
    basic,
    ...url.searchParams.values(),
  ];
  return secrets
    .filter((secret) => secret.length >= 3)
    .reduce((safe, secret) => safe.replaceAll(secret, "***"), text)
    .slice(0, 200)
    .trim();
}

function describeError(error: Error, lastStatus: number | undefined, destination: Destination): string {
  const code = errorCode(error) ?? "";
  const body = "data" in error && typeof error.data === "string" ? error.data : "";
  if (code.startsWith("HPE_")) return `does not answer in HTTP/1.1. ${GRPC_HINT}`;
  if (code === "ECONNREFUSED") return "refuses the connection. Is the receiver running?";
  if (/^\s*</.test(body)) return `answers HTTP ${code} with a web page. ${Number(code) < 500 ? UI_HINT : ""}`;
  if (/^\d+$/.test(code)) return `answers HTTP ${code}${body && `: ${withoutSecrets(body, destination)}`}`;
  if (/timed out/.test(error.message))
    return `timed out after ${destination.timeoutMs / 1000} s. --timeout allows more.`;
  if (/retryable status/.test(error.message))
    return `kept answering HTTP ${lastStatus}. --timeout allows more time for retries.`;
  return `cannot be reached (${code || withoutSecrets(error.message, destination)})`;
}

function describe(
  answer: Exclude<Answer, { is: "accepted" }>,
  lastStatus: number | undefined,
  destination: Destination,
): string {
  const what =
    answer.is === "failed"
      ? describeError(answer.error, lastStatus, destination)
      : answer.is === "partial"
        ? `rejected ${plural(answer.rejected, "span")}${answer.message && `: ${withoutSecrets(answer.message, destination)}`}`
        : `answers with a web page, or something else that is not OTLP. ${UI_HINT}`;
  const hint = answer.is === "failed" && !what.includes("4318") ? PORT_HINTS[destination.url.port] : undefined;
  return `${printable(destination.url)} ${what}${hint ? ` ${hint}` : ""}`.trim();
}

/** Sends batches until they run out or one fails. A partial success fails the delivery, but the rest is still sent. */
export async function deliver(
  batches: Iterator<PlannedSpan[]>,
  destination: Destination,
  resource: Readonly<Record<string, string>>,
  onSent: (spans: number) => void = () => {},
): Promise<Delivery> {
  const client = new OtlpClient(destination, resource);
  const delivery: Delivery = { acknowledged: 0, failure: null };
  let stopped = false;
  let lastStatus: number | undefined;
  const noteStatus = (message: unknown) => {
    const response = message instanceof Object && "response" in message ? message.response : null;
    if (response instanceof IncomingMessage && response.statusCode !== 200) lastStatus = response.statusCode;
  };

  async function sendNext(): Promise<boolean> {
    const next = stopped ? null : batches.next();
    if (!next || next.done) return false;
    const spans = next.value.length;
    const answer = await client.send(next.value);
    if (answer.is === "accepted") delivery.acknowledged += spans;
    else if (answer.is === "partial") delivery.acknowledged += Math.max(0, spans - answer.rejected);
    else stopped = true;
    if (answer.is !== "accepted") delivery.failure ??= describe(answer, lastStatus, destination);
    onSent(spans);
    return true;
  }
  async function sendAll(): Promise<void> {
    while (await sendNext());
  }

  diagnostics.subscribe(RESPONSES, noteStatus);
  try {
    // The first batch goes alone, so that a wrong address is sent as little as possible.
    await sendNext();
    await Promise.all(Array.from({ length: BATCHES_IN_FLIGHT }, sendAll));
  } finally {
    diagnostics.unsubscribe(RESPONSES, noteStatus);
    await client.close();
  }
  return delivery;
}
