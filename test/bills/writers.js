// Writes bills in each format. A request is { at, ms, input, output, cached?, id?, model?, thread?, usd?, phase? }.
import path from "node:path";
import { folderWith } from "../support/files.js";

const iso = (time) => new Date(time).toISOString();

/** Names, a key and a prompt, of the kinds that a real bill holds and that no output may. */
export const PRIVATE = "Mallory";

export const litellmRow = ({
  at,
  ms = 200,
  input,
  output,
  cached = 0,
  id,
  model = "gpt-5.4",
  thread,
  usd = 0,
  phase,
}) => ({
  request_id: id ?? `resp_${PRIVATE}${at}_${input}_${output}`,
  call_type: phase === "compact" ? "acompact_responses" : "aresponses",
  api_key: `sk-${PRIVATE}`,
  user: PRIVATE,
  messages: [{ role: "user", content: `${PRIVATE} says "}]\\` }],
  model: `openai/${model}`,
  session_id: thread ?? `${PRIVATE}${at}`,
  spend: usd,
  prompt_tokens: input,
  completion_tokens: output,
  startTime: iso(at),
  endTime: iso(at + ms),
  metadata: { usage_object: { prompt_tokens: input, prompt_tokens_details: { cached_tokens: cached } } },
});

export const litellmList = (requests) => JSON.stringify(requests.map(litellmRow));

export const litellmPage = (requests, page, pages, total = 99) =>
  JSON.stringify({ data: requests.map(litellmRow), total, page, page_size: 50, total_pages: pages });

export function logLine({ at, ms = 200, input, output, cached = 0, model = "gpt-5.4", thread = PRIVATE }) {
  const attributes = Object.entries({
    "event.name": { stringValue: "codex.sse_event" },
    "event.kind": { stringValue: "response.completed" },
    input_token_count: { stringValue: String(input) },
    output_token_count: { stringValue: String(output) },
    cached_token_count: { intValue: String(cached) },
    "event.timestamp": { stringValue: iso(at + ms) },
    "conversation.id": { stringValue: thread },
    "user.email": { stringValue: `${PRIVATE}@example.com` },
    model: { stringValue: model },
  }).map(([key, value]) => ({ key, value }));
  return `${JSON.stringify({ resourceLogs: [{ scopeLogs: [{ logRecords: [{ timeUnixNano: "0", attributes }] }] }] })}\n`;
}

export const codexLog = (requests) => requests.map(logLine).join("");

export const OPENROUTER_HEADER =
  "generation_id,created_at,cost_total,tokens_prompt,tokens_completion,tokens_cached,model_permaslug,api_key_name\n";

export const openRouterLine = ({ at, input, output, cached, id, model = "gpt-5.4", usd = 0 }) =>
  `${[
    id ?? `gen-${Math.floor(at / 1000)}-${at % 1000}x${input}x${output}`,
    iso(at).replace("T", " ").slice(0, -1),
    usd,
    input,
    output,
    cached || "",
    `openai/${model}-20260709`,
    PRIVATE,
  ]}\n`;

export const openRouterCsv = (requests) => OPENROUTER_HEADER + requests.map(openRouterLine).join("");

/** The buckets from `from` to `to`, with each request in that of its `at`. */
export function openAiBuckets(requests, from, to, widthMs = 60_000) {
  return Array.from({ length: Math.ceil((to - from) / widthMs) }, (_, index) => {
    const start = from + index * widthMs;
    const results = new Map();
    for (const { at, input, output, cached = 0, model = "gpt-5.4", key = PRIVATE } of requests) {
      if (at < start || at >= start + widthMs) continue;
      const sums = results.get(model + key) ?? [0, 0, 0, 0];
      results.set(model + key, [sums[0] + 1, sums[1] + input, sums[2] + output, sums[3] + cached, model, key]);
    }
    return {
      object: "bucket",
      start_time: start / 1000,
      end_time: (start + widthMs) / 1000,
      results: [...results.values()].map(([count, input, output, cached, model, key]) => ({
        num_model_requests: count,
        input_tokens: input,
        output_tokens: output,
        input_cached_tokens: cached,
        model: model && `${model}-2026-07-09`,
        api_key_id: key,
      })),
    };
  });
}

export const openAiPage = (data, more = false) =>
  JSON.stringify({ object: "page", data, has_more: more, next_page: more ? "next" : null }, null, 2);

/** Writes the files of a bill, and gives their paths. */
export function billFiles(...contents) {
  const names = contents.map((_, index) => `bill-${index + 1}`);
  const folder = folderWith(Object.fromEntries(names.map((name, index) => [name, contents[index]])));
  return names.map((name) => path.join(folder, name));
}

export const billFlags = (...contents) => billFiles(...contents).flatMap((file) => ["--bill", file]);
