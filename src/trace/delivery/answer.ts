// What a receiver answered, what follows from that, and how to say it.
import type { IncomingHttpHeaders } from "node:http";
import { JsonTraceSerializer, ProtobufTraceSerializer } from "@opentelemetry/otlp-transformer";
import { plural } from "../../support/words.ts";
import { type Destination, mayHoldSecret, shownAddress } from "./destination.ts";

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  body: Uint8Array[];
}

/** What came of sending a batch. */
export type ReceiverAnswer =
  | { is: "reply"; reply: Reply }
  | { is: "error"; code: string; message: string }
  /** No whole reply came in time. */
  | { is: "silence" };

/** OTLP allows a retry after these statuses only, and after a failed connection. */
const BUSY_STATUSES = [429, 502, 503, 504];
const PASSING_ERRORS = /^E(?:CONNRESET|CONNREFUSED|PIPE|TIMEDOUT|AI_AGAIN|NOTFOUND|NETUNREACH|HOSTUNREACH)$/;

const isBusy = ({ status }: Reply): boolean => BUSY_STATUSES.includes(status);

const bodyText = ({ body }: Reply): string => Buffer.concat(body).toString();

const isWebPage = (reply: Reply): boolean => /^\s*<[!a-z]/i.test(bodyText(reply));

/** A web interface answers 200 to anything. Any other body of a success, such as `OK`, is let pass. */
export const isSuccess = (reply: Reply): boolean => reply.status < 300 && !isWebPage(reply);

export function mayRetry(answer: ReceiverAnswer): boolean {
  if (answer.is === "error") return PASSING_ERRORS.test(answer.code);
  return answer.is === "reply" && isBusy(answer.reply);
}

/** `Retry-After` holds seconds or a date. Zero if there is none. */
export function retryAfterMs({ headers }: Reply): number {
  const value = headers["retry-after"] ?? "";
  return Math.max(0, (/^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now()) || 0);
}

/** The spans that a success says were not kept. Some receivers answer protobuf in JSON, so the body itself decides. */
export function rejectionIn(reply: Reply): { rejected: number; message: string } {
  const body = Buffer.concat(reply.body);
  const isProtobuf = body[0] === 0x0a && !/json/.test(reply.headers["content-type"] ?? "");
  try {
    const { partialSuccess } = (isProtobuf ? ProtobufTraceSerializer : JsonTraceSerializer).deserializeResponse(body);
    return {
      rejected: Number(partialSuccess?.rejectedSpans) || 0,
      message: String(partialSuccess?.errorMessage ?? ""),
    };
  } catch {
    return { rejected: 0, message: "" };
  }
}

const GRPC_HINT = "That looks like the gRPC port. OTLP over HTTP is usually on 4318.";
const UI_HINT = "That looks like the web interface. OTLP over HTTP is usually on 4318.";
const PORT_HINTS: Record<string, string> = {
  4317: GRPC_HINT,
  16685: GRPC_HINT,
  16686: UI_HINT,
  3000: UI_HINT,
  3200: UI_HINT,
};

/** Where a batch went. */
export interface Addressee {
  destination: Destination;
  proxy: URL | null;
}

/**
 * What the receiver said. It may quote the request in any spelling, so it is shown only if the request held no secret.
 * A refusal in protobuf is one text among a few bytes that are none.
 */
function quoted(text: string, { destination, proxy }: Addressee): string {
  const readable = text.replace(/[\p{Cc}\ufffd]+/gu, " ").trim();
  if (readable === "") return "";
  if (mayHoldSecret(destination) || proxy?.username || proxy?.password)
    return " (its message is not shown, as it may quote a credential)";
  return `: ${readable.slice(0, 200).replace(/[.\s]+$/, "")}`;
}

function adviceFor({ status }: Reply, { url, protocol }: Destination): string | null {
  if (status === 401 || status === 403)
    return "It wants other credentials; --header or OTEL_EXPORTER_OTLP_HEADERS sends them.";
  if (status === 407) return "The proxy wants credentials, as in http://user:password@host:port.";
  if (status === 413) return "Even a single span is too large for it.";
  if (status === 415) return `Try --protocol ${protocol === "http/json" ? "http/protobuf" : "http/json"}.`;
  if (status >= 300 && status < 400) return "Redirects are not followed; give the final address.";
  if (status === 404 && url.pathname === "/") return "The path for traces is usually /v1/traces.";
  return null;
}

function describeReply(reply: Reply, to: Addressee): string {
  const { status } = reply;
  const pauseMs = retryAfterMs(reply);
  if (isBusy(reply)) {
    const pause = pauseMs > 0 ? ` and asks to wait ${Math.ceil(pauseMs / 1000)} s` : "";
    return `kept answering HTTP ${status}${pause}. --timeout allows more time for retries.`;
  }
  const advice = adviceFor(reply, to.destination);
  if (!advice && isWebPage(reply)) return `answers HTTP ${status} with a web page. ${status < 500 ? UI_HINT : ""}`;
  const said = isWebPage(reply) ? "" : quoted(bodyText(reply), to);
  return `answers HTTP ${status}${said}. ${advice ?? ""}`;
}

function describeAnswer(answer: ReceiverAnswer, to: Addressee): string {
  if (answer.is === "reply") return describeReply(answer.reply, to);
  if (answer.is === "silence") return `timed out after ${to.destination.timeoutMs / 1000} s. --timeout allows more.`;
  const { code, message } = answer;
  if (code.startsWith("HPE_")) return `does not answer in HTTP/1.1. ${GRPC_HINT}`;
  if (code === "ECONNREFUSED") return "refuses the connection. Is the receiver running?";
  if (/SELF_SIGNED|UNABLE_TO_(?:VERIFY|GET)/.test(code))
    return `has a certificate that is not trusted (${code}). OTEL_EXPORTER_OTLP_CERTIFICATE names one to trust.`;
  return `cannot be reached${code ? ` (${code})` : quoted(message, to)}.`;
}

/** Why a batch was not acknowledged, with what to do about it. */
export function failureCause(answer: ReceiverAnswer, to: Addressee): string {
  const { destination, proxy } = to;
  const what = describeAnswer(answer, to).trim();
  const hint = what.includes("4318") ? undefined : PORT_HINTS[destination.url.port];
  const via = proxy ? `, through the proxy ${proxy.origin},` : "";
  return `${shownAddress(destination)}${via} ${what}${hint ? ` ${hint}` : ""}`;
}

export const rejectionCause = (rejected: number, message: string, to: Addressee): string =>
  `${shownAddress(to.destination)} rejected ${plural(rejected, "span")}${quoted(message, to)}.`;
