import type { Capture, CapturedResponse, WatchedPeriod } from "../../model/capture.ts";
import { placedTurns } from "../../model/family.ts";
import type { Finding } from "../../model/findings.ts";
import type { Coverage, Notice } from "../../model/notice.ts";
import type { Request } from "../../model/request.ts";
import type { Session } from "../../model/session.ts";
import type { Thread } from "../../model/thread.ts";
import type { Turn } from "../../model/turn.ts";
import { sameUsage } from "../../model/usage.ts";
import { groupBy, lastIndexAtMost, maxBy } from "../../support/collections.ts";
import { shortId } from "../../support/words.ts";
import { addUnrecorded } from "../requests/added-request.ts";

/** A notice on the event that completes a response can be stamped a little after the response's last item. */
const LATE_NOTICE_MS = 1000;

const RANK: Record<Coverage, number> = { none: 0, partial: 1, full: 2 };

type Clues = Pick<CapturedResponse, "threadId" | "turnId" | "id" | "usage">;

/** Finds a response's turn by its turn id, else by its response id, else by usage that only one request has. */
function turnFinder(threads: readonly Thread[]): (clues: Clues) => Turn | undefined {
  const placed = placedTurns(threads);
  const byId = groupBy(placed, ({ turn }) => turn.id);
  const holding = (matches: (request: Request) => boolean) => placed.filter(({ turn }) => turn.requests.some(matches));
  return ({ threadId, turnId, id, usage }) => {
    if (turnId !== null) {
      const named = byId.get(turnId);
      return (named?.find(({ thread }) => thread.id === threadId) ?? named?.[0])?.turn;
    }
    const [byResponse] = id === null ? [] : holding((request) => request.responseId === id);
    const byUsage = usage
      ? holding((request) => request.usage !== null && request.responseId === null && sameUsage(request.usage, usage))
      : [];
    return (byResponse ?? (byUsage.length === 1 ? byUsage[0] : undefined))?.turn;
  };
}

function requestOf({ response, at, source }: Notice, turn: Turn): Request {
  const samples = turn.requests.filter((request) => request.phase === "sample");
  const { id, usage } = response;
  const named = samples.find((request) => id !== null && request.responseId === id);
  const paid = samples.filter((request) => usage && request.usage && sameUsage(request.usage, usage));
  const candidates = paid.length > 0 ? paid : samples;
  const running =
    at === null
      ? candidates.find((request) => paid.length > 0 || !request.usage)
      : candidates.findLast((request) => (request.startedAt ?? 0) <= at);
  const over = at !== null && running?.usage && paid.length === 0 && at > (running.endedAt ?? at) + LATE_NOTICE_MS;
  const found = named ?? (over ? undefined : running) ?? paid[0];
  if (found) return found;

  // A notice proves a request, even one that failed before it wrote anything.
  const startedAt = at ?? turn.endedAt;
  const interval = {
    startedAt,
    endedAt: Math.max(startedAt ?? 0, turn.endedAt ?? 0) || null,
    timing: "inferred",
  } as const;
  const next = turn.requests.find((request) => (request.startedAt ?? 0) > (startedAt ?? 0));
  const missing = turn.status === "interrupted" ? "interrupted" : "no-usage";
  return addUnrecorded(turn, missing, next ? { ...interval, endedAt: next.startedAt } : interval, source);
}

/** The times during which a thread was watched, in order, with those that touch or overlap made one. */
function merged(periods: readonly WatchedPeriod[]): WatchedPeriod[] {
  const whole: WatchedPeriod[] = [];
  for (const period of periods.toSorted((a, b) => a.from - b.from)) {
    const last = whole.at(-1);
    if (last && period.from <= last.to) last.to = Math.max(last.to, period.to);
    else whole.push({ ...period });
  }
  return whole;
}

function watchedCoverage(turn: Turn, watched: readonly WatchedPeriod[]): Coverage {
  const start = turn.requests[0]?.startedAt ?? turn.startedAt;
  const end = turn.endedAt;
  if (start === null || end === null) return "none";
  const period = watched[lastIndexAtMost(watched, ({ from }) => from, end)];
  if (!period || period.to < start) return "none";
  return period.from <= start && period.to >= end && turn.settled ? "full" : "partial";
}

function coverageOf(
  capture: Capture,
  threads: readonly Thread[],
  findTurn: (clues: Clues) => Turn | undefined,
): Map<Turn | undefined, Coverage> {
  const coverage = new Map<Turn | undefined, Coverage>();
  for (const { threadId, turnId, sawStart, status } of capture.turns) {
    coverage.set(findTurn({ threadId, turnId, id: null, usage: null }), sawStart && status ? "full" : "partial");
  }
  if (capture.kind === "har" || capture.kind === "sse") {
    for (const [turn, responses] of groupBy(capture.responses, findTurn)) {
      const samples = (list: readonly { phase: string }[]) => list.filter(({ phase }) => phase === "sample").length;
      coverage.set(turn, turn?.settled && samples(responses) >= samples(turn.requests) ? "full" : "partial");
    }
  }
  for (const [threadId, periods] of groupBy(capture.periods, (period) => period.threadId)) {
    const watched = merged(periods);
    for (const turn of threads.find(({ id }) => id === threadId)?.turns ?? [])
      coverage.set(turn, watchedCoverage(turn, watched));
  }
  return coverage;
}

const DROPPED = {
  compaction: "Codex drops a notice that comes in a compaction response",
  prewarm: "Codex drops a notice that comes in a prewarm response",
  "old-client": "this version of Codex does not read this form of notice",
};

function strayFinding({ dropped, turnId, source }: Notice): Finding {
  if (dropped) return { code: "dropped-notice", source, message: DROPPED[dropped] };
  const clue = turnId
    ? `names turn ${shortId(turnId)}, which is not in this session`
    : "names no turn, and its response matches no request";
  return { code: "unmatched-notice", source, message: `a SafetyBuffering notice ${clue}` };
}

/** Puts captured notices in their turns. Where captures overlap, a turn takes its notices from the one that saw most. */
export function applyCaptures(session: Session, captures: readonly Capture[]): void {
  const findTurn = turnFinder(session.threads);
  const accounts = captures.map((capture) => ({
    coverage: coverageOf(capture, session.threads, findTurn),
    notices: groupBy(capture.notices, (notice) =>
      notice.dropped ? undefined : findTurn({ ...notice.response, threadId: notice.threadId, turnId: notice.turnId }),
    ),
  }));
  for (const { turn } of placedTurns(session.threads)) {
    const seen =
      maxBy(
        accounts.map(({ coverage }) => coverage.get(turn) ?? "none"),
        (coverage) => RANK[coverage],
      ) ?? "none";
    const detailOf = (notices: Notice[]) =>
      notices.length + (notices.some((notice) => notice.fasterModelFrom) ? 0.5 : 0);
    const notices =
      maxBy([...accounts.map((account) => account.notices.get(turn) ?? []), turn.notices], detailOf) ?? [];
    turn.notices = notices.map((notice) => (notice.request ? notice : { ...notice, request: requestOf(notice, turn) }));
    turn.noticeCoverage = seen === "none" && notices.length > 0 ? "partial" : seen;
  }
  const strays = accounts.flatMap(({ notices }) => notices.get(undefined) ?? []);
  session.captures = session.captures.concat(captures);
  session.strayNotices = session.strayNotices.concat(strays);
  session.findings = session.findings.concat(
    captures.flatMap((capture) => capture.findings),
    strays.map(strayFinding),
  );
}
