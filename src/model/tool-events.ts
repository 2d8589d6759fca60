import type { Time } from "./source.ts";
import type { AgentAddress, ToolOutcome } from "./tool-call.ts";

/** What the model's item says about a call. */
export interface CallDetail {
  id: string | null;
  name: string;
  namespace: string | null;
  server: string | null;
  /** The program that it runs or, for a script, each program or tool that the script calls. */
  commands: readonly string[];
  file: string | null;
  /** The process or script, left running by an earlier call, that it polls or writes to. */
  polls: string | null;
  /** `hosted` is run by the provider inside the request, so no result follows. A `question` is answered by a person. */
  kind: "hosted" | "script" | "spawn" | "question" | "other";
  /** Whether the call asks for approval, may be held up for it by Codex's own rules, or never needs it. */
  approval: "asked" | "possible" | "never";
  /** The time after which Codex returns from the call, whether or not its command has ended. */
  longestMs: number | null;
  /** The agent that the arguments address. */
  target: string | null;
  /** The service tier that it starts a subagent with. */
  serviceTier: string | null;
  arguments: string | null;
}

export interface Failure {
  outcome: Exclude<ToolOutcome, "completed" | "unknown">;
  error: string;
  /** Whether it was refused by whoever was asked to approve it. */
  refused: boolean;
}

export interface ResultDetail {
  callId: string | null;
  ofScript: boolean;
  failure: Failure | null;
  exitCode: number | null;
  /** How long the tool ran, by the result's own account. It leaves out any wait before. */
  durationMs: number | null;
  /** The processes or scripts that go on after the call, under the names that later calls poll them by. */
  leftRunning: readonly string[];
  /** The agent that the call started. */
  spawned: string | null;
  text: string | null;
}

/** Who answers when a call needs approval. `reviewer` is a model, Codex's guardian. */
export type Approver = "person" | "reviewer" | "nobody";

/** The call that an event is about. A call that a script makes has an id of its own, and no item. */
export interface CallReference {
  callId: string;
  inScript: boolean;
}

/** What the records beside a call's two items say about it. */
export type ToolEvent =
  /** `startedAt` is before any wait for approval, and `durationMs` is without it. */
  | {
      kind: "tool-ended";
      call: CallReference;
      failure: Failure | null;
      exitCode: number | null;
      startedAt: Time;
      durationMs: number | null;
    }
  /** Stands just before the item of a hosted call, which may have no id itself. */
  | { kind: "hosted-tool-ended"; callId: string; startedAt: Time }
  | { kind: "agent-contact"; call: CallReference; agent: AgentAddress }
  | { kind: "approver"; approver: Approver | null };
