// What `inspect savings` gives to programs. The table, the Markdown and the page are all made from this document.
import type { Change } from "../../analysis/savings/changes/changes.ts";
import type { DrainCode } from "../../analysis/savings/drains.ts";
import type { Savings } from "../../analysis/savings/savings.ts";
import type { ChangeOutcome, Drain } from "../../analysis/savings/workload.ts";
import type { Finding } from "../../model/findings.ts";
import {
  type CostDocument,
  costDocument,
  type FindingDocument,
  findingDocument,
  type UsageDocument,
  usageDocument,
} from "../kit/document.ts";

export interface SessionShareDocument {
  /** The id of the session's first thread. */
  threadId: string;
  /** Its part in the saving or the drain, as a share of the cost of all sessions. */
  share: number;
}

/** The same work under other settings. It is a replay, and enters no total. */
export interface ReplayDocument {
  /** With the requests of the compactions that the replay adds. */
  usage: UsageDocument;
  compactions: number;
  /** Of the recorded cost, up to 1, if the model had done just the same. Negative if the cost had risen. */
  savedShare: number;
  /** What is left of that once the model has fetched again what it lacks. Null where nobody has measured that. */
  likelySavedShare: number | null;
  /** Up to three, with the largest saving first. */
  sessions: SessionShareDocument[];
}

export interface ChangeDocument extends ReplayDocument {
  /** As `--try` takes it. */
  try: string;
  title: string;
  /** The line for `config.toml`. Null for a habit. */
  config: string | null;
  givesUp: string;
}

/** What took a share of the cost, and cannot be replayed away. */
export interface DrainDocument {
  code: DrainCode;
  title: string;
  /** Of the recorded cost, up to 1. Drains and changes overlap. */
  share: number;
  /** What users have confirmed to help. Null if nothing is known to. */
  remedy: string | null;
  note: string | null;
  /** Up to three, with the largest share first. */
  sessions: SessionShareDocument[];
}

export interface SavingsDocument {
  schemaVersion: 1;
  /** How many sessions have a request in the period. */
  sessions: number;
  recorded: UsageDocument;
  recordedCompactions: number;
  /** In shares, a model without a price is weighed by the other models' input price. Here it is left out. */
  cost: CostDocument;
  /** Under all of `--try` together. Without it, this is what was recorded. */
  tried: ReplayDocument;
  /** Each `--try` alone, or else the changes that are recommended. The largest saving comes first. */
  changes: ChangeDocument[];
  /** The recommended changes together. Null with fewer than two, and with `--try`. */
  together: ReplayDocument | null;
  /** The largest first. Empty with `--try`. */
  drains: DrainDocument[];
  /** The keys that are not recommended only because `config.toml` sets them by now. */
  alreadySet: string[];
  /** What is taken to be read again after each added compaction. */
  refetch: {
    tokens: number;
    /** How many of these sessions' compactions that is worked out from. 0 if it is the figure of published rollouts. */
    ownCompactions: number;
  };
  findings: FindingDocument[];
}

/** The order in which costs are added up moves only the digits after these. */
const rounded = (share: number): number => Number(share.toFixed(6));

const sessionsOf = ({ sessions }: ChangeOutcome | Drain): SessionShareDocument[] =>
  sessions.map(({ threadId, share }) => ({ threadId, share: rounded(share) })).filter(({ share }) => share > 0);

function replayDocument(outcome: ChangeOutcome): ReplayDocument {
  const { usage, compactions, share, likelyShare } = outcome;
  return {
    usage: usageDocument(usage),
    compactions,
    savedShare: rounded(share),
    likelySavedShare: likelyShare === null ? null : rounded(likelyShare),
    sessions: sessionsOf(outcome),
  };
}

const changeDocument = ({ kind, value }: Change, outcome: ChangeOutcome): ChangeDocument => ({
  try: `${kind.key}=${value}`,
  title: kind.title(value),
  config: kind.isSetting ? `${kind.key} = ${value}` : null,
  givesUp: kind.givesUp,
  ...replayDocument(outcome),
});

function drainDocument(drain: Drain): DrainDocument {
  const { code, title, remedy, note = null } = drain.kind;
  return { code, title, share: rounded(drain.share), remedy, note, sessions: sessionsOf(drain) };
}

export function savingsDocument(savings: Savings, findings: readonly Finding[]): SavingsDocument {
  const { sessions, recorded, tried, changes, together, drains, alreadySet, refetch } = savings;
  return {
    schemaVersion: 1,
    sessions,
    recorded: usageDocument(recorded.usage),
    recordedCompactions: recorded.compactions,
    cost: costDocument(recorded.cost),
    tried: replayDocument(tried),
    changes: changes.flatMap((outcome) => outcome.changes.map((change) => changeDocument(change, outcome))),
    together: together && replayDocument(together),
    drains: drains.map(drainDocument),
    alreadySet: alreadySet.map(({ key }) => key),
    refetch: { tokens: refetch.tokens, ownCompactions: refetch.ownCompactions },
    findings: findings.map(findingDocument),
  };
}
