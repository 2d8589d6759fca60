import { once } from "node:events";
import http from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const message = (text) => ({ type: "message", role: "assistant", id: "msg", content: [{ type: "output_text", text }] });
const command = (call_id) => ({
  type: "function_call",
  name: "exec_command",
  arguments: '{"cmd":"echo hello"}',
  call_id,
});

/**
 * A Responses API on loopback that plays one scripted reply for each request, and keeps a ledger of what it sent.
 * A reply is `{ usage: [input, output], notices, calls, hangs }`, where a notice is the value of `safety_buffering`.
 */
export async function startMock(replies) {
  const sent = [];
  const server = http.createServer(async (request, response) => {
    await buffer(request);
    if (request.method !== "POST" || !request.url.endsWith("/responses")) return response.writeHead(404).end();
    const {
      usage: [input, output],
      notices = [],
      calls = false,
      hangs = false,
    } = replies[sent.length];
    const id = `resp_${sent.length}`;
    const { originator, "user-agent": userAgent, "x-codex-turn-metadata": metadata } = request.headers;
    sent.push({ turnId: JSON.parse(metadata).turn_id, total: input + output, notices, originator, userAgent });
    const send = (type, fields) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);

    response.writeHead(200, {
      "content-type": "text/event-stream",
      "x-codex-safety-buffering-faster-model": "from-header",
    });
    send("response.created", { response: { id } });
    if (hangs) return response;
    // A real server takes this long too. A watcher subscribes in the meantime.
    await sleep(500);
    for (const notice of notices) send("response.in_progress", { safety_buffering: notice });
    await sleep(100);
    if (!calls) {
      send("response.output_item.added", { item: { ...message(""), content: [] } });
      send("response.output_text.delta", { item_id: "msg", delta: "Done." });
    }
    send("response.output_item.done", { item: calls ? command(`call_${id}`) : message("Done.") });
    send("response.completed", {
      response: { id, usage: { input_tokens: input, output_tokens: output, total_tokens: input + output } },
    });
    return response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, sent };
}
