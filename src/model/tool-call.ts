import type { Source, Time } from "./source.ts";

export interface ToolCall {
  id: string | null;
  name: string;
  /** The program, if the call runs one. */
  command: string | null;
  source: Source;
  startedAt: Time;
  endedAt: Time;
  /** Whether a trace bundle gave the times. Otherwise they are those of the call's and the result's lines. */
  timed: boolean;
  error: string | null;
  /** The agents that it started or wrote to. */
  agents: readonly AgentAddress[];
  arguments: string | null;
  result: string | null;
}

/** Files name an agent by its thread's id, or by its path or the end of it. */
export interface AgentAddress {
  address: string;
  spawned: boolean;
}
