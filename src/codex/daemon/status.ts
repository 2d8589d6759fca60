import { asObject, asString, type JsonObject } from "../json.ts";

export interface ThreadStatus {
  threadId: string;
  /** Whether a turn is running. Codex's other statuses are `idle`, `notLoaded` and, after a failed turn, `systemError`. */
  active: boolean;
  /** A thread without a rollout, such as one that writes a title. It cannot be subscribed to. */
  ephemeral: boolean;
}

export const isActive = (status: unknown): boolean => asObject(status).type === "active";

const STATUS_METHODS: unknown[] = ["thread/started", "thread/status/changed", "thread/closed"];

export function decodeStatus({ method, params }: JsonObject): ThreadStatus | null {
  const { threadId, status, thread } = asObject(params);
  const started = asObject(thread);
  const id = asString(threadId ?? started.id);
  if (id === null || !STATUS_METHODS.includes(method)) return null;
  return { threadId: id, active: isActive(status ?? started.status), ephemeral: started.ephemeral === true };
}
