import type { Capture, CapturedResponse } from "../../model/capture.ts";
import type { Notice, NoticeContent } from "../../model/notice.ts";
import type { Source, Time } from "../../model/source.ts";

import { asObject, asString, asStrings, isObject, type JsonObject, parseObject } from "../json.ts";
import { wireUsage } from "../usage.ts";
import { minorVersion } from "../version.ts";
import { TextWait } from "./notifications.ts";

export const FASTER_MODEL_HEADER = "x-codex-safety-buffering-faster-model";
const ENABLED_HEADER = "x-codex-safety-buffering-enabled";
export const TURN_METADATA_HEADER = "x-codex-turn-metadata";

/** The newest versions seen to ignore notices altogether, and to ignore those in `response.metadata`. */
const IGNORES_NOTICES = 125;
const IGNORES_TYPED_NOTICES = 144;

/** One request and its response. Nothing else is taken from a capture, so its credentials go no further. */
export interface Exchange {
  transport: "sse" | "websocket";
  /** The JSON of the `x-codex-turn-metadata` header. */
  turnMetadata: string | null;
  model: string | null;
  clientVersion: string | null;
  /** The faster-model header of the HTTP response. A WebSocket's handshake does not count. */
  fasterModelHeader: string | null;
  startedAt: Time;
  endedAt: Time;
  source: Source;
  events: { data: JsonObject; at: Time; source: Source }[];
}

/** On a WebSocket, an event's own headers replace the fallback, even if they only say `enabled`. */
function fallbackAfter(event: JsonObject, fallback: string | null): string | null {
  const headers = new Map(Object.entries(asObject(event.headers)).map(([name, value]) => [name.toLowerCase(), value]));
  return headers.has(FASTER_MODEL_HEADER) || headers.has(ENABLED_HEADER)
    ? asString(headers.get(FASTER_MODEL_HEADER))
    : fallback;
}

/** A top-level key decides, whatever its value. */
function bufferingOf(event: JsonObject): { value: unknown; typed: boolean } {
  const typed =
    !("safety_buffering" in event) &&
    event.type === "response.metadata" &&
    asObject(event.metadata).type === "safety_buffering";
  return { value: typed ? event.metadata : event.safety_buffering, typed };
}

function noticeFrom(value: unknown, model: string | null, fallback: string | null): NoticeContent | null {
  if (!isObject(value)) return null;
  const useCases = asStrings(value.use_cases);
  const reasons = asStrings(value.reasons);
  const { retry_model: retryModel } = value;
  if (!useCases || !reasons) return null;
  if (retryModel === undefined) {
    return { model, useCases, reasons, fasterModel: fallback, fasterModelFrom: fallback === null ? null : "header" };
  }
  if (retryModel !== null && typeof retryModel !== "string") return null;
  return { model, useCases, reasons, fasterModel: retryModel, fasterModelFrom: "event" };
}

function whyDropped(requestKind: unknown, clientVersion: string | null, typed: boolean): Notice["dropped"] {
  if (requestKind === "compaction" || requestKind === "prewarm") return requestKind;
  const version = minorVersion(clientVersion);
  return version !== null && version <= (typed ? IGNORES_TYPED_NOTICES : IGNORES_NOTICES) ? "old-client" : null;
}

/** Reads one response's events as Codex reads them. */
export function addExchange(capture: Capture, exchange: Exchange): void {
  const metadata = parseObject(exchange.turnMetadata ?? "") ?? {};
  const response: CapturedResponse = {
    threadId: asString(metadata.thread_id ?? metadata.session_id),
    turnId: asString(metadata.turn_id) || null,
    id: null,
    phase: metadata.request_kind === "compaction" ? "compact" : "sample",
    model: exchange.model ?? asString(metadata.model),
    usage: null,
    startedAt: exchange.startedAt,
    endedAt: exchange.events.at(-1)?.at ?? exchange.endedAt,
    source: exchange.source,
  };
  const { threadId, turnId, model } = response;
  const wait = new TextWait<Notice>();
  let fallback = exchange.fasterModelHeader;
  for (const { data, at, source } of exchange.events) {
    if (exchange.transport === "websocket") fallback = fallbackAfter(data, fallback);
    response.id ??= asString(asObject(data.response).id);
    response.usage ??= wireUsage(asObject(data.response).usage);
    const { value, typed } = bufferingOf(data);
    const content = noticeFrom(value, model, fallback);
    if (content) {
      const dropped = whyDropped(metadata.request_kind, exchange.clientVersion, typed);
      const notice: Notice = {
        ...content,
        threadId,
        turnId,
        source,
        at,
        firstTextAt: null,
        dropped,
        response,
        request: null,
      };
      capture.notices.push(notice);
      wait.notice(notice);
    }
    if (data.type === "response.output_text.delta") for (const notice of wait.text()) notice.firstTextAt = at;
  }
  if (metadata.request_kind !== "prewarm") capture.responses.push(response);
}
