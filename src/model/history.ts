import type { Request } from "./request.ts";
import type { Source } from "./source.ts";
import type { ToolCall } from "./tool-call.ts";
import type { Turn } from "./turn.ts";

export const CATEGORIES = [
  "instructions",
  "environment",
  "realtime",
  "inherited",
  "summary",
  "user",
  "assistant",
  "reasoning",
  "tool-call",
  "tool-output",
  "image",
  "unattributed",
] as const;

export type Category = (typeof CATEGORIES)[number];

/** What is kept of a history item's content. */
export interface ItemSize {
  category: Category;
  /** A guess in tokens, used to share out growth that was recorded. */
  weight: number;
  /** The most tokens that this content could come to. */
  ceiling: number;
  /** The start of its text. */
  label: string | null;
}

export const UNKNOWN_SUMMARY: ItemSize = {
  category: "summary",
  weight: 0,
  ceiling: Number.POSITIVE_INFINITY,
  label: null,
};

/** What entered and left the context, and the requests that carried it, in the order of the file. */
export type HistoryEntry =
  | {
      kind: "item";
      size: ItemSize;
      source: Source;
      turn: Turn | null;
      writtenBy: Request | null;
      call: ToolCall | null;
    }
  | { kind: "request"; request: Request }
  | { kind: "install"; items: ItemSize[]; source: Source; turn: Turn }
  | { kind: "rollback"; turns: Turn[] }
  /** Everything before this was copied from another thread. */
  | { kind: "own-work" };
