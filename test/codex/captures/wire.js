// Writes HAR files of one response, for a rollout of one turn.
import { json } from "../../support/cli.js";
import { fileWith } from "../../support/files.js";
import { idAt, Rollout, START } from "../../support/rollout.js";

export const HEADER = "x-codex-safety-buffering-faster-model";
export const ENABLED = "x-codex-safety-buffering-enabled";
export const LISTS = { use_cases: ["cyber"], reasons: ["risk"] };
export const buffering = (extra) => ({ type: "response.in_progress", safety_buffering: { ...LISTS, ...extra } });
export const typed = (extra) => ({
  type: "response.metadata",
  metadata: { type: "safety_buffering", ...LISTS },
  ...extra,
});
export const delta = (extra) => ({ type: "response.output_text.delta", delta: "hi", ...extra });
const headerList = (headers) => Object.entries(headers).map(([name, value]) => ({ name, value }));

export const rollout = new Rollout().chat([100, 10], [100, 10], { turn_id: idAt(1) });
const metadata = (kind = "turn", turn_id = idAt(1)) =>
  JSON.stringify({ thread_id: rollout.id, turn_id, request_kind: kind });
const har = (entry) =>
  fileWith(
    JSON.stringify({ log: { entries: [{ startedDateTime: new Date(START).toISOString(), time: 5, ...entry }] } }),
    "capture",
  );

export function overSse(events, headers = { [HEADER]: "from-header" }, { kind, version = "0.177.3", turn } = {}) {
  const request = {
    headers: headerList({ "x-codex-turn-metadata": metadata(kind, turn), version, Authorization: "Bearer s3cret" }),
    postData: { text: '{"model":"asked"}' },
  };
  const text = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  return har({
    request,
    response: { headers: headerList({ "openai-model": "other", ...headers }), content: { text } },
  });
}

/** Each argument is one response's events. They come a second apart. */
export function overSocket(...responses) {
  const create = { type: "response.create", model: "asked", client_metadata: { "x-codex-turn-metadata": metadata() } };
  const frames = responses.flatMap((events) => [
    { type: "send", data: create },
    ...events.map((data) => ({ type: "receive", data })),
  ]);
  const messages = frames.map(({ type, data }, index) => ({
    type,
    data: JSON.stringify(data),
    time: START / 1000 + 4 + index,
  }));
  return har({
    request: { headers: [] },
    response: { headers: headerList({ [HEADER]: "from-handshake" }) },
    _webSocketMessages: messages,
  });
}

export const reportWith = (capture) => json(fileWith(rollout), "--with", capture);
export const noticesIn = async (capture) => (await reportWith(capture)).threads[0].turns[0].notices;
export const offers = async (capture) =>
  (await noticesIn(capture)).map(({ fasterModel, fasterModelFrom }) => [fasterModel, fasterModelFrom]);
