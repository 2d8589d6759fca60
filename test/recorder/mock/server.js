// A loopback Responses API that answers from the ledger's script and writes every bill back into it.
import { once } from "node:events";
import http from "node:http";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Billing } from "./billing.js";
import { seeded } from "./random.js";
import { acceptRealtime } from "./realtime.js";
import { readRequest } from "./request.js";
import { sendCompacted, sendJson, sendStream } from "./stream.js";

export async function startMock(ledger, { seed, cacheWrites }) {
  const random = seeded(seed);
  const billing = new Billing(random, { cacheWrites });
  const resetAt = Math.floor(Date.now() / 1000);

  const server = http.createServer(async (incoming, response) => {
    if (incoming.method !== "POST" || !incoming.url.startsWith("/v1/responses")) return sendJson(response, 404, {});
    const request = readRequest(incoming, await readText(incoming));
    const { entry, turn, reply } = ledger.open(request);
    if (reply.status) {
      entry.outcome = "failed";
      await sleep(random.int(50, 120));
      return sendJson(response, reply.status, { error: reply.error });
    }
    entry.responseId = random.id("resp");
    const items = await Promise.all((reply.items ?? []).map((item) => item({ request, random, ledger, turn })));
    if (!reply.error) entry.usage = billing.bill(request, items, reply);
    const send = request.compaction === "endpoint" ? sendCompacted : sendStream;
    await send(response, { request, entry, reply, items, random, resetAt });
  });

  // Status 426 makes Codex fall back from its WebSocket transport to HTTP.
  server.on("upgrade", (incoming, socket) => {
    socket.on("error", () => socket.destroy());
    if (incoming.url.includes("/responses")) socket.end("HTTP/1.1 426 Upgrade Required\r\ncontent-length: 0\r\n\r\n");
    else acceptRealtime(incoming, socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}
