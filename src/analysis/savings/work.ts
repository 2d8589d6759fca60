// What a replay needs to know of a family. It is plain data without prices or text, so the cache can keep it.
import type { OnlyInTotal, Settings } from "../../model/request.ts";
import type { Time } from "../../model/source.ts";
import type { Relation } from "../../model/thread.ts";
import type { Usage } from "../../model/usage.ts";

/**
 * - `command-output`: of a command that the model called directly. `tool-output` is that of any other tool or a script.
 * - `instructions`: what else Codex puts at the start of a context.
 * - `kept-prompt`: an earlier prompt that a compaction left in the context.
 */
export type PartKind =
  "command-output" | "tool-output" | "agents-md" | "skills" | "instructions" | "prompt" | "kept-prompt" | "other";

/** An item of the context that some change treats in its own way. */
export interface Part {
  kind: PartKind;
  tokens: number;
  /** Of the text as it was sent, which can be less than the rollout holds. */
  bytes: number;
  /** For an output: whether the same command had given the same text before, and that was still in the context. */
  repeated: boolean;
}

/** A part that left the context without a compaction, as reasoning does at the next prompt. */
export interface DroppedPart {
  part: Part;
  /** The place of the step in which it had entered. */
  since: number;
}

/** What made a request run, where that was not the user's work. */
export type Cause = "polling" | "goal" | "hook" | "heartbeat";

interface AnyStep {
  settings: Settings;
  at: Time;
  cause: Cause | null;
}

/** A step that carries the thread's context. All its growth that no part accounts for is the same under any change. */
interface CarryingStep extends AnyStep {
  /** The size of that context. */
  context: number;
  added: readonly Part[];
  /** At the start of a turn that the user began: the time since the end of the turn before. */
  pauseMs: number | null;
}

export interface SampleStep extends CarryingStep {
  kind: "sample";
  usage: Usage;
  dropped: readonly DroppedPart[];
  /** For the first request of a context: the tokens of the tools and base instructions, which nothing moves or cuts. */
  base: number | null;
  isInFirstTurn: boolean;
}

export interface CompactionStep extends CarryingStep {
  kind: "compaction";
  /** Null where Codex recorded none. */
  usage: Usage | null;
  /**
   * The size at which Codex was set to compact, and the most that a setting could raise that to. Null if the size was
   * not the reason, as with `/compact` or a change of model.
   */
  limit: { inForce: number; highest: number } | null;
}

/** A request of which the file does not say what it held. No change touches it. */
export interface ApartStep extends AnyStep {
  kind: "apart";
  usage: Usage;
  onlyInTotal: OnlyInTotal | null;
}

export type WorkStep = SampleStep | CompactionStep | ApartStep;

/** How the thread's Codex compacts. A `local-uncached` request leaves out the tools, and so misses the cache. */
export type CompactionStyle = "remote" | "local" | "local-uncached";

export interface ThreadWork {
  relation: Relation;
  /** The model of the turn that started a subagent. */
  parentModel: string | null;
  compactionStyle: CompactionStyle;
  steps: WorkStep[];
  /** For each compaction with enough requests around it: how many more tokens were read again after it than before. */
  refetches: number[];
}

export interface FamilyWork {
  /** The id of its first thread. */
  id: string;
  threads: ThreadWork[];
}

export const isOutput = ({ kind }: Part): boolean => kind === "command-output" || kind === "tool-output";

/** Codex takes this many bytes for a token wherever it has to guess. */
export const BYTES_IN_TOKEN = 4;

/** The tokens of a part that is cut to some bytes. */
export const cutTo = (most: number, { tokens, bytes }: Part): number =>
  bytes > most ? Math.round((tokens * most) / bytes) : tokens;
