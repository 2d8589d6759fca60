// Holds `inspect`'s report on a recording against truth.json, the mock's own record of what it billed.
import { isDeepStrictEqual } from "node:util";

// Before these versions a rollout has no `task_started`, and a failed turn leaves no error in it.
const FIRST_WITH_TURN_STARTS = 101;
const FIRST_WITH_TURN_ERRORS = 160;

const writtenSince = (truth, minor) =>
  (truth.olderCodexVersion ?? truth.codexVersion).localeCompare(`0.${minor}`, "en", { numeric: true }) >= 0;

function* differencesInThread(thread, truth) {
  const own = (list) => list.filter(({ threadId }) => threadId === thread.id);
  const turnOf = (index) => (writtenSince(truth, FIRST_WITH_TURN_STARTS) ? index : null);
  const reported = thread.turns.flatMap(({ index, requests }) =>
    requests.filter(({ usage }) => usage).map(({ phase, usage }) => ({ turn: turnOf(index), phase, usage })),
  );
  // A request whose own numbers stand on no line may still be worked out from the running total.
  const isReported = (usage) => reported.some((request) => isDeepStrictEqual(request.usage, usage));
  const billed = own(truth.requests)
    .filter(({ recorded, usage }) => recorded || isReported(usage))
    .sort((a, b) => a.turnIndex - b.turnIndex)
    .map(({ turnIndex, purpose, usage }) => ({
      turn: turnOf(turnIndex),
      phase: purpose === "compact" ? "compact" : "sample",
      usage,
    }));
  const described = (request) => (request ? JSON.stringify(request) : "nothing");
  for (let at = 0; at < Math.max(billed.length, reported.length); at++) {
    if (isDeepStrictEqual(billed[at], reported[at])) continue;
    yield `request ${at + 1} was billed as ${described(billed[at])}, and is reported as ${described(reported[at])}`;
    // Every later request would differ too.
    break;
  }

  const unrecorded = own(truth.requests).length - billed.length;
  // Some requests leave no trace at all in a rollout, so fewer may be reported.
  if (thread.unrecordedRequests > unrecorded)
    yield `${thread.unrecordedRequests} unrecorded requests are reported, but only ${unrecorded} were made`;

  if (!writtenSince(truth, FIRST_WITH_TURN_ERRORS)) return;
  for (const { turnIndex, status } of own(truth.turns).filter((turn) => turn.status)) {
    const found = thread.turns[turnIndex - 1]?.status;
    if (found !== (status === "killed" ? "unfinished" : status))
      yield `turn ${turnIndex} was ${status}, and is reported as ${found}`;
  }
}

/** One sentence for each way in which the report is wrong. A warning counts, since a clean recording deserves none. */
export function differences(report, truth) {
  const inThreads = truth.threads
    .filter(({ files }) => files?.length !== 0)
    .flatMap(({ id, relation }) => {
      const thread = report.threads.find((found) => found.id === id);
      const sentences = thread ? [...differencesInThread(thread, truth)] : ["it is missing from the report"];
      return sentences.map((sentence) => `${relation} thread ${id}: ${sentence}`);
    });
  const warnings = report.findings.filter(({ severity }) => severity === "warning");
  return [...inThreads, ...warnings.map(({ code, message }) => `warning[${code}]: ${message}`)];
}
