import { lastPartOf } from "../support/words.ts";
import type { CounterReading } from "./counter.ts";
import type { Finding } from "./findings.ts";
import type { LimitReading } from "./limits.ts";
import type { Extras, Need } from "./needs.ts";
import type { Origin, Traits } from "./origin.ts";
import type { Source, Time } from "./source.ts";
import type { AgentAddress } from "./tool-call.ts";
import type { Turn } from "./turn.ts";

export type Relation = "root" | "fork" | "subagent" | "review" | "guardian";

/** Who a thread is, as the first line of its file says. */
export interface Identity {
  id: string;
  parentId: string | null;
  relation: Relation;
  createdAt: Time;
  /** A subagent's task name, else its nickname. */
  agentName: string | null;
  agentPath: string | null;
  cwd: string | null;
  codexVersion: string | null;
  origin: Origin;
  traits: Traits;
}

/** A thread, with what was read for some needs. A plain `Thread` is any thread. */
export type Thread<Needs extends Need = never> = Recorded & Pick<Extras, Needs>;

/** What every read gives. */
interface Recorded extends Identity {
  /** False where only a copied `session_meta` further down shows the parent. */
  headerNamesParent: boolean;
  source: Source;
  files: string[];
  /** The turns that the thread ran itself. */
  turns: Turn[];
  /** Where its own work begins, if it starts from another thread's history. */
  inheritance: Inheritance | null;
  /** Null if the files hold no running total. */
  counter: CounterReading | null;
  /** The subagents that it started. */
  spawned: (AgentAddress & { source: Source; serviceTier: string | null })[];
  /** The rate limits as its own `token_count` lines show them. A fork's copy of its parent's is left out. */
  limits: LimitReading[];
  findings: Finding[];
}

export interface Inheritance {
  evidence: "reference" | "marker" | "turn-ids" | "parent-file" | "siblings" | "timing";
  /** The turns copied into the file. None where the file only refers to its parent's. */
  turns: Turn[];
}

/** A file with no header and no id in its name has that name as its thread's id, and a name can be private. */
export const isNamedByFile = ({ id, source }: Pick<Thread, "id" | "source">): boolean => lastPartOf(source.file) === id;
