import fs from "node:fs";
import net from "node:net";
import WebSocket from "ws";
import { NAME, VERSION } from "../../support/package.ts";
import { asNumber, asObject, type JsonObject, parseObject } from "../json.ts";

export type DaemonAddress = { socketPath: string } | { url: string };

/** All that an observer ever asks. It has no way to answer a request, so it cannot approve anything. */
type Method = "initialize" | "thread/loaded/list" | "thread/resume" | "thread/unsubscribe";

export interface DaemonListener {
  notification(message: JsonObject): void;
  closed(): void;
}

const ANSWER_MS = 10_000;

function open(address: DaemonAddress): WebSocket {
  const options = { perMessageDeflate: false, handshakeTimeout: ANSWER_MS };
  if ("url" in address) return new WebSocket(address.url, options);
  // Where the home's path is too long for a socket, Codex leaves a link to one elsewhere.
  const socketPath = fs.realpathSync(address.socketPath);
  return new WebSocket("ws://localhost/", { ...options, createConnection: () => net.connect(socketPath) });
}

/** A connection to Codex's app server: JSON-RPC, one message a text frame. */
export class DaemonConnection {
  private readonly waiting = new Map<number, (result: JsonObject | null) => void>();
  private lastId = 0;

  private constructor(
    private readonly socket: WebSocket,
    listener: DaemonListener,
  ) {
    socket.on("message", (data) => {
      const message = parseObject(data.toString()) ?? {};
      const id = asNumber(message.id);
      if (!("id" in message)) listener.notification(message);
      else if (id !== null && !("method" in message))
        this.waiting.get(id)?.("error" in message ? null : asObject(message.result));
    });
    socket.on("close", () => {
      for (const answer of this.waiting.values()) answer(null);
      listener.closed();
    });
  }

  /** Null if nothing answers there. */
  static async connect(
    address: DaemonAddress,
    listener: DaemonListener,
    signal: AbortSignal,
  ): Promise<DaemonConnection | null> {
    let socket: WebSocket;
    try {
      socket = open(address);
    } catch {
      return null;
    }
    const giveUp = () => socket.terminate();
    signal.addEventListener("abort", giveUp);
    try {
      const opened = await new Promise((resolve) =>
        socket.on("open", () => resolve(true)).on("error", () => resolve(false)),
      );
      if (!opened) return null;
      const connection = new DaemonConnection(socket, listener);
      const clientInfo = { name: NAME, title: NAME, version: VERSION };
      const ready = await connection.call("initialize", { clientInfo, capabilities: { experimentalApi: true } });
      if (ready) socket.send(JSON.stringify({ method: "initialized" }));
      else giveUp();
      return ready && connection;
    } finally {
      signal.removeEventListener("abort", giveUp);
    }
  }

  /** Null for an error, a closed connection or no answer. */
  call(method: Method, params: JsonObject): Promise<JsonObject | null> {
    const id = ++this.lastId;
    return new Promise((resolve) => {
      const timer = setTimeout(() => answer(null), ANSWER_MS);
      const answer = (result: JsonObject | null) => {
        clearTimeout(timer);
        this.waiting.delete(id);
        resolve(result);
      };
      this.waiting.set(id, answer);
      this.socket.send(JSON.stringify({ id, method, params }), (error) => error && answer(null));
    });
  }

  close(): void {
    this.socket.terminate();
  }
}
