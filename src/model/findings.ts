import type { Source } from "./source.ts";

/** A warning means that a total may be short, or that a file is not as Codex meant it. A note only explains. */
export type Severity = "warning" | "note";

const note = (meaning: string, help: string) => ({ severity: "note", damage: false, meaning, help }) as const;
const warning = (meaning: string, help: string) => ({ severity: "warning", damage: false, meaning, help }) as const;

/** A warning that also fails `explain --check`. */
const damage = (meaning: string, help: string) => ({ severity: "warning", damage: true, meaning, help }) as const;

/** What each code means, for the reference, and the advice that is printed with a finding. */
export const FINDING_KINDS = {
  "torn-line": damage(
    "A line is no whole record",
    "whole records were kept; if Codex is still writing, run again later",
  ),
  "joined-records": damage(
    "Several records stand on one line",
    "every record was read; tools that parse line by line lose them all",
  ),
  "oversized-line": damage(
    "A line is larger or more deeply nested than is parsed, and was passed over",
    "the other lines were counted; Codex writes no such line, so look at where the file came from",
  ),
  "nul-bytes": damage(
    "A run of NUL bytes, as a crash leaves",
    "whole records were kept; what the NUL bytes replaced is lost",
  ),
  "invalid-usage": damage(
    "A record's usage is not made of whole numbers from zero up",
    "the record was not counted; compare the file with its original",
  ),
  "cut-archive": damage(
    "A compressed file ends early",
    "records up to here were kept; copy or download the file again",
  ),
  "unreadable-file": damage(
    "One file among several could not be read",
    "its usage is in no total; mend or remove the file",
  ),
  "counter-gap": damage(
    "The running total moved by an amount that no record accounts for",
    "look for lines that were removed or edited just before this one",
  ),
  "damaged-capture": damage(
    "A line of a capture could not be read",
    "the rest of the capture was used; notices may be missing",
  ),
  "cut-capture": warning(
    "A capture ends in the middle of a line",
    "the watcher was stopped in mid-write; at most this line is lost",
  ),
  "cut-bundle": warning(
    "A trace bundle ends early or lacks a payload",
    "what the bundle holds was used; other times stay inferred",
  ),
  "bill-incomplete": damage(
    "A page of a bill is missing, or its file is cut short",
    "fetch the missing pages, or export the bill again",
  ),
  "bill-at-limit": warning(
    "A LiteLLM export has as many rows as its endpoint ever gives, so older ones may be missing",
    "export shorter periods, and pass each with --bill",
  ),
  "missing-header": warning("The file has no `session_meta`", "without it, parents and children cannot be found"),
  "missing-file": warning(
    "The thread goes on from a file that was not found",
    "put all files of the thread in one folder",
  ),
  "child-not-found": warning(
    "The thread started a subagent or a review whose rollout was not found",
    "put the child's rollout beside this file to count it",
  ),
  "parent-not-found": warning(
    "The thread began with history from a parent whose rollout was not found, so that usage is in no total",
    "put the parent's rollout beside this file to count that history",
  ),
  "possibly-related": warning(
    "A child thread nearby names no parent, and was not counted",
    "inspect the folder to count every thread in it",
  ),
  "inferred-boundary": warning(
    "The end of inherited history was judged by timing, or by what another fork shares",
    "put the parent's rollout beside this file for an exact boundary",
  ),
  "unmatched-notice": warning(
    "A captured notice belongs to no turn of this session",
    "check that the capture and the rollout are of the same session",
  ),
  "unknown-usage": warning(
    "A record or field that this release does not know looks like usage, and was not counted",
    "the totals may be short; upgrade inspect, or report the record's type",
  ),
  "removed-usage": warning(
    "A migration removed a subagent's first requests, and their usage cannot be told from what it inherited",
    "use a copy of the file from before the migration, if there is one",
  ),
  "newer-codex": warning(
    "The file is from a newer Codex than any that was tested, and its usage does not add up",
    "the totals may be short; upgrade inspect, or report the version",
  ),
  "only-in-total": note(
    "Only the running total holds a request's usage, which was counted",
    "tools that add up last_token_usage leave these tokens out",
  ),
  "imported-turns": note(
    "Turns were imported from another agent, and Codex made no request for them",
    "the other agent's own records have their usage",
  ),
  "odd-usage": note(
    "The provider's numbers do not follow Codex's definitions, and were brought to them",
    "the provider's total is kept; tools that add input and output show less",
  ),
  "unrecorded-compaction": note(
    "A compaction ran and left no usage",
    "the bill is higher than any total here; Codex 0.160 records these",
  ),
  "cut-short-request": note(
    "A message cut a response short before its usage came",
    "the model ran, so the bill may be higher than any total here",
  ),
  "unrecorded-request": note("A request left traces and no usage", "the bill may be higher than any total here"),
  "no-usage": note("The file records no usage at all", "usage is unknown, not zero"),
  "unfinished-turn": note("A turn has no end record", "if Codex is still running, run again when the turn has ended"),
  "duplicate-file": note(
    "The thread is on disk twice, and was counted once",
    "tools that add up files count this thread twice",
  ),
  "diverged-copy": note(
    "Two copies of the thread went on differently. What they share was counted once, and both continuations in full",
    "tools that keep one copy of a thread miss the other continuation",
  ),
  inherited: note("The thread's running total begins with another thread's usage", "count it in the parent only"),
  "counter-restart": note(
    "A resume started the running total from zero",
    "add up the requests; the final total covers the last run only",
  ),
  "counter-rewind": note(
    "The running total went back, as after a revert",
    "add up the requests; the final total leaves some of them out",
  ),
  "second-writer": note("Several processes wrote the file", "add up the requests; each process counts only its own"),
  "overflow-fill": note(
    "A context overflow overwrote the running total",
    "add up the requests; the running total is no usage from here on",
  ),
  "dropped-notice": note(
    "The server sent a SafetyBuffering notice that Codex did not show",
    "the user never saw it; only a capture of the wire shows it",
  ),
} as const;

export type FindingCode = keyof typeof FINDING_KINDS;

export interface Finding {
  code: FindingCode;
  /** Holds no text from the conversation and no path, so that it is safe to post. */
  message: string;
  source: Source;
}

export const severityOf = (finding: Finding): Severity => FINDING_KINDS[finding.code].severity;

export const isWarning = (finding: Finding): boolean => severityOf(finding) === "warning";

export const isDamage = (finding: Finding): boolean => FINDING_KINDS[finding.code].damage;
