import type { Bundle, BundleRequest } from "../../model/bundle.ts";
import type { Request } from "../../model/request.ts";
import type { Thread } from "../../model/thread.ts";
import { requestsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import { groupBy, maxBy } from "../../support/collections.ts";
import { addUnrecorded } from "../requests/added-request.ts";

/** The bundle and the rollout are written by one process, and stamp the same moment a few milliseconds apart. */
const SAME_MOMENT_MS = 1000;

function setTimes(request: Request, { startedAt, endedAt }: BundleRequest): void {
  Object.assign(request, { startedAt, endedAt, timing: "recorded" } satisfies Partial<Request>);
}

const overlapMs = (request: Request, { startedAt, endedAt }: BundleRequest): number =>
  Math.min(request.endedAt ?? 0, endedAt) - Math.max(request.startedAt ?? 0, startedAt);

function applyInstalls(thread: Thread, bundle: Bundle, unused: Set<BundleRequest>): Set<Request> {
  const timed = new Set<Request>();
  const compactions = thread.turns.flatMap((turn) => turn.compactions);
  for (const { threadId, compactionId, at, sent, installed } of bundle.installs) {
    const distance = (startedAt: number | null | undefined) => Math.abs((startedAt ?? 0) - at);
    const compaction = maxBy(compactions, ({ install }) => -distance(install?.startedAt));
    if (threadId !== thread.id || !compaction?.install || distance(compaction.install.startedAt) > SAME_MOMENT_MS)
      continue;
    const { install, request } = compaction;
    const attempt = [...unused].findLast((one) => one.compactionId === compactionId);
    compaction.sent = sent ?? attempt?.sent ?? null;
    install.installed = installed;
    install.startedAt = at;
    install.endedAt = Math.max(at, install.endedAt ?? at);
    install.timing = "recorded";
    if (!attempt) continue;
    unused.delete(attempt);
    setTimes(request, attempt);
    timed.add(request);
  }
  return timed;
}

function applyRequest(recorded: BundleRequest, turn: Turn, timed: Set<Request>): void {
  const free = turn.requests.filter(
    (request) => !timed.has(request) && (recorded.phase === "sample" || request.phase === "compact"),
  );
  const named = free.find(({ responseId }) => responseId !== null && responseId === recorded.responseId);
  const overlapping = maxBy(free, (request) => overlapMs(request, recorded));
  let request = named ?? (overlapping && overlapMs(overlapping, recorded) > 0 ? overlapping : undefined);
  if (!request && recorded.phase === "compact") {
    // A compaction that the server refuses leaves nothing in the rollout.
    request = addUnrecorded(
      turn,
      "compaction",
      { startedAt: recorded.startedAt, endedAt: recorded.endedAt, timing: "recorded" },
      recorded.source,
    );
    turn.compactions = [
      ...turn.compactions,
      { request, install: null, method: null, error: null, contextBefore: request.estimatedInput, sent: null },
    ];
  }
  if (!request) return;
  setTimes(request, recorded);
  timed.add(request);
  for (const compaction of turn.compactions) if (compaction.request === request) compaction.sent = recorded.sent;
}

/** Replaces inferred times with a bundle's. A bundle also holds usage, which the rollout has and which is not read. */
export function applyBundle(threads: readonly Thread<"calls">[], bundle: Bundle): void {
  const byThread = groupBy(bundle.requests, (request) => request.threadId);
  for (const thread of threads) {
    const unused = new Set(byThread.get(thread.id));
    const timed = applyInstalls(thread, bundle, unused);
    const turns = new Map(thread.turns.map((turn) => [turn.id, turn]));
    // A failed attempt and its retry can share one inferred interval, which belongs to the retry.
    for (const recorded of [...unused].reverse()) {
      const turn = turns.get(recorded.turnId);
      if (turn) applyRequest(recorded, turn, timed);
    }
    for (const call of requestsOf(thread.turns).flatMap((request) => thread.calls.of(request))) {
      const times = bundle.tools.get(call.id ?? "");
      // A bundle's start lies before any wait for approval, which the rollout tells apart.
      if (times && !call.waitedMs) Object.assign(call, times, { timed: true });
    }
  }
}
