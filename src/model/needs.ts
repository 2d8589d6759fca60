// Every read gives a thread's turns, requests, usage and findings, and they are the same whatever else is read.
// The rest takes time or memory, so a command asks for it, and the types show it nothing that it did not ask for.
import type { CountLine, GoalReading } from "./counter.ts";
import type { HistoryEntry, ItemList } from "./history.ts";
import type { CallLists } from "./tool-call.ts";

/** What each need adds to a thread. None of them depends on another. */
export interface Extras {
  /** Its requests, and what changed the context between them. Cache misses and polling are found from this. */
  history: HistoryEntry[];
  /** Every tool call, with its times and its outcome. */
  calls: CallLists;
  /** The size of every item of the conversation. */
  items: ItemList;
  /** Every `token_count` that holds usage, as it was written, with repeats and copied history. */
  counts: readonly CountLine[];
  /** Its goal, each time that the user or the model changed it. */
  goals: GoalReading[];
}

export type Need = keyof Extras;

export const ALL_NEEDS = ["history", "calls", "items", "counts", "goals"] as const satisfies Need[];

/** What it takes to say what happened when: in a turn's report, a waterfall or a trace. */
export const TIMELINE_NEEDS = ["history", "calls"] as const;
export type TimelineNeeds = (typeof TIMELINE_NEEDS)[number];

export interface ReadOptions<Needs extends Need = Need> {
  needs: readonly Needs[];
  /** Keep the start of answers, tool arguments and tool results. */
  content: boolean;
  /** Keep every prompt in full, as searching in them needs. */
  wholePrompts?: boolean;
  /** Parse every line in full. It is several times slower, and also finds damage that leaves a line's brackets whole. */
  thorough?: boolean;
}

export const USAGE_ONLY: ReadOptions<never> = { needs: [], content: false };

/** An item is named after the call that made it, so sizing the items reads the calls too. It does not keep them. */
export const readsCalls = (needs: readonly Need[]): boolean => needs.includes("calls") || needs.includes("items");
