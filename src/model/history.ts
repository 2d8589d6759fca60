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

export const LABEL_CHARACTERS = 100;

/** What is kept of one part of an item in the conversation. */
export interface ItemSize {
  category: Category;
  /** A guess at its tokens. It only serves to share out the growth of the input, which is recorded. */
  weight: number;
  /** The most tokens that this content could come to. */
  ceiling: number;
  /** The length of its text in UTF-8, by which Codex cuts it. Zero for what is no text. */
  bytes: number;
  /** Our own name for a part that Codex adds, such as "AGENTS.md". It holds nothing of the conversation. */
  name: string | null;
  /** The MCP server that it calls, comes from, or describes the tools of. */
  server: string | null;
  /** The start of its text, with one character more than `LABEL_CHARACTERS` if it goes on. */
  label: string | null;
}

/** The names of the parts in which Codex lists the skills, and gives the text of one. */
export const SKILL_PARTS = { list: "list of skills", one: "skill" } as const;

/** The ceiling of content that cannot be read. Unlike `Infinity`, a whole number takes no memory of its own. */
export const NO_CEILING = 1_000_000_000;

/** A compaction's summary that the file does not hold. */
export const UNKNOWN_SUMMARY: ItemSize = {
  category: "summary",
  weight: 0,
  ceiling: NO_CEILING,
  bytes: 0,
  name: null,
  server: null,
  label: null,
};

export type SetupKind = "instructions" | "tools" | "settings";

/** What the context needs to know of a tool call. Calls that are alike in all of this share one object. */
export type CallKind = Pick<ToolCall, "name" | "server" | "command" | "otherCommands" | "file" | "outcome">;

/** One part of one item of the conversation. A tool's output has the label of its call. */
export interface ItemEntry extends ItemSize {
  source: Source;
  turn: Turn | null;
  /** The request that the model answered with this item. Null for what the model was given. */
  writtenBy: Request | null;
  /** For a tool's output: the request that called the tool. */
  calledBy: Request | null;
  /** A call's own item has the outcome `unknown`. */
  call: CallKind | null;
  /** The line of that call, or 0. */
  callLine: number;
}

/** A thread's items in the order of the file. They are stored packed, so `at` makes a new object each time. */
export interface ItemList {
  readonly length: number;
  at(index: number): ItemEntry;
  weightAt(index: number): number;
}

export const NO_ITEMS: ItemList = {
  length: 0,
  at: (index) => {
    throw new RangeError(`there is no item ${index}`);
  },
  weightAt: () => 0,
};

/** An entry's place among the items: this many of them stand before it. */
interface AfterItems {
  itemsBefore: number;
}

/** A request, with what its response did. It stands before the items of that response. */
export interface RequestEntry extends AfterItems {
  kind: "request";
  request: Request;
  /** The line of the response's first tool call, or 0. It is in the file of the request. */
  callLine: number;
  /** That call, where it was read. */
  call: CallKind | null;
  /** The fingerprints of all its calls in one. `NO_FINGERPRINT` if it made none, or a long one. */
  fingerprint: number;
  /** Its first hosted web search. */
  search: { source: Source; call: CallKind | null } | null;
}

/** Codex replaced the whole history with these items. */
export interface InstallEntry extends AfterItems {
  kind: "install";
  items: ItemSize[];
  source: Source;
  turn: Turn;
}

/** A thread's requests and all that changed its context between them, but for new items, in the order of the file. */
export type HistoryEntry =
  | RequestEntry
  | InstallEntry
  /** `from` is the first line that left the context, where that is not simply all of the turns. */
  | ({ kind: "rollback"; turns: Turn[]; from: Source | null } & AfterItems)
  /** Everything before this was copied from another thread. */
  | ({ kind: "own-work" } & AfterItems)
  /** The user spoke, to begin a turn or to steer one. */
  | { kind: "prompt" }
  | { kind: "effort-appended" }
  | { kind: "setup-change"; of: SetupKind };

/** What the file shows at the place where the cache was lost. docs/methods.md describes each. */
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
