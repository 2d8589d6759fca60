import type { PlacedTurn } from "../model/family.ts";
import type { TimelineNeeds } from "../model/needs.ts";
import type { Thread } from "../model/thread.ts";
import type { Turn } from "../model/turn.ts";
import type { PlanMemory } from "./plan-memory.ts";
import type { PlannedSpan, SpanContext, Subject } from "./span.ts";

export interface PlanOptions {
  tracePer: "turn" | "session";
  content: boolean;
  /** Puts each turn's number and tokens into its span's name. */
  nameTurns: boolean;
  /** Adds the project's name and the git branch. */
  tagProject: boolean;
  /** Is added to every time. */
  shiftMs: number;
  /** A caller's span, under which finished turns stand. */
  parent: SpanContext | null;
  /** Sent beside every span, and so part of what an id stands for. */
  resource: Readonly<Record<string, string>>;
}

/** Asks for a part of the plan. Its spans are the same as in the whole, ids included. */
export interface PlanScope {
  /** A trace of a whole session always has all its turns. */
  isWanted?: (placed: PlacedTurn<TimelineNeeds>) => boolean;
  /** For a session that is planned again as it grows. `fresh` are all its turns that the memory may lack. */
  growth?: { memory: PlanMemory; fresh: readonly PlacedTurn<TimelineNeeds>[] };
}

/** The spans of one turn, or the one span of a session. */
export interface SpanGroup {
  thread: Thread<TimelineNeeds>;
  turn: Turn | null;
  spans: PlannedSpan[];
  /** What each of the spans stands for. Empty for a session's span. */
  subjects: readonly Subject[];
  /** In a trace of its own, because something in it can still change. */
  provisional: boolean;
}
