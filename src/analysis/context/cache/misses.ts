import type {
  CachedPart,
  CacheMiss,
  HistoryEntry,
  MissCause,
  RequestEntry,
  SetupKind,
} from "../../../model/history.ts";
import type { Request } from "../../../model/request.ts";
import type { Thread } from "../../../model/thread.ts";
import type { Turn } from "../../../model/turn.ts";
import { type Usage, uncachedInput } from "../../../model/usage.ts";
import { requestsAfterSteps, turnsByRequest } from "../steps.ts";
import { cacheLifetimeMs } from "./lifetime.ts";
import { BLOCK_TOKENS, Prefixes } from "./prefixes.ts";

export type { CacheMiss };

/** A cache always lags a little behind, and a miss of fewer tokens than this costs next to nothing. */
export const SMALLEST_MISS = 4096;

/** A compaction or a fork sends a history that is new to the cache. Any other miss need not have happened. */
export const isRebuild = ({ cause }: Pick<CacheMiss, "cause">): boolean => cause === "compaction" || cause === "fork";

/** What the file shows between one recorded request and the next. */
interface Between {
  installed: boolean;
  /** A rollback or a rewind took the end of the history away. */
  cut: boolean;
  prompted: boolean;
  resumed: boolean;
  changed: SetupKind | null;
}

const nothingBetween = (): Between => ({
  installed: false,
  cut: false,
  prompted: false,
  resumed: false,
  changed: null,
});

interface Sent {
  request: Request;
  usage: Usage;
  turn: Turn | null;
}

/** Reasoning and web search results since the last prompt. Many models leave them out once the user speaks again. */
interface Droppable {
  /** The input of the first request since that prompt, and of the one that first reasoned or searched. */
  from: number;
  to: number | null;
  /** Their tokens within the latest request's input, and those of its own response, which are not yet. */
  sentTokens: number;
  unsentTokens: number;
}

/** Compares each request's cached tokens with what it sent again. It looks only back, so an answer never changes. */
class CacheFollower {
  between = nothingBetween();
  private readonly prefixes: Prefixes;
  private previous: Sent | null = null;
  private droppable: Droppable = { from: 0, to: null, sentTokens: 0, unsentTokens: 0 };
  private awaitsFork: boolean;

  constructor({ inheritance }: Thread) {
    this.prefixes = new Prefixes(inheritance?.evidence === "reference");
    this.awaitsFork = inheritance !== null;
  }

  note(entry: HistoryEntry): void {
    if (entry.kind === "prompt") this.between.prompted = true;
    else if (entry.kind === "rollback") this.between.cut = true;
    else if (entry.kind === "setup-change") this.between.changed ??= entry.of;
    else if (entry.kind === "install") {
      this.between.installed = true;
      this.prefixes.install(entry.turn);
    }
  }

  /** The tokens that a request missed, and its diagnosis if they are enough to be listed. */
  send(sent: Sent, { search }: RequestEntry): number | CacheMiss {
    const { request, usage, turn } = sent;
    if (turn !== this.previous?.turn) this.between.prompted = true;
    const missedTokens = Math.max(0, this.tokensSentAgain(usage) - usage.cachedInput);
    let miss: CacheMiss | null = null;
    if (turn && missedTokens >= SMALLEST_MISS) {
      const cachedUpTo = this.prefixes.partAt(usage.cachedInput);
      const pauseMs = this.pauseBefore(request);
      const cause = this.causeOf(sent, cachedUpTo, pauseMs);
      miss = { request, turn, missedTokens, uncachedTokens: uncachedInput(usage), cause, cachedUpTo, pauseMs };
    }
    this.remember(sent, search !== null);
    return miss ?? missedTokens;
  }

  private tokensSentAgain(usage: Usage): number {
    const { previous, between } = this;
    if (between.installed || (!previous && this.awaitsFork)) return usage.input;
    if (!previous) return 0;
    if (between.cut) return this.prefixes.cutTo(usage.input);
    const dropped = between.prompted && (usage.input < previous.usage.total || this.endsAtReasoning(usage));
    return Math.min(usage.input, previous.usage.input - (dropped ? this.droppable.sentTokens : 0));
  }

  /** Whether the cached part ends just where the first reasoning since the last prompt stood. */
  private endsAtReasoning({ cachedInput }: Usage): boolean {
    const { from, to } = this.droppable;
    return to !== null && cachedInput >= from - BLOCK_TOKENS && cachedInput <= to + BLOCK_TOKENS;
  }

  /** Whether the input fell by more than dropped reasoning, or Codex's trimming of a few outputs, would explain. */
  private shrank({ input }: Usage): boolean {
    const { previous, between, droppable } = this;
    if (!previous || between.cut || between.installed) return false;
    return input < 0.8 * (previous.usage.input - droppable.sentTokens);
  }

  private pauseBefore({ startedAt }: Request): number | null {
    const endedAt = this.previous?.request.endedAt ?? null;
    return startedAt === null || endedAt === null ? null : Math.max(0, startedAt - endedAt);
  }

  private causeOf({ request, usage }: Sent, { part }: CachedPart, pauseMs: number | null): MissCause {
    const { previous, between } = this;
    if (between.installed || request.phase === "compact") return "compaction";
    if (this.awaitsFork || !previous) return "fork";
    const [before, now] = [previous.request.settings, request.settings];
    if (before.model !== null && now.model !== before.model) return "model-change";
    if (between.prompted && !between.cut && this.endsAtReasoning(usage)) return "reasoning-dropped";
    if (before.model !== null && now.effort !== before.effort) return "effort-change";
    if ((pauseMs ?? 0) > (cacheLifetimeMs(now.model) ?? Number.POSITIVE_INFINITY)) return "pause";
    // Instructions, tools and settings stand at the start of a request. They cannot explain a cache that ends later.
    const changed =
      between.changed ?? (before.serviceTier !== null && now.serviceTier !== before.serviceTier ? "settings" : null);
    if (changed && part !== "turn" && part !== "compaction") return `${changed}-change`;
    if (between.resumed) return "resume";
    return this.shrank(usage) ? "history-shrank" : "no-change";
  }

  private remember(sent: Sent, searched: boolean): void {
    const { usage, turn } = sent;
    const { between, previous } = this;
    // Input that fell for no reason often comes back at the next request, so it is no milestone.
    if (!this.shrank(usage)) this.prefixes.add(usage.input, turn);
    const fresh = between.prompted || between.installed;
    // A request's input includes the results of its own searches, so what it began with is only known to be less.
    const start = searched && previous ? Math.min(usage.input, previous.usage.total) : usage.input;
    const from = searched
      ? Math.min(start, start - (fresh ? this.droppable.sentTokens + this.droppable.unsentTokens : 0))
      : start;
    if (fresh) this.droppable = { from, to: null, sentTokens: 0, unsentTokens: 0 };
    const { droppable } = this;
    if (usage.reasoningOutput > 0 || searched) droppable.to ??= start;
    droppable.sentTokens += droppable.unsentTokens + usage.input - start;
    droppable.unsentTokens = usage.reasoningOutput;
    this.previous = sent;
    this.between = nothingBetween();
    if (turn) this.awaitsFork = false;
  }
}

/** Calls `visit` for each of the thread's own recorded requests: with its miss, or with the few tokens that it missed. */
export function followCache(thread: Thread, visit: (request: Request, missed: number | CacheMiss) => void): void {
  const turns = turnsByRequest(thread);
  const rewound = requestsAfterSteps(thread, ["counter-rewind"]);
  const resumed = requestsAfterSteps(thread, ["counter-restart", "second-writer"]);
  const follower = new CacheFollower(thread);
  for (const entry of thread.history) {
    if (entry.kind !== "request") {
      follower.note(entry);
    } else if (entry.request.usage) {
      const { request } = entry;
      const turn = turns.get(request) ?? null;
      if (rewound.has(request)) follower.between.cut = true;
      if (resumed.has(request)) follower.between.resumed = true;
      const missed = follower.send({ request, usage: entry.request.usage, turn }, entry);
      if (turn) visit(request, missed);
    }
  }
}

/** The thread's cache misses, in order. They are the same at every detail from `Detail.turns` on. */
export function cacheMisses(thread: Thread): CacheMiss[] {
  const misses: CacheMiss[] = [];
  followCache(thread, (_, missed) => {
    if (typeof missed !== "number") misses.push(missed);
  });
  return misses;
}
