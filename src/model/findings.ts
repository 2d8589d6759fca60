import type { Source } from "./source.ts";

/** A warning means that a total may be short, or that a file is not as Codex meant it. A note only explains. */
export type Severity = "warning" | "note";

const note = (help: string) => ({ severity: "note", damage: false, help }) as const;
const warning = (help: string) => ({ severity: "warning", damage: false, help }) as const;

/** A warning that also fails `explain --check`. */
const damage = (help: string) => ({ severity: "warning", damage: true, help }) as const;

export const FINDING_KINDS = {
  "torn-line": damage("whole records were kept; if Codex is still writing, run again later"),
  "joined-records": damage("every record was read; tools that parse line by line lose them all"),
  "oversized-line": damage(
    "the other lines were counted; Codex writes no such line, so look at where the file came from",
  ),
  "nul-bytes": damage("whole records were kept; what the NUL bytes replaced is lost"),
  "invalid-usage": damage("the record was not counted; compare the file with its original"),
  "cut-archive": damage("records up to here were kept; copy or download the file again"),
  "unreadable-file": damage("its usage is in no total; mend or remove the file"),
  "counter-gap": damage("look for lines that were removed or edited just before this one"),
  "damaged-capture": damage("the rest of the capture was used; notices may be missing"),
  "cut-capture": warning("the watcher was stopped in mid-write; at most this line is lost"),
  "cut-bundle": warning("what the bundle holds was used; other times stay inferred"),
  "bill-incomplete": damage("fetch the missing pages, or export the bill again"),
  "bill-at-limit": warning("export shorter periods, and pass each with --bill"),
  "missing-header": warning("without it, parents and children cannot be found"),
  "missing-file": warning("put all files of the thread in one folder"),
  "child-not-found": warning("put the child's rollout beside this file to count it"),
  "parent-not-found": warning("put the parent's rollout beside this file to count that history"),
  "possibly-related": warning("inspect the folder to count every thread in it"),
  "inferred-boundary": warning("put the parent's rollout beside this file for an exact boundary"),
  "unmatched-notice": warning("check that the capture and the rollout are of the same session"),
  "unknown-usage": warning("the totals may be short; upgrade inspect, or report the record's type"),
  "removed-usage": warning("use a copy of the file from before the migration, if there is one"),
  "newer-codex": warning("the totals may be short; upgrade inspect, or report the version"),
  "only-in-total": note("tools that add up last_token_usage leave these tokens out"),
  "imported-turns": note("the other agent's own records have their usage"),
  "odd-usage": note("the provider's total is kept; tools that add input and output show less"),
  "unrecorded-compaction": note("the bill is higher than any total here; Codex 0.160 records these"),
  "cut-short-request": note("the model ran, so the bill may be higher than any total here"),
  "unrecorded-request": note("the bill may be higher than any total here"),
  "no-usage": note("usage is unknown, not zero"),
  "unfinished-turn": note("if Codex is still running, run again when the turn has ended"),
  "duplicate-file": note("tools that add up files count this thread twice"),
  "diverged-copy": note("tools that keep one copy of a thread miss the other continuation"),
  inherited: note("count it in the parent only"),
  "counter-restart": note("add up the requests; the final total covers the last run only"),
  "counter-rewind": note("add up the requests; the final total leaves some of them out"),
  "second-writer": note("add up the requests; each process counts only its own"),
  "overflow-fill": note("add up the requests; the running total is no usage from here on"),
  "dropped-notice": note("the user never saw it; only a capture of the wire shows it"),
} as const;

export type FindingCode = keyof typeof FINDING_KINDS;

export interface Finding {
  code: FindingCode;
  /** Holds no text from the conversation and no path, so that it is safe to post. */
  message: string;
  source: Source;
}

export const severityOf = (finding: Finding): Severity => FINDING_KINDS[finding.code].severity;

export const isDamage = (finding: Finding): boolean => FINDING_KINDS[finding.code].damage;
