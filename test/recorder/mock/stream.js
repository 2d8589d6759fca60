// Plays one reply as server-sent events, or as the JSON body of /responses/compact.
import { setTimeout as sleep } from "node:timers/promises";
import { wireUsage } from "./billing.js";

const FASTER_MODEL = "gpt-5.6-luna";

function headersFor({ entry, reply, random, resetAt }) {
  return {
    "x-request-id": random.id("req"),
    "x-codex-primary-used-percent": (11 + entry.n * 0.5).toFixed(1),
    "x-codex-primary-window-minutes": 300,
    "x-codex-primary-reset-at": resetAt + 3 * 3600,
    "x-codex-secondary-used-percent": (37 + entry.n * 0.1).toFixed(1),
    "x-codex-secondary-window-minutes": 10_080,
    "x-codex-secondary-reset-at": resetAt + 4 * 86_400,
    "x-codex-primary-over-secondary-limit-percent": 20,
    ...(reply.safetyBuffering && {
      "x-codex-safety-buffering-enabled": "true",
      "x-codex-safety-buffering-faster-model": FASTER_MODEL,
    }),
  };
}

export function sendJson(response, status, body, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

export async function sendCompacted(response, exchange) {
  const { request, entry, items, random } = exchange;
  await sleep(random.int(200, 300));
  const kept = request.body.input.filter((item) => item.role === "user");
  const body = {
    id: entry.responseId,
    object: "response.compaction",
    output: [...kept, ...items],
    usage: wireUsage(entry.usage),
  };
  sendJson(response, 200, body, headersFor(exchange));
  Object.assign(entry, { outcome: "completed", usageSent: true });
}

export async function sendStream(response, exchange) {
  const { entry, reply, items, random } = exchange;
  const send = (type, fields) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  const finish = (type, outcome, fields) => {
    if (response.destroyed) return;
    send(type, { response: { id: entry.responseId, model: entry.model, ...fields } });
    response.end();
    Object.assign(entry, { outcome, usageSent: Boolean(fields.usage) });
  };
  const buffering = reply.safetyBuffering && { safety_buffering: reply.safetyBuffering };

  response.writeHead(200, { "content-type": "text/event-stream", ...headersFor(exchange) });
  send("response.created", { response: { id: entry.responseId }, ...buffering });
  await sleep(buffering ? 1500 : random.int(50, 150));
  if (reply.error) return finish("response.failed", "failed", { error: reply.error });

  for (const [index, item] of items.entries()) {
    const last = index === items.length - 1;
    if (item.type === "message") {
      send("response.output_item.added", { output_index: index, item: { ...item, content: [] } });
      send("response.output_text.delta", { item_id: item.id, delta: item.content[0].text, ...buffering });
    }
    if (item.type === "web_search_call") {
      send("response.output_item.added", {
        output_index: index,
        item: { type: item.type, id: item.id, status: "in_progress" },
      });
      await sleep(random.int(200, 400));
    }
    if (last && reply.during) await sleep(150).then(reply.during);
    if (last && reply.end === "hang") return;
    await sleep(random.int(15, 60));
    send("response.output_item.done", { output_index: index, item });
  }
  await sleep(random.int(10, 30));

  const usage = reply.omitUsage ? undefined : wireUsage(entry.usage);
  if (reply.end === "drop") {
    entry.outcome = "dropped";
    response.destroy();
  } else if (reply.end === "incomplete") {
    finish("response.incomplete", "failed", { incomplete_details: { reason: "max_output_tokens" }, usage });
  } else {
    finish("response.completed", "completed", { usage });
  }
  await reply.after?.();
}
