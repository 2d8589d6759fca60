import type { Interval, Source } from "./source.ts";
import type { Usage } from "./usage.ts";

/** Why a request that left traces has no numbers. */
export type MissingUsage = "compaction" | "cut-short" | "interrupted" | "no-usage" | "unfinished";

/** Why the running total alone holds a request's usage. After a `migration`, it can be that of several requests. */
export type OnlyInTotal = "interrupted" | "compaction" | "migration";

/** What was in force when a request was sent. Requests share one object until something changes. */
export interface Settings {
  readonly model: string | null;
  readonly effort: string | null;
  readonly serviceTier: string | null;
  /** The provider's name in the user's configuration, and whether it runs the model on the user's own machine. */
  readonly provider: string | null;
  readonly local: boolean;
}

export interface Request extends Interval {
  phase: "sample" | "compact";
  settings: Settings;
  usage: Usage | null;
  missing: MissingUsage | null;
  /** Set if its usage was worked out from a rise of the running total, since no line gives it. */
  onlyInTotal: OnlyInTotal | null;
  /** The size of the context before an unrecorded request: an estimate of its input, which enters no total. */
  estimatedInput: number | null;
  responseId: string | null;
  /** The rate-limit bucket that its `token_count` names. */
  limitId: string | null;
  /** The turn would have ended before this request, had a stop hook not sent it on. */
  causedByHook: boolean;
  /** The line with its usage, or else its first trace. */
  source: Source;
}

export const UNKNOWN_SETTINGS: Settings = {
  model: null,
  effort: null,
  serviceTier: null,
  provider: null,
  local: false,
};

/** A request as it is first seen, with no usage and no times. */
export function unrecordedRequest(
  settings: Settings,
  missing: MissingUsage,
  estimatedInput: number | null,
  source: Source,
): Request {
  return {
    phase: missing === "compaction" ? "compact" : "sample",
    settings,
    usage: null,
    missing,
    onlyInTotal: null,
    estimatedInput,
    responseId: null,
    limitId: null,
    causedByHook: false,
    source,
    startedAt: null,
    endedAt: null,
    timing: "unknown",
  };
}

export interface HistorySize {
  items: number;
  bytes: number;
}

export type CompactionMethod = "local" | "remote";

export interface Compaction {
  /** The compact phase: the provider turns the history that was sent into a summary. */
  request: Request;
  /** The install phase: Codex replaces its history. Null if the compaction failed. */
  install: Install | null;
  /** `local`: the model wrote the summary as text. `remote`: the provider compacted. Null if a failure hides which. */
  method: CompactionMethod | null;
  /** Why it failed, named as a turn's error is. Null if it was installed, or if the file does not say. */
  error: string | null;
  contextBefore: number | null;
  sent: HistorySize | null;
}

/** With Codex's feature `token_budget`, a full context is dropped without a summary: an install with no request. */
export interface NewWindow {
  install: Install;
  contextBefore: number | null;
}

export interface Install extends Interval {
  source: Source;
  /** Codex's own guess at the size of what it installed. */
  estimatedTokens: number | null;
  installed: HistorySize | null;
}
