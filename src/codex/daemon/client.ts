import fs from "node:fs";
import net from "node:net";
import WebSocket from "ws";
import { VERSION } from "../../support/package.ts";
import { decodeNotification, type TurnNotification } from "../captures/notifications.ts";
import { asArray, asNumber, asObject, asString, type JsonObject, parseObject } from "../json.ts";
import type { DaemonAddress } from "./address.ts";

export interface ThreadStatus {
  threadId: string;
  /** Whether a turn is running. Codex's other statuses are `idle`, `notLoaded` and, after a failed turn, `systemError`. */
  active: boolean;
  /** A thread without a rollout, such as one that writes a title. It cannot be subscribed to. */
  ephemeral: boolean;
}

const isActive = (status: unknown): boolean => asObject(status).type === "active";

const STATUS_METHODS: unknown[] = ["thread/started", "thread/status/changed", "thread/closed"];

function decodeStatus({ method, params }: JsonObject): ThreadStatus | null {
  const { threadId, status, thread } = asObject(params);
  const started = asObject(thread);
  const id = asString(threadId ?? started.id);
  if (id === null || !STATUS_METHODS.includes(method)) return null;
  return { threadId: id, active: isActive(status ?? started.status), ephemeral: started.ephemeral === true };
}

/** All that this client ever asks. It has no way to answer a request, so it cannot approve anything. */
type Method = "initialize" | "thread/loaded/list" | "thread/read" | "thread/resume" | "thread/unsubscribe";

/**
 * Codex puts a client's name into the `originator` and User-Agent of every request that the daemon makes, also for
 * other clients' threads. This name, which Codex's own tooling uses, is exempt.
 */
const CLIENT_NAME = "codex_app_server_daemon";

/** Leaving the user's threads alone depends on the daemon's internals, which `npm run test:codex` checks on this version. */
export const TESTED_VERSION = "0.177.3";

export interface DaemonListener {
  /** Every client is told this, subscribed or not. */
  status(status: ThreadStatus): void;
  /** Only a thread's subscribers are told this. */
  turn(notification: TurnNotification): void;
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
  /** Null if the daemon's greeting does not give it. */
  codexVersion: string | null = null;
  readonly closed: Promise<void>;

  private constructor(
    private readonly socket: WebSocket,
    listener: DaemonListener,
  ) {
    socket.on("message", (data) => {
      const message = parseObject(data.toString()) ?? {};
      const id = asNumber(message.id);
      if (id !== null && !("method" in message))
        this.waiting.get(id)?.("error" in message ? null : asObject(message.result));
      if ("id" in message) return;
      const status = decodeStatus(message);
      const notification = decodeNotification(message);
      if (status) listener.status(status);
      if (notification) listener.turn(notification);
    });
    this.closed = new Promise((resolve) =>
      socket.on("close", () => {
        for (const answer of this.waiting.values()) answer(null);
        resolve();
      }),
    );
  }

  /** Null if nothing answers there. The signal closes the connection, which ends all its subscriptions. */
  static async connect(
    address: DaemonAddress,
    signal: AbortSignal,
    listener: DaemonListener,
  ): Promise<DaemonConnection | null> {
    let socket: WebSocket;
    try {
      socket = open(address);
    } catch {
      return null;
    }
    const close = () => socket.terminate();
    signal.addEventListener("abort", close);
    socket.on("close", () => signal.removeEventListener("abort", close));
    const opened = await new Promise((resolve) =>
      socket.on("open", () => resolve(true)).on("error", () => resolve(false)),
    );
    if (!opened) return null;
    const connection = new DaemonConnection(socket, listener);
    const clientInfo = { name: CLIENT_NAME, version: VERSION };
    const greeting = await connection.call("initialize", { clientInfo, capabilities: { experimentalApi: true } });
    if (!greeting) {
      close();
      return null;
    }
    socket.send(JSON.stringify({ method: "initialized" }));
    connection.codexVersion = /\/(\d+\.\d+\.\S+)/.exec(asString(greeting.userAgent) ?? "")?.[1] ?? null;
    return connection;
  }

  async loadedThreads(): Promise<string[]> {
    const threadIds: string[] = [];
    let cursor: unknown;
    do {
      const page = await this.call("thread/loaded/list", { cursor });
      threadIds.push(...asArray(page?.data).map(String));
      cursor = page?.nextCursor;
    } while (cursor);
    return threadIds;
  }

  /** Reading a thread's status, unlike subscribing to it, has no effect on the thread. */
  async statusOf(threadId: string): Promise<ThreadStatus | null> {
    const result = await this.call("thread/read", { threadId });
    const { status, ephemeral } = asObject(result?.thread);
    return result && { threadId, active: isActive(status), ephemeral: ephemeral === true };
  }

  /** Says whether the thread was still running a turn when Codex subscribed us. Null if Codex refused. */
  async subscribe(threadId: string): Promise<{ active: boolean } | null> {
    const result = await this.call("thread/resume", { threadId, excludeTurns: true });
    return result && { active: isActive(asObject(result.thread).status) };
  }

  unsubscribe(threadId: string): void {
    void this.call("thread/unsubscribe", { threadId });
  }

  /** Null for an error, a closed connection or no answer. */
  private call(method: Method, params: JsonObject): Promise<JsonObject | null> {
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
}
