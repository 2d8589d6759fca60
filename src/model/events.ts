import type { Goal } from "./counter.ts";
import type { FindingCode } from "./findings.ts";
import type { ItemSize } from "./history.ts";
import type { ItemEvent, Prompt } from "./item-events.ts";
import type { RateLimits } from "./limits.ts";
import type { NoticeContent } from "./notice.ts";
import type { Origin } from "./origin.ts";
import type { CompactionMethod } from "./request.ts";
import type { Time } from "./source.ts";
import type { Identity } from "./thread.ts";
import type { ToolEvent } from "./tool-events.ts";
import type { TurnStatus, TurnTrigger } from "./turn.ts";
import type { Usage } from "./usage.ts";

export interface Header extends Identity {
  forkedFromId: string | null;
  /** Set if the file continues another one without copying it. */
  base: { rolloutId: string; endOrdinal: number } | null;
  /** Set if the file marks where its copied history ends. */
  firstOwnOrdinal: number | null;
  /** Written before Codex 0.34, when records had no envelope. Such a file has no usage and no times. */
  bare: boolean;
}

export interface TurnError {
  /** Codex's name for it, such as `usage_limit_exceeded`. */
  name: string;
  /** Set if it came from a compaction. */
  compaction: CompactionMethod | null;
}

export type EventBody =
  | { kind: "header"; header: Header }
  | {
      kind: "turn-started";
      turnId: string | null;
      ordinal: number | null;
      /** In whole seconds. It can lie well before the time on the line. */
      startedAt: Time;
      planMode: boolean;
      trigger: TurnTrigger | null;
      /** Taken over from another agent's session, so Codex made no request for it. */
      imported: boolean;
    }
  | {
      kind: "turn-ended";
      turnId: string | null;
      /** As the record has it. Older versions say `completed` of a turn that failed. */
      status: TurnStatus;
      error: TurnError | null;
      /** The record holds the model's last message. */
      answered: boolean;
      /** By a clock that stands still while the computer sleeps. */
      awakeMs: number | null;
    }
  /** Some versions write a turn's error as an event of its own, before an end that names none. */
  | { kind: "error"; error: TurnError }
  /** A start that `codex migrate-rollouts` made up. It opens no turn, and shows that the file was migrated. */
  | { kind: "migrated-turn"; ordinal: number | null }
  | { kind: "turn-context"; model: string | null; effort: string | null; realtime: boolean }
  /** The settings that a price depends on. A thread can be resumed with another provider than its header names. */
  | { kind: "service-tier"; serviceTier: string | null; provider: Pick<Origin, "provider" | "localProvider"> | null }
  /** Before 0.34, Codex wrote one after each batch of items. */
  | { kind: "checkpoint" }
  /** `migrated` marks a prompt that `codex migrate-rollouts` rewrote. */
  | ({ kind: "prompt"; migrated?: true } & Prompt)
  | ItemEvent
  /** A sign that a response is streaming, in versions that write its items only when it has ended. */
  | { kind: "progress" }
  | ToolEvent
  /** A `token_count`. Its usage is as the file has it, even where the provider's numbers do not add up. */
  | { kind: "count"; total: Usage; last: Usage; window: number | null; limits: RateLimits | null }
  /** A `token_count` without `info`, written before the process had any usage. */
  | { kind: "empty-count"; limits: RateLimits | null }
  /** Null when the goal was cleared. */
  | { kind: "goal"; goal: Goal | null }
  | {
      kind: "usage-record";
      usage: Usage;
      threadId: string | null;
      turnId: string | null;
      responseId: string | null;
      model: string | null;
    }
  | {
      kind: "compacted";
      /** The model wrote the summary as text. Otherwise the provider compacted the history. */
      local: boolean;
      /** A fresh context window that took no summary, and so no request. */
      newWindow?: boolean;
      responseId: string | null;
      items: ItemSize[];
    }
  | { kind: "compaction-ended"; startedAt: Time }
  /** The user went back, and this many turns left the history. */
  | { kind: "rollback"; turns: number }
  | { kind: "review-started"; turnId: string | null }
  | { kind: "review-ended" }
  | { kind: "realtime"; active: boolean }
  | { kind: "notice"; notice: NoticeContent }
  /** Something on this line that could not be read or counted. It becomes a finding. */
  | { kind: "damage"; code: FindingCode; message: string };

export type Body<Kind extends EventBody["kind"]> = Extract<EventBody, { kind: Kind }>;

/** Takes what a rollout says, in terms that no longer depend on the Codex version that wrote it. */
export interface EventSink {
  accept(event: EventBody, line: number, at: Time): void;
}
