import type { CounterStep } from "../../model/counter.ts";
import type { Header } from "../../model/events.ts";
import { timeInId } from "../../model/ids.ts";
import type { Request } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import type { Inheritance } from "../../model/thread.ts";
import { durationMs, requestsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import type { Counter } from "../counter/counter.ts";
import type { TrackedTurn as Draft } from "../turns/tracked-turn.ts";

/** A thread as its files show it, before any copied history is taken off. */
export interface Untrimmed {
  header: Header;
  drafts: readonly Draft[];
  counter: Counter;
  /** Whether the file says that it starts from another thread's history. */
  forked: boolean;
  /** The first line that can be the thread's own, by what the file marks. */
  markedLine: number;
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

const startOf = (draft: Draft | undefined): number => draft?.turn.source.line ?? Number.POSITIVE_INFINITY;

function byMarker({ header: { firstOwnOrdinal, bare }, drafts, markedLine }: Untrimmed): Boundary | null {
  if (bare) return { line: markedLine, evidence: "marker" };
  if (firstOwnOrdinal === null || drafts.every((draft) => draft.ordinal === null)) return null;
  return { line: startOf(drafts.find((draft) => (draft.ordinal ?? -1) >= firstOwnOrdinal)), evidence: "marker" };
}

/** Decides only if every turn between the last older one and the first newer one has a version 7 id. */
function byTurnIds({ header, drafts }: Untrimmed): Boundary | null {
  const born = timeInId(header.id);
  if (born === null) return null;
  const times = drafts.map(({ turn }) => timeInId(turn.id ?? turn.delegateTurnId));
  const next = times.findLastIndex((time) => time !== null && time < born) + 1;
  return times[next] === null ? null : { line: startOf(drafts[next]), evidence: "turn-ids" };
}

/** Own work begins with the first turn after `request` that is not copied, or within the turn if more follows there. */
function lineAfter(request: Request | undefined, drafts: readonly Draft[], isCopied: (turn: Turn) => boolean): number {
  const holder = drafts.findLastIndex(({ turn }) => request && turn.requests.includes(request));
  const line = request?.source.line ?? 0;
  if (drafts[holder]?.turn.requests.some((other) => other.usage && other.source.line > line)) return line + 1;
  return startOf(
    drafts.slice(holder + 1).find(({ turn }) => turn.requests.some(({ usage }) => usage) || !isCopied(turn)),
  );
}

function byParent({ header, drafts, counter }: Untrimmed, parent: Untrimmed): Boundary {
  const counted = counter.totals.all.filter((state) => state.response);
  const firstOwn = counted.findIndex((state) => !parent.counter.totals.has(state));
  const lastCopied = counted[(firstOwn === -1 ? counted.length : firstOwn) - 1]?.response?.request;
  const isParents = (turn: Turn) =>
    parent.drafts.some(({ turn: other }) =>
      turn.id === null
        ? other.prompt === turn.prompt &&
          !other.requests.some(({ usage, endedAt }) => usage && (endedAt ?? 0) < (header.createdAt ?? 0)) &&
          (other.startedAt ?? 0) <= (header.createdAt ?? 0)
        : other.id === turn.id,
    );
  const byId = drafts.findLast(({ turn }) => turn.id !== null && isParents(turn))?.turn.requests.at(-1);
  const last = (byId?.source.line ?? 0) > (lastCopied?.source.line ?? 0) ? byId : lastCopied;
  return { line: lineAfter(last, drafts, isParents), evidence: "parent-file" };
}

/** A copy either keeps times from before the thread was made, or is stamped anew in one burst. */
function byTiming({ header, drafts, forked }: Untrimmed): Boundary {
  const looksCopied = (request: Request) =>
    (request.endedAt !== null && request.endedAt < (header.createdAt ?? 0)) ||
    (forked && (durationMs(request) ?? COPY_MS) < COPY_MS);
  const recorded = drafts.map(({ turn }) => turn.requests.filter((request) => request.usage));
  const last = recorded.findLast((requests) => requests.length > 0 && requests.every(looksCopied))?.at(-1);
  const copiedUntil = Math.max((last?.endedAt ?? 0) + BURST_MS, header.createdAt ?? 0);
  const line = lineAfter(last, drafts, (turn) => (turn.startedAt ?? copiedUntil) < copiedUntil);
  return { line, evidence: "timing" };
}

const mayHoldCopy = ({ header, forked }: Untrimmed): boolean =>
  !header.base && (forked || header.bare || (header.relation === "subagent" && header.parentId !== null));

/** Whether the thread's own files leave the boundary open. */
export const needsParent = (thread: Untrimmed): boolean =>
  mayHoldCopy(thread) && !byMarker(thread) && !byTurnIds(thread);

export function findBoundary(thread: Untrimmed, parent: Untrimmed | null): Boundary | null {
  if (!mayHoldCopy(thread)) return null;
  const found = byMarker(thread) ?? byTurnIds(thread) ?? (parent ? byParent(thread, parent) : byTiming(thread));
  const marked =
    thread.markedLine > found.line && startOf(thread.drafts.find((draft) => startOf(draft) >= thread.markedLine));
  const boundary: Boundary = marked ? { line: marked, evidence: "marker" } : found;
  return thread.forked || boundary.line > startOf(thread.drafts[0]) ? boundary : null;
}

/** Parts the turns into copied and own ones. A file without turn records can change hands in mid-turn. */
export function splitTurns(
  turns: readonly Turn[],
  isCopied: (source: Source) => boolean,
): { copied: Turn[]; own: Turn[] } {
  const copied: Turn[] = [];
  const own: Turn[] = [];
  for (const turn of turns) {
    const ownRequests = turn.requests.filter((request) => !isCopied(request.source));
    if (!isCopied(turn.source)) own.push(turn);
    else if (!ownRequests[0]?.usage) copied.push(turn);
    else {
      const compactions = turn.compactions.filter(({ request }) => ownRequests.includes(request));
      copied.push({ ...turn, requests: turn.requests.filter((request) => isCopied(request.source)) });
      own.push({
        ...turn,
        source: ownRequests[0].source,
        startedAt: ownRequests[0].startedAt,
        requests: ownRequests,
        compactions,
      });
    }
  }
  return { copied, own };
}

/** Whatever the counter did before the boundary is the parent's, and so is a later repeat of it. */
export function inheritSteps(
  steps: CounterStep[],
  copied: Turn[],
  counter: Counter,
  isCopied: (source: Source) => boolean,
): CounterStep[] {
  const requests = requestsOf(copied).flatMap(({ usage, source }): CounterStep[] =>
    usage ? [{ cause: "inherited", source, inTotal: usage, inLast: usage.total }] : [],
  );
  const relabelled = steps.map(
    (step): CounterStep =>
      isCopied(counter.repeats.get(step) ?? step.source) ? { ...step, cause: "inherited" } : step,
  );
  return [...requests, ...relabelled];
}
