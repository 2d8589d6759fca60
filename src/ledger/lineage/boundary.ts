import type { Header } from "../../model/events.ts";
import type { Request } from "../../model/request.ts";
import { timeInId } from "../../model/source.ts";
import type { Inheritance } from "../../model/thread.ts";
import { durationMs } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import type { RunningTotals } from "../counter/totals.ts";
import type { TrackedTurn } from "../turns/tracked-turn.ts";

/** A thread as its files show it, before any copied history is taken off. */
export interface Untrimmed {
  header: Header;
  turns: readonly TrackedTurn[];
  totals: RunningTotals;
  /** Whether the file says that it starts from another thread's history. */
  forked: boolean;
  /** Whether `codex migrate-rollouts` has rewritten the file. */
  migrated: boolean;
  damaged: boolean;
  /** No line before this one is the thread's own, by what the file marks. */
  copiedUntilLine: number;
}

/** The threads that can show how much of this one is a copy. Siblings are those that name the same parent. */
export interface RelatedThreads {
  parent: Untrimmed | null;
  siblings: readonly Untrimmed[];
}

/** The thread's own work begins at this line of its first file. */
export interface Boundary {
  line: number;
  evidence: Inheritance["evidence"];
}

/** No model answers this fast, and no copied request takes this long. */
const COPY_MS = 50;

/** The lines of a copy are stamped this close together. */
const BURST_MS = 2;

const startOf = (tracked: TrackedTurn | undefined): number => tracked?.turn.source.line ?? Number.POSITIVE_INFINITY;

const later = (a: Boundary, b: Boundary): Boundary => (b.line > a.line ? b : a);

/**
 * `subagent_history_start_ordinal` marks the end of a subagent's copy. A migration sets it past the last line, whatever
 * was copied. So it does not count in a migrated file, nor where it would leave a thread that has usage with no turn.
 */
function byMarker({ header: { firstOwnOrdinal, bare }, turns, migrated, copiedUntilLine }: Untrimmed): Boundary | null {
  if (bare) return { line: copiedUntilLine, evidence: "marker" };
  if (firstOwnOrdinal === null || migrated || turns.every(({ ordinal }) => ordinal === null)) return null;
  const firstOwn = turns.find(({ ordinal }) => (ordinal ?? -1) >= firstOwnOrdinal);
  if (!firstOwn && turns.some(({ turn }) => turn.requests.some(({ usage }) => usage))) return null;
  return { line: startOf(firstOwn), evidence: "marker" };
}

/** A turn whose id is older than the thread's is a copy. Undecided if the first turn after those has no such id. */
function byTurnIds({ header, turns }: Untrimmed): Boundary | null {
  const born = timeInId(header.id);
  if (born === null) return null;
  const madeAt = ({ turn }: TrackedTurn) => timeInId(turn.id ?? turn.delegateTurnId);
  const lastOlder = turns.findLastIndex((tracked) => (madeAt(tracked) ?? born) < born);
  const next = turns.find((tracked, index) => index > lastOlder && !tracked.isRemoved);
  return next && madeAt(next) === null ? null : { line: startOf(next), evidence: "turn-ids" };
}

/** What the thread's own files prove. A marker that puts a turn with a newer id in the copy is wrong. */
function byOwnFiles(thread: Untrimmed): Boundary | null {
  const [marked, dated] = [byMarker(thread), byTurnIds(thread)];
  return marked && dated && !thread.header.bare && dated.line < marked.line ? dated : (marked ?? dated);
}

/** Own work begins with the first turn after `lastCopied` that is no copy, or within its turn if more usage follows there. */
function lineAfter(lastCopied: Request | undefined, { turns }: Untrimmed, isCopy: (turn: Turn) => boolean): number {
  const holder = turns.findLastIndex(({ turn }) => lastCopied && turn.requests.includes(lastCopied));
  const line = lastCopied?.source.line ?? 0;
  if (turns[holder]?.turn.requests.some((other) => other.usage && other.source.line > line)) return line + 1;
  return startOf(turns.slice(holder + 1).find(({ turn }) => turn.requests.some(({ usage }) => usage) || !isCopy(turn)));
}

/** The last request whose `token_count` one of the others has too. A line that they have lost does not end the copy. */
function lastShared({ totals }: Untrimmed, others: readonly Untrimmed[]): Request | undefined {
  return totals.all.findLast((total) => total.response && others.some((other) => other.totals.has(total)))?.response
    ?.request;
}

function byParent(thread: Untrimmed, parent: Untrimmed): Boundary {
  const forkedAt = thread.header.createdAt ?? 0;
  const ids = new Set(parent.turns.map(({ turn }) => turn.id));
  // A copied turn that has neither an id nor usage is known by its prompt, which the parent had not yet answered.
  const unanswered = parent.turns.filter(
    ({ turn }) =>
      (turn.startedAt ?? 0) <= forkedAt &&
      !turn.requests.some(({ usage, endedAt }) => usage && (endedAt ?? 0) < forkedAt),
  );
  const isParents = ({ id, prompt }: Turn) =>
    id === null ? unanswered.some(({ turn }) => turn.prompt === prompt) : ids.has(id);
  const byTotal = lastShared(thread, [parent]);
  const byId = thread.turns.findLast(({ turn }) => turn.id !== null && isParents(turn))?.turn.requests.at(-1);
  const last = (byId?.source.line ?? 0) > (byTotal?.source.line ?? 0) ? byId : byTotal;
  return { line: lineAfter(last, thread, isParents), evidence: "parent-file" };
}

/** A copy either keeps times from before the thread was made, or is stamped anew in one burst. */
function byTiming(thread: Untrimmed): Boundary {
  const { header, turns, forked } = thread;
  const looksCopied = (request: Request) =>
    (request.endedAt !== null && request.endedAt < (header.createdAt ?? 0)) ||
    (forked && (durationMs(request) ?? COPY_MS) < COPY_MS);
  const recorded = turns.map(({ turn }) => turn.requests.filter((request) => request.usage));
  const last = recorded.findLast((requests) => requests.length > 0 && requests.every(looksCopied))?.at(-1);
  const copiedUntil = Math.max((last?.endedAt ?? 0) + BURST_MS, header.createdAt ?? 0);
  return { line: lineAfter(last, thread, (turn) => (turn.startedAt ?? copiedUntil) < copiedUntil), evidence: "timing" };
}

/** A parent that is absent or damaged leaves the end of the copy to be judged by timing, and by what siblings share. */
function byRelatives(thread: Untrimmed, { parent, siblings }: RelatedThreads): Boundary {
  if (parent && !parent.damaged) return byParent(thread, parent);
  const judged = parent ? later(byParent(thread, parent), byTiming(thread)) : byTiming(thread);
  const shared = thread.forked ? lastShared(thread, siblings) : undefined;
  return shared ? later(judged, { line: lineAfter(shared, thread, () => false), evidence: "siblings" }) : judged;
}

/**
 * Turns that a migration removed just where the copy ends can have been the parent's or the thread's own. In a fork they
 * count as the parent's, unless the parent's file is there and its running total never held them.
 */
function aroundRemoved(boundary: Boundary, { turns, totals, forked }: Untrimmed, parent: Untrimmed | null): Boundary {
  const firstOwn = turns.findIndex((tracked) => startOf(tracked) >= boundary.line);
  const index = turns[firstOwn - 1]?.isRemoved ? firstOwn - 1 : firstOwn;
  const removed = turns[index];
  if (!removed?.isRemoved) return boundary;
  const total = totals.all.find(({ response }) => response?.turn === removed);
  const isParents = parent && total ? parent.totals.find(total.usage) !== undefined : forked;
  return { ...boundary, line: startOf(isParents ? turns[index + 1] : removed) };
}

const mayHoldCopy = ({ header, forked }: Untrimmed): boolean =>
  !header.base && (forked || header.bare || (header.relation === "subagent" && header.parentId !== null));

/** Whether the thread's own files leave the boundary open. */
export const needsRelatives = (thread: Untrimmed): boolean =>
  mayHoldCopy(thread) && (!byOwnFiles(thread) || thread.turns.some(({ isRemoved }) => isRemoved));

/** Null if the thread does not begin with a copy. */
export function findBoundary(thread: Untrimmed, relatives: RelatedThreads): Boundary | null {
  if (!mayHoldCopy(thread)) return null;
  const { turns, copiedUntilLine } = thread;
  const found = aroundRemoved(byOwnFiles(thread) ?? byRelatives(thread, relatives), thread, relatives.parent);
  const boundary: Boundary =
    copiedUntilLine > found.line
      ? { line: startOf(turns.find((tracked) => startOf(tracked) >= copiedUntilLine)), evidence: "marker" }
      : found;
  return thread.forked || boundary.line > startOf(turns[0]) ? boundary : null;
}
