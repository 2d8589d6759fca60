import type { CacheMiss, HistoryEntry, MissCause } from "../../../model/history.ts";
import type { Request } from "../../../model/request.ts";
import type { Thread } from "../../../model/thread.ts";
import type { Turn } from "../../../model/turn.ts";
import { type Usage, uncachedInput } from "../../../model/usage.ts";
import { requestsAfterSteps, turnFinder } from "../steps.ts";
import { type Between, causeOf } from "./cause.ts";
import { Droppable } from "./droppable.ts";
import { Prefixes } from "./prefixes.ts";

/** A cache always lags a little behind, and a miss of fewer tokens than this costs next to nothing. */
export const SMALLEST_MISS = 4096;

/** A compaction or a fork sends a history that is new to the cache. */
export const isRebuild = ({ cause }: Pick<CacheMiss, "cause">): boolean => cause === "compaction" || cause === "fork";

const AVOIDABLE: readonly MissCause[] = [
  "pause",
  "model-change",
  "effort-change",
  "instructions-change",
  "tools-change",
  "settings-change",
  "resume",
];

/** Whether it followed something that the user did, and is not down to Codex or the provider. */
export const isAvoidable = ({ cause }: Pick<CacheMiss, "cause">): boolean => AVOIDABLE.includes(cause);

/** Codex trims a few outputs now and then. Input that falls below this share of what it was has lost more than that. */
const SHRUNK_SHARE = 0.8;

const nothingBetween = (): Between => ({
  installed: false,
  cut: false,
  prompted: false,
  resumed: false,
  effortAppended: false,
  changed: null,
});

interface Sent {
  request: Request;
  usage: Usage;
  turn: Turn | null;
}

/** Compares each request's cached tokens with what it sent again. It looks only back, so an answer never changes. */
export class CacheFollower {
  between = nothingBetween();
  /** Some providers have no cache, or do not report its use. Any but OpenAI has to show that it does. */
  reportsCache = false;
  private prefixes: Prefixes;
  private previous: Sent | null = null;
  private droppable = new Droppable();
  /** The model, once a cache that held past its reasoning has shown that it keeps it. */
  private keepsReasoning: string | null | undefined;
  private awaitsFork: boolean;

  constructor({ inheritance }: Pick<Thread, "inheritance">) {
    this.prefixes = new Prefixes(inheritance?.evidence === "reference");
    this.awaitsFork = inheritance !== null;
  }

  copy(): CacheFollower {
    const copy = Object.assign(new CacheFollower({ inheritance: null }), this);
    copy.between = { ...this.between };
    copy.prefixes = this.prefixes.copy();
    copy.droppable = Object.assign(new Droppable(), this.droppable);
    return copy;
  }

  note(entry: HistoryEntry): void {
    if (entry.kind === "prompt") this.between.prompted = true;
    else if (entry.kind === "effort-appended") this.between.effortAppended = true;
    else if (entry.kind === "rollback") this.between.cut = true;
    else if (entry.kind === "setup-change") this.between.changed ??= entry.of;
    else if (entry.kind === "install") {
      this.between.installed = true;
      this.prefixes.install(entry.turn);
    }
  }

  /** The tokens that a request missed, and its diagnosis if they are enough to be listed. */
  send(sent: Sent, searched: boolean): number | CacheMiss {
    const { request, usage, turn } = sent;
    const { between, previous } = this;
    if (turn !== previous?.turn) between.prompted = true;
    // A prompt that steers a turn, or follows one that was interrupted, drops nothing in published rollouts.
    const afterAnswer = turn !== previous?.turn && previous?.turn?.status !== "interrupted";
    const endsAtReasoning = this.endsAtReasoning(sent, afterAnswer);
    const shrank = this.shrank(usage);
    const missedTokens = Math.max(0, this.tokensSentAgain(usage, endsAtReasoning) - usage.cachedInput);
    this.reportsCache ||=
      usage.cachedInput + usage.cacheWriteInput > 0 || (request.settings.provider ?? "openai") === "openai";
    let miss: CacheMiss | null = null;
    if (turn && this.reportsCache && missedTokens >= SMALLEST_MISS) {
      const cachedUpTo = this.prefixes.partAt(usage.cachedInput);
      const pauseMs = previous && pauseBetween(previous.request, request);
      const ownPrevious = previous && !this.awaitsFork ? previous.request : null;
      const cause = causeOf({
        ...between,
        request,
        previous: ownPrevious,
        cachedUpTo,
        pauseMs,
        endsAtReasoning,
        shrank,
        // Only a ChatGPT sign-in has rate limits with windows.
        signedIn: Boolean(previous?.turn?.limits),
      });
      miss = { request, turn, missedTokens, uncachedTokens: uncachedInput(usage), cause, cachedUpTo, pauseMs };
    }

    // Input that fell for no reason often comes back at the next request, so it is no milestone.
    if (!shrank) this.prefixes.add(usage.input, turn);
    this.droppable.add(
      usage,
      afterAnswer || endsAtReasoning || between.cut || between.installed,
      searched ? (previous?.usage.total ?? usage.input) : null,
    );
    this.previous = sent;
    this.between = nothingBetween();
    if (turn) this.awaitsFork = false;
    return miss ?? missedTokens;
  }

  private tokensSentAgain({ input }: Usage, endsAtReasoning: boolean): number {
    const { previous, between } = this;
    if (between.installed || (!previous && this.awaitsFork)) return input;
    if (!previous) return 0;
    if (between.cut) return this.prefixes.cutTo(input);
    const fall = previous.usage.total - input;
    const dropped = endsAtReasoning || (between.prompted && fall > 0) ? this.droppable.droppedTokens(fall) : 0;
    return Math.min(input, previous.usage.input - dropped);
  }

  /** Whether the user spoke again, and the cached part ends just where the first reasoning since the last prompt stood. */
  private endsAtReasoning({ request, usage }: Sent, afterAnswer: boolean): boolean {
    const { prompted, cut, installed } = this.between;
    if (!prompted || cut || installed) return false;
    const place = this.droppable.placeOf(usage.cachedInput);
    if (place === "past" && afterAnswer) this.keepsReasoning = request.settings.model;
    return place === "at" && this.keepsReasoning !== request.settings.model;
  }

  private shrank({ input }: Usage): boolean {
    const { previous, between, droppable } = this;
    if (!previous || between.cut || between.installed) return false;
    return input < SHRUNK_SHARE * (previous.usage.input - droppable.sentTokens);
  }
}

function pauseBetween({ endedAt }: Request, { startedAt }: Request): number | null {
  return startedAt === null || endedAt === null ? null : Math.max(0, startedAt - endedAt);
}

/**
 * Calls `visit` for each of the thread's own recorded requests: with its miss, or with the few tokens that it missed.
 * For the later part of a thread, give the follower that has been through the part before.
 */
export function followCache(
  thread: Thread<"history">,
  visit: (request: Request, missed: number | CacheMiss) => void,
  follower = new CacheFollower(thread),
): void {
  const turnOf = turnFinder(thread);
  const rewound = requestsAfterSteps(thread, ["counter-rewind"]);
  const resumed = requestsAfterSteps(thread, ["counter-restart", "second-writer"]);
  for (const entry of thread.history) {
    if (entry.kind !== "request") {
      follower.note(entry);
    } else if (entry.request.usage) {
      const { request } = entry;
      const turn = turnOf(request) ?? null;
      if (rewound.has(request)) follower.between.cut = true;
      if (resumed.has(request)) follower.between.resumed = true;
      const missed = follower.send({ request, usage: entry.request.usage, turn }, entry.search !== null);
      if (turn) visit(request, missed);
    }
  }
}

export function missesFoundBy(follower: CacheFollower, thread: Thread<"history">): CacheMiss[] {
  const misses: CacheMiss[] = [];
  followCache(thread, (_, missed) => typeof missed !== "number" && misses.push(missed), follower);
  return misses;
}

/** The thread's cache misses, in order. */
export const cacheMisses = (thread: Thread<"history">): CacheMiss[] => missesFoundBy(new CacheFollower(thread), thread);
