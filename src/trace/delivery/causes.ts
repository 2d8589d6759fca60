import { plural } from "../../support/words.ts";
import { type Answer, bodyText, isBusy, isWebPage, type Reply, retryAfterMs } from "./answer.ts";
import { type Destination, printable } from "./destination.ts";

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

/** What the receiver said. A refusal in protobuf is one text among a few bytes that are none. */
function quoted(text: string, destination: Destination): string {
  const readable = withoutSecrets(text.replace(/[\p{Cc}\ufffd]+/gu, " "), destination);
  return readable === "" ? "" : `: ${readable}`;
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

function describeReply(reply: Reply, destination: Destination): string {
  const { status } = reply;
  const pauseMs = retryAfterMs(reply);
  if (isBusy(reply)) {
    const pause = pauseMs > 0 ? ` and asks to wait ${Math.ceil(pauseMs / 1000)} s` : "";
    return `kept answering HTTP ${status}${pause}. --timeout allows more time for retries.`;
  }
  const advice = adviceFor(reply, destination);
  if (!advice && isWebPage(reply)) return `answers HTTP ${status} with a web page. ${status < 500 ? UI_HINT : ""}`;
  const said = isWebPage(reply) ? "" : quoted(bodyText(reply), destination).replace(/\.$/, "");
  return `answers HTTP ${status}${said}. ${advice ?? ""}`;
}

function describeAnswer(answer: Answer, destination: Destination): string {
  if (answer.is === "reply") return describeReply(answer.reply, destination);
  if (answer.is === "silence")
    return answer.lastReply && isBusy(answer.lastReply)
      ? describeReply(answer.lastReply, destination)
      : `timed out after ${destination.timeoutMs / 1000} s. --timeout allows more.`;
  const { code, message } = answer;
  if (code.startsWith("HPE_")) return `does not answer in HTTP/1.1. ${GRPC_HINT}`;
  if (code === "ECONNREFUSED") return "refuses the connection. Is the receiver running?";
  if (/SELF_SIGNED|UNABLE_TO_(?:VERIFY|GET)/.test(code))
    return `has a certificate that is not trusted (${code}). OTEL_EXPORTER_OTLP_CERTIFICATE names one to trust.`;
  return `cannot be reached (${code || withoutSecrets(message, destination)}).`;
}

/** Why a batch was not acknowledged, with what to do about it. */
export function failureCause(answer: Answer, destination: Destination, proxy: URL | null): string {
  const what = describeAnswer(answer, destination).trim();
  const hint = what.includes("4318") ? undefined : PORT_HINTS[destination.url.port];
  const via = proxy ? `, through the proxy ${proxy.origin},` : "";
  return `${printable(destination.url)}${via} ${what}${hint ? ` ${hint}` : ""}`;
}

export const rejectionCause = (rejected: number, message: string, destination: Destination): string =>
  `${printable(destination.url)} rejected ${plural(rejected, "span")}${quoted(message, destination)}.`;
