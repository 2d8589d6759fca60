import type { CounterStep } from "../model/counter.ts";
import type { Finding, FindingCode } from "../model/findings.ts";
import type { MissingUsage, OnlyInTotal, Request } from "../model/request.ts";
import type { Inheritance, Thread } from "../model/thread.ts";
import type { Turn } from "../model/turn.ts";
import { sum } from "../model/usage.ts";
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

const ONLY_IN_TOTAL: Record<OnlyInTotal, string> = {
  interrupted: "a request whose tool was interrupted",
  compaction: "a compaction",
  migration: "requests that a migration removed",
};

function onlyInTotalFinding({ onlyInTotal, usage, source }: Request, turn: Turn): Finding | null {
  if (!onlyInTotal || !usage) return null;
  const message = `in turn ${turn.index}, only the running total holds the ${grouped(usage.total)} tokens of ${ONLY_IN_TOTAL[onlyInTotal]}; they are counted`;
  return { code: "only-in-total", source, message };
}

/** One finding for the thread, since a provider reports every request in the same way. */
function oddUsageFinding(steps: readonly CounterStep[]): Finding | null {
  const odd = steps.filter(({ cause }) => cause === "odd-usage");
  if (!odd[0]) return null;
  const changes = (["input", "cachedInput", "output", "reasoningOutput"] as const).flatMap((part) => {
    const tokens = -sum(odd, ({ inTotal }) => inTotal[part]);
    return tokens === 0 ? [] : [`${PART_NAMES[part]} ${signed(tokens)}`];
  });
  const change = changes.length > 0 ? ` (${changes.join(", ")})` : "";
  const message = `the provider's usage of ${plural(odd.length, "request")} does not add up as Codex defines it, and was corrected${change}`;
  return { code: "odd-usage", source: odd[0].source, message };
}

const PART_NAMES = { input: "input", cachedInput: "cached input", output: "output", reasoningOutput: "reasoning" };

function importFinding({ turns }: Thread): Finding | null {
  const imported = turns.filter((turn) => turn.imported);
  const message = `${plural(imported.length, "turn was", "turns were")} imported from another agent, with no request by Codex`;
  return imported[0] ? { code: "imported-turns", source: imported[0].source, message } : null;
}

const SIGNS_OF_A_NEW_FORMAT: readonly FindingCode[] = ["counter-gap", "invalid-usage", "unknown-usage", "odd-usage"];

/** What would be damage or a provider's oddity in a tested version may, in a newer one, be a change of format. */
function newerCodexFinding({ traits, turns }: Thread, findings: readonly Finding[]): Finding | null {
  if (traits.newerThanTested === null) return null;
  // A turn that was completed ends with a whole response, and every tested version records the usage of that.
  const unpaid = turns.find(({ status, requests }) => status === "completed" && requests.at(-1)?.missing);
  const source = (findings.find(({ code }) => SIGNS_OF_A_NEW_FORMAT.includes(code)) ?? unpaid?.requests.at(-1))?.source;
  const message = `this Codex is newer than ${traits.newerThanTested}, the newest that was tested, and its usage does not add up here`;
  return source ? { code: "newer-codex", source, message } : null;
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
  const steps = thread.counter?.steps ?? [];
  const found: (Finding | null)[] = inheritanceFindings(thread);
  for (const step of steps) if (step.cause !== "repeated-count") found.push(counterFinding(step));
  const imported = importFinding(thread);
  found.push(oddUsageFinding(steps), imported);
  const anyUsage = thread.turns.some((turn) => turn.requests.some((request) => request.usage));
  const isOnlyImported = imported !== null && thread.turns.every((turn) => turn.imported);
  if (!anyUsage && !isOnlyImported)
    found.push({ code: "no-usage", source: thread.source, message: "no usage recorded" });
  for (const turn of thread.turns) {
    for (const request of turn.requests) {
      const finding = unrecordedFinding(request, turn) ?? onlyInTotalFinding(request, turn);
      if (finding) found.push(finding);
    }
    if (turn.status === "unfinished" && turn.id !== null) {
      found.push({ code: "unfinished-turn", source: turn.source, message: `turn ${turn.index} has no end record` });
    }
  }
  const findings = found.filter((finding) => finding !== null);
  const newer = newerCodexFinding(thread, [...thread.findings, ...findings]);
  return newer ? [...findings, newer] : findings;
}
