import type { CounterStep } from "../model/counter.ts";
import type { Finding, FindingCode } from "../model/findings.ts";
import type { MissingUsage, Request } from "../model/request.ts";
import type { Inheritance, Thread } from "../model/thread.ts";
import type { Turn } from "../model/turn.ts";
import { grouped, plural, shortId, signed } from "../support/words.ts";
import { inheritedTokens } from "./lineage/absent.ts";

function counterFinding({ cause, source, inTotal, inLast }: CounterStep): Finding | null {
  const tokens = grouped(Math.abs(inTotal.total));
  switch (cause) {
    case "counter-restart":
      return { code: cause, source, message: `the running total starts again from zero and drops ${tokens} tokens` };
    case "counter-rewind":
      return {
        code: cause,
        source,
        message: `the running total goes back to an earlier value and drops ${tokens} tokens`,
      };
    case "second-writer":
      return {
        code: cause,
        source,
        message: `the running total moves by ${signed(inTotal.total)} to that of another process`,
      };
    case "overflow-fill":
      return {
        code: cause,
        source,
        message: `after a context overflow, the running total is set to the window (${signed(inTotal.total)})`,
      };
    case null: {
      const message =
        inTotal.total === 0 && inLast !== 0
          ? `the last usage does not fit the running total (${signed(inLast)} tokens)`
          : `the running total moves by ${signed(inTotal.total)} tokens that no request accounts for`;
      return { code: "counter-gap", source, message };
    }
    default:
      return null;
  }
}

const UNRECORDED: Record<MissingUsage, [FindingCode, string]> = {
  compaction: ["unrecorded-compaction", "a compaction request left no usage"],
  "cut-short": ["cut-short-request", "a message cut a response short before its usage came"],
  interrupted: ["unrecorded-request", "a request was interrupted before its usage came"],
  "no-usage": ["unrecorded-request", "a response was dropped or came without usage"],
  unfinished: ["unrecorded-request", "a response has no usage, and its turn no end"],
};

function unrecordedFinding({ missing, estimatedInput, source }: Request, turn: Turn): Finding | null {
  if (!missing) return null;
  const [code, what] = UNRECORDED[missing];
  const estimate = estimatedInput === null ? "" : ` (input estimated at ${grouped(estimatedInput)})`;
  return { code, source, message: `in turn ${turn.index}, ${what}${estimate}` };
}

const EVIDENCE: Record<Inheritance["evidence"], string> = {
  reference: "the file refers to that history without copying it",
  marker: "the file marks where the copy ends",
  "turn-ids": "the copied turns' ids are older than the thread's",
  "parent-file": "the copy matches the parent's file",
  siblings: "another fork of that thread has the same requests",
  timing: "the copied requests took no time",
};

function inheritanceFindings(thread: Thread): Finding[] {
  const { inheritance, parentId, turns, source } = thread;
  if (!inheritance) return [];
  const tokens = inheritedTokens(thread);
  const start = turns[0]?.source ?? source;
  const findings: Finding[] = [];
  if (tokens !== 0) {
    const from = parentId ? `thread ${shortId(parentId)}` : "an earlier file";
    const message = `own work begins here; the running total starts with ${grouped(tokens)} tokens from ${from} (${EVIDENCE[inheritance.evidence]})`;
    findings.push({ code: "inherited", source: start, message });
  }
  if (inheritance.evidence === "timing" || inheritance.evidence === "siblings") {
    const clue = inheritance.evidence === "timing" ? "timing" : "another fork's file";
    const message = `without the parent's file or turn ids, only ${clue} says that ${plural(inheritance.turns.length, "turn was", "turns were")} copied`;
    findings.push({ code: "inferred-boundary", source: start, message });
  }
  return findings;
}

/** Puts the ledger's decisions about a thread into words. */
export function findingsIn(thread: Thread): Finding[] {
  const findings: (Finding | null)[] = inheritanceFindings(thread);
  for (const step of thread.counter?.steps ?? []) findings.push(counterFinding(step));
  const anyUsage = thread.turns.some((turn) => turn.requests.some((request) => request.usage));
  if (!anyUsage) findings.push({ code: "no-usage", source: thread.source, message: "no usage recorded" });
  for (const turn of thread.turns) {
    for (const request of turn.requests) if (request.missing) findings.push(unrecordedFinding(request, turn));
    if (turn.status === "unfinished" && turn.id !== null) {
      findings.push({ code: "unfinished-turn", source: turn.source, message: `turn ${turn.index} has no end record` });
    }
  }
  return findings.filter((finding) => finding !== null);
}
