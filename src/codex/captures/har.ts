import { type Capture, emptyCapture } from "../../model/capture.ts";
import type { Source } from "../../model/source.ts";
import { InspectError } from "../../support/errors.ts";
import { asArray, asNumber, asObject, asString, asTime, type JsonObject, parseObject } from "../json.ts";
import { sseEvents } from "./sse.ts";
import { addExchange, type Exchange, FASTER_MODEL_HEADER, TURN_METADATA_HEADER } from "./wire.ts";

function header(message: unknown, name: string): string | null {
  const headers = asArray(asObject(message).headers).map(asObject);
  return asString(headers.find((one) => asString(one.name)?.toLowerCase() === name)?.value);
}

function sseExchange(entry: JsonObject, source: Source, capture: Capture): Exchange[] {
  const { request, response } = entry;
  const content = asObject(asObject(response).content);
  const stored = asString(content.text) ?? "";
  const text = content.encoding === "base64" ? Buffer.from(stored, "base64").toString() : stored;
  if (!/^event: ?response\.|^data: ?\{.*"response\./m.test(text)) return [];
  const startedAt = asTime(entry.startedDateTime);
  const body = parseObject(asString(asObject(asObject(request).postData).text) ?? "");
  return [
    {
      transport: "sse",
      turnMetadata: header(request, TURN_METADATA_HEADER),
      model: asString(body?.model),
      clientVersion: header(request, "version"),
      fasterModelHeader: header(response, FASTER_MODEL_HEADER),
      startedAt,
      endedAt: startedAt === null ? null : asTime(startedAt + (asNumber(entry.time) ?? 0)),
      source,
      events: sseEvents(text, capture, () => source),
    },
  ];
}

/** One socket carries many responses. Each begins with the client's `response.create`, which names its turn. */
function socketExchanges(entry: JsonObject, source: Source): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const frame of asArray(entry._webSocketMessages).map(asObject)) {
    const data = parseObject(asString(frame.data) ?? "");
    const at = asTime((asNumber(frame.time) ?? Number.NaN) * 1000);
    if (data && frame.type === "receive") exchanges.at(-1)?.events.push({ data, at, source });
    if (frame.type !== "send" || data?.type !== "response.create") continue;
    exchanges.push({
      transport: "websocket",
      turnMetadata: asString(asObject(data.client_metadata)[TURN_METADATA_HEADER]),
      model: asString(data.model),
      clientVersion: header(entry.request, "version"),
      fasterModelHeader: null,
      startedAt: at,
      endedAt: at,
      source,
      events: [],
    });
  }
  return exchanges;
}

function entryLines(text: string): number[] {
  const lines: number[] = [];
  let line = 1;
  let inEntries = false;
  for (const [token] of text.matchAll(/\n|"entries"\s*:|"startedDateTime"\s*:/g)) {
    if (token === "\n") line++;
    else if (token.startsWith('"entries"')) inEntries = true;
    else if (inEntries) lines.push(line);
  }
  return lines;
}

export function readHar(file: string, text: string): Capture {
  const har = parseObject(text);
  if (!har) throw new InspectError(`cannot read ${file}: the HAR file is cut short or is no JSON`);
  const capture = emptyCapture("har", file);
  const lines = entryLines(text);
  for (const [index, entry] of asArray(asObject(har.log).entries).map(asObject).entries()) {
    const source = { file, line: lines[index] ?? 1 };
    for (const exchange of [...sseExchange(entry, source, capture), ...socketExchanges(entry, source)])
      addExchange(capture, exchange);
  }
  return capture;
}
