import type { AgentAddress } from "./tool-call.ts";

export interface CallDetail {
  id: string | null;
  name: string;
  command: string | null;
  /** The agent that the arguments address. */
  target: string | null;
  /** Run by the provider inside the request, so no result follows. */
  hosted: boolean;
  arguments: string | null;
}

export interface ResultDetail {
  callId: string | null;
  error: string | null;
  durationMs: number | null;
  /** The agent that the call started. */
  spawned: string | null;
  text: string | null;
}

/** What the events beside a call's two items say about it. */
export type ToolEvent =
  | { kind: "tool-ended"; callId: string; error: string | null }
  | { kind: "agent-contact"; callId: string; agent: AgentAddress };
