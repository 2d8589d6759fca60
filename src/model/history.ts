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
  "agent-message",
  "assistant",
  "reasoning",
  "tool-call",
  "tool-output",
  "image",
  "unattributed",
] as const;

export type Category = (typeof CATEGORIES)[number];

/** What is kept of one part of an item in the conversation. */
export interface ItemSize {
  category: Category;
  /** A guess at its tokens. It only serves to share out the growth of the input, which is recorded. */
  weight: number;
  /** The most tokens that this content could come to. */
  ceiling: number;
  /** Our own name for a part that Codex adds, such as "AGENTS.md". It holds nothing of the conversation. */
  name: string | null;
  /** The start of its text. */
  label: string | null;
}

/** The ceiling of content that cannot be read. Unlike `Infinity`, a whole number takes no memory of its own. */
export const NO_CEILING = 1_000_000_000;

/** A compaction's summary that the file does not hold. */
export const UNKNOWN_SUMMARY: ItemSize = {
  category: "summary",
  weight: 0,
  ceiling: NO_CEILING,
  name: null,
  label: null,
};

export type SetupKind = "instructions" | "tools" | "settings";

export interface ItemEntry {
  kind: "item";
  size: ItemSize;
  source: Source;
  turn: Turn | null;
  /** The request that the model answered with this item. Null for what the model was given. */
  writtenBy: Request | null;
  call: ToolCall | null;
}

/** A request, with what its response did. It stands before the items of that response. */
export interface RequestEntry {
  kind: "request";
  request: Request;
  /** The line of the response's first tool call. */
  firstCall: Source | null;
  /** The fingerprints of all its calls in one. `NO_FINGERPRINT` if it made none, or a long one. */
  fingerprint: number;
  /** The line of its first hosted web search. */
  search: Source | null;
}

/** Codex replaced the whole history with these items. */
export interface InstallEntry {
  kind: "install";
  items: ItemSize[];
  source: Source;
  turn: Turn;
}

/**
 * What entered and left the context, and the requests that carried it, in the order of the file. Items are listed only
 * at `Detail.items`, and everything else from `Detail.turns` on.
 */
export type HistoryEntry =
  | ItemEntry
  | RequestEntry
  | InstallEntry
  | { kind: "rollback"; turns: Turn[] }
  /** The user spoke, to begin a turn or to steer one. */
  | { kind: "prompt" }
  | { kind: "setup-change"; of: SetupKind }
  /** Everything before this was copied from another thread. */
  | { kind: "own-work" };

/** What the file shows at the place where the cache was lost. docs/context.md describes each. */
export type MissCause =
  | "compaction"
  | "fork"
  | "model-change"
  | "effort-change"
  | `${SetupKind}-change`
  | "reasoning-dropped"
  | "history-shrank"
  | "resume"
  | "pause"
  | "no-change";

/** The part of a request's input in which its cached tokens end. */
export interface CachedPart {
  part: "nothing" | "instructions" | "inherited" | "compaction" | "turn";
  /** For `turn`, that turn. For `compaction`, the turn of the compaction. */
  turn: Turn | null;
}

/** A request that paid the full price for input that an earlier request had already sent. */
export interface CacheMiss {
  request: Request;
  turn: Turn;
  /** What was sent before and yet was not cached. */
  missedTokens: number;
  /** The missed tokens and the request's new content together. */
  uncachedTokens: number;
  cause: MissCause;
  cachedUpTo: CachedPart;
  /** The time since the end of the request before. */
  pauseMs: number | null;
}

export interface ItemList {
  readonly length: number;
}

export const NO_ITEMS: ItemList = { length: 0 };
