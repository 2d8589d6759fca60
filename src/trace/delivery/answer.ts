import type { IncomingHttpHeaders } from "node:http";
import { JsonTraceSerializer, ProtobufTraceSerializer } from "@opentelemetry/otlp-transformer";

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  body: Uint8Array[];
}

/** What came of sending a batch. */
export type Answer =
  | { is: "reply"; reply: Reply }
  | { is: "error"; code: string; message: string }
  /** No whole reply came in time. `lastReply` is one that had begun, or that of an earlier try. */
  | { is: "silence"; lastReply: Reply | null };

/** OTLP allows a retry after these statuses only, and after a failed connection. */
const BUSY_STATUSES = [429, 502, 503, 504];
const PASSING_ERRORS = /^E(?:CONNRESET|CONNREFUSED|PIPE|TIMEDOUT|AI_AGAIN|NOTFOUND|NETUNREACH|HOSTUNREACH)$/;

export const isBusy = ({ status }: Reply): boolean => BUSY_STATUSES.includes(status);

export const bodyText = ({ body }: Reply): string => Buffer.concat(body).toString();

export const isWebPage = (reply: Reply): boolean => /^\s*<[!a-z]/i.test(bodyText(reply));

/** A web interface answers 200 to anything. Any other body of a success, such as `OK`, is let pass. */
export const isSuccess = (reply: Reply): boolean => reply.status < 300 && !isWebPage(reply);

export function mayRetry(answer: Answer): boolean {
  if (answer.is === "error") return PASSING_ERRORS.test(answer.code);
  return answer.is === "silence" || isBusy(answer.reply);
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
