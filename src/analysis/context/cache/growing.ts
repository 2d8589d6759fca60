import type { CacheMiss, HistoryEntry } from "../../../model/history.ts";
import type { Request } from "../../../model/request.ts";
import type { Source } from "../../../model/source.ts";
import type { Thread } from "../../../model/thread.ts";
import { totalsOf } from "../../../model/totals.ts";
import type { Turn } from "../../../model/turn.ts";
import { turnsByRequest } from "../steps.ts";
import { CacheFollower, missesFoundBy } from "./misses.ts";

const hasUsage = ({ usage }: Request): boolean => usage !== null;

/** A text that changes whenever something is added to a turn. */
const progressOf = (turn: Turn | undefined): string =>
  turn ? `${turn.status} ${turn.endedAt} ${turn.requests.length} ${totalsOf(turn.requests).recordedRequests}` : "";

/** The thread from one of its turns and one entry of its history on. */
const partOf = (thread: Thread<"history">, turn: number, entry: number): Thread<"history"> => ({
  ...thread,
  turns: thread.turns.slice(turn),
  history: thread.history.slice(entry),
});

/** Whether every recorded request in the history of such a part belongs to one of the part's turns. */
function standsAlone(part: Thread<"history">): boolean {
  const turns = turnsByRequest(part);
  return part.history.every((entry) => entry.kind !== "request" || !entry.request.usage || turns.has(entry.request));
}

/** Where the follower of one thread's cache has stopped: just after a request that can no longer change. */
class Bookmark {
  readonly misses = new Map<Request, CacheMiss>();
  private readonly follower: CacheFollower;
  private readonly inheritsBy: string | undefined;
  private last: { entry: HistoryEntry; turnSource: Source } | null = null;
  private entries = 0;
  /** The place of that request's turn. */
  private turn = 0;
  /** The turns before it that had no end, by their places. Codex was killed in them, or they may yet go on. */
  private readonly unsettled = new Map<number, string>();

  constructor(thread: Thread<"history">) {
    this.follower = new CacheFollower(thread);
    this.inheritsBy = thread.inheritance?.evidence;
  }

  /** Whether all that was passed still stands. Two processes that write to one rollout can change earlier turns. */
  holdsFor(thread: Thread<"history">): boolean {
    const { last } = this;
    if (!last || thread.inheritance?.evidence !== this.inheritsBy) return false;
    if (thread.history[this.entries - 1] !== last.entry || thread.turns[this.turn]?.source !== last.turnSource)
      return false;
    for (const [place, progress] of this.unsettled) if (progressOf(thread.turns[place]) !== progress) return false;
    return standsAlone(this.restOf(thread));
  }

  /** Goes on to the last turn but one that has usage. The running total can still give a later request its own. */
  advance(thread: Thread<"history">): void {
    const rest = this.restOf(thread);
    const turn = rest.turns.filter(({ requests }) => requests.some(hasUsage)).at(-2);
    const request = turn?.requests.findLast(hasUsage);
    const end = rest.history.findLastIndex((entry) => entry.kind === "request" && entry.request === request) + 1;
    const entry = rest.history[end - 1];
    if (!turn || !request || !entry || !standsAlone(partOf(thread, turn.index - 1, this.entries + end))) return;
    for (const miss of missesFoundBy(this.follower, { ...rest, history: rest.history.slice(0, end) }))
      this.misses.set(miss.request, miss);
    for (const other of rest.turns)
      if (!other.settled && (other.index <= turn.index || other.source.line < request.source.line))
        this.unsettled.set(other.index - 1, progressOf(other));
    this.last = { entry, turnSource: turn.source };
    this.entries += end;
    this.turn = turn.index - 1;
  }

  missesAfter(thread: Thread<"history">): CacheMiss[] {
    return missesFoundBy(this.follower.copy(), this.restOf(thread));
  }

  private restOf(thread: Thread<"history">): Thread<"history"> {
    return partOf(thread, this.turn, this.entries);
  }
}

/** Gives what `cacheMisses` gives, for threads that are asked about again as they grow, without going over old turns. */
export class GrowingMisses {
  /** A thread keeps its `source` for as long as one ledger reads it. */
  private readonly bookmarks = new WeakMap<Source, Bookmark>();

  of(thread: Thread<"history">): (request: Request) => CacheMiss | undefined {
    const known = this.bookmarks.get(thread.source);
    const bookmark = known?.holdsFor(thread) ? known : new Bookmark(thread);
    this.bookmarks.set(thread.source, bookmark);
    bookmark.advance(thread);
    const recent = new Map(bookmark.missesAfter(thread).map((miss) => [miss.request, miss]));
    return (request) => recent.get(request) ?? bookmark.misses.get(request);
  }
}
