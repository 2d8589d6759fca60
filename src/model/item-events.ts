import type { ItemSize, SetupKind } from "./history.ts";
import type { CallDetail, ResultDetail } from "./tool-events.ts";
import type { TurnTrigger } from "./turn.ts";

/** The model writes reasoning, answers and calls. It is given results and other input. */
export type ItemRole = "reasoning" | "answer" | "call" | "result" | "input";

export type Sender = "goal" | "hook" | "agent";

export interface Prompt {
  text: string;
  /** Null if the text does not show where it came from. */
  trigger: TurnTrigger | null;
}

export interface ItemDetail {
  /** One for each part of the item. Empty unless the `items` are needed. */
  sizes: ItemSize[];
  call?: CallDetail;
  result?: ResultDetail;
  text?: string;
}

/** The fingerprint of a call that is too long to be a poll. */
export const NO_FINGERPRINT = 0;

/** The fingerprint of every call that only waits. Any other is odd. */
export const WAITING = 2;

/** An item of the conversation. */
export interface Item {
  kind: "item";
  role: ItemRole;
  detail: ItemDetail | null;
  /** For a call: a number that is equal for calls that differ in no more than a timeout or a session id. */
  fingerprint?: number;
  /** Marks a hosted web search, whose results the model reads although no line holds them. */
  searchesWeb?: true;
  /** For the instructions about permissions: whether a guardian reviews calls. Before 0.144 nothing else says so. */
  hasGuardian?: boolean;
  /** A command that the user ran, as it was typed: `!pwd`. */
  shellCommand?: string;
  /** Who wrote an input that neither the user nor Codex itself did. It is there whatever the needs. */
  sender?: Sender;
  /** Set if the input is a prompt that no other record holds. It is there whatever the needs. */
  prompt?: Prompt;
}

/** One of the things that Codex builds the start of every request from, such as the approval policy. */
export interface SetupPart {
  name: string;
  kind: SetupKind;
  /** Only ever compared with the part's earlier value. Null if the line says no more than that it changed. */
  value: string | null;
}

export type ItemEvent =
  | Item
  | { kind: "setup"; parts: readonly SetupPart[] }
  /** Codex told the model its effort in an item, which leaves the start of the request as it was. */
  | { kind: "effort-appended" };
