import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { WebSocketServer } from "ws";

export const socketOf = (home) => path.join(home, "app-server-control/app-server-control.sock");

/** A stand-in for Codex's daemon, which keeps every message that it is sent. `statuses` has its loaded threads. */
export async function startDaemon(home, statuses = {}, version = "0.177.3") {
  fs.mkdirSync(path.dirname(socketOf(home)), { recursive: true });
  const server = http.createServer();
  const sockets = new WebSocketServer({ server });
  const received = [];
  function resultOf({ method, params }) {
    if (method === "initialize") return { userAgent: `codex_cli_rs/${version} (Linux; x86_64)` };
    if (method === "thread/loaded/list") return { data: Object.keys(statuses) };
    return { thread: { status: { type: statuses[params.threadId] } } };
  }
  sockets.on("connection", (socket) =>
    socket.on("message", (data) => {
      const message = JSON.parse(data);
      received.push(message);
      if (message.id) socket.send(JSON.stringify({ id: message.id, result: resultOf(message) }));
    }),
  );
  await once(server.listen(socketOf(home)), "listening");
  function send(message) {
    for (const client of sockets.clients) client.send(JSON.stringify(message));
  }
  return {
    received,
    send,
    clients: () => sockets.clients.size,
    /** What was asked about one thread, in order: "read", "resume" or "unsubscribe". */
    asked: (threadId) =>
      received.filter(({ params }) => params?.threadId === threadId).map(({ method }) => method.split("/")[1]),
    setStatus(threadId, type) {
      statuses[threadId] = type;
      send({ method: "thread/status/changed", params: { threadId, status: { type } } });
    },
    close() {
      for (const client of sockets.clients) client.terminate();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}
