// Turns a family into the steps that a replay goes through.
import { explainContextLeft } from "../../model/context-window.ts";
import { type Family, isChild } from "../../model/family.ts";
import type { InstallEntry } from "../../model/history.ts";
import { timeOfRequest } from "../../model/period.ts";
import type { Request } from "../../model/request.ts";
import type { Thread } from "../../model/thread.ts";
import { requestsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import { sum, type Usage } from "../../model/usage.ts";
import { turnsByRequest } from "../context/steps.ts";
import { causesOf } from "./drains.ts";
import { type Arrival, type Arrivals, arrivalsOf, partOf } from "./parts.ts";
import type { Cause, CompactionStep, CompactionStyle, FamilyWork, SampleStep, ThreadWork, WorkStep } from "./work.ts";

export const SAVINGS_NEEDS = ["history", "items"] as const;
export type SavingsNeeds = (typeof SAVINGS_NEEDS)[number];

/** The cached part of the median first request of 185 published threads. It stands in where a fork does not show its own. */
const USUAL_BASE = 10_000;

/** Codex's own count runs ahead of the recorded one, so its default limit strikes from about this share of itself. */
const NEAR_DEFAULT_LIMIT = 0.8;

/** What is read again is compared over this many requests on each side of a compaction. */
const REFETCH_REQUESTS = 20;

function compactionStyleOf({ turns, origin, traits }: Thread): CompactionStyle {
  const seen = turns.flatMap(({ compactions }) => compactions).findLast(({ method }) => method !== null)?.method;
  const isRemote = seen ? seen === "remote" : [null, "openai", "azure"].includes(origin.provider);
  return isRemote ? "remote" : traits.localCompactionHasTools ? "local" : "local-uncached";
}

/** Goes through a thread's history, and makes a step of each of its own requests and compactions. */
class StepMaker {
  readonly steps: WorkStep[] = [];
  /** The base of the latest context. */
  base = 0;
  readonly style: CompactionStyle;
  private readonly arrivals: Arrivals;
  private readonly causes: Map<Request, Cause>;
  private readonly made = new Set<Request>();
  private readonly places = new Map<Arrival, number>();
  /** For each sample, and null for each compaction. */
  private readonly readAgain: (number | null)[] = [];
  private previous: { step: SampleStep; turn: Turn; itemsBefore: number } | null = null;
  private beginsContext = true;
  private largestUncompacted = 0;

  constructor(
    private readonly thread: Thread<SavingsNeeds>,
    private readonly parentsBase: number,
  ) {
    this.style = compactionStyleOf(thread);
    this.arrivals = arrivalsOf(thread);
    this.causes = causesOf(thread);
    const turns = turnsByRequest(thread);
    const compactions = thread.turns.flatMap((turn) => turn.compactions.filter(({ install }) => install));
    const compacting = new Set(compactions.map(({ request }) => request));
    const byLine = new Map(compactions.map(({ request, install }) => [install?.source.line, request]));
    for (const entry of thread.history) {
      if (entry.kind === "install") this.addCompaction(entry, byLine.get(entry.source.line));
      if (entry.kind !== "request" || compacting.has(entry.request)) continue;
      const { request, itemsBefore } = entry;
      const [turn, arrival] = [turns.get(request), this.arrivals.byRequest.get(request)];
      if (turn && arrival && request.usage) this.addSample(request, request.usage, turn, arrival, itemsBefore);
    }
    for (const request of requestsOf(thread.turns)) {
      const { usage, onlyInTotal } = request;
      if (usage && !this.made.has(request))
        this.steps.push({ kind: "apart", usage, onlyInTotal, ...this.factsOf(request) });
    }
  }

  refetches(): number[] {
    const { readAgain } = this;
    return readAgain.flatMap((tokens, at) => {
      if (tokens !== null || at < REFETCH_REQUESTS || at + REFETCH_REQUESTS >= readAgain.length) return [];
      const from = (first: number) => sum(readAgain.slice(first, first + REFETCH_REQUESTS), Number);
      return from(at + 1) - from(at - REFETCH_REQUESTS);
    });
  }

  private factsOf(request: Request) {
    this.made.add(request);
    const cause = this.causes.get(request) ?? null;
    return { settings: request.settings, at: timeOfRequest(request, this.thread), cause };
  }

  private pauseBefore(turn: Turn): number | null {
    const { thread, previous } = this;
    const isUsers = !isChild(thread) && turn.kind === "prompt" && (turn.trigger ?? "user") === "user";
    if (!isUsers || !previous || previous.turn === turn) return null;
    const [from, to] = [thread.turns[turn.index - 2]?.endedAt ?? previous.step.at, turn.startedAt ?? turn.promptedAt];
    return from === null || to === null ? 0 : Math.max(0, to - from);
  }

  private addSample(request: Request, usage: Usage, turn: Turn, arrival: Arrival, itemsBefore: number): void {
    const { beginsContext, places } = this;
    const { unseen } = this.arrivals;
    if (beginsContext)
      this.base = (unseen.isInherited ? Math.min(unseen.tokens, this.parentsBase) : unseen.tokens) + arrival.baseItems;
    const { settings, at, cause } = this.factsOf(request);
    const dropped = beginsContext ? [] : arrival.dropped;
    const step: SampleStep = {
      kind: "sample",
      usage,
      settings,
      at,
      cause,
      context: usage.input,
      added: arrival.added,
      pauseMs: this.pauseBefore(turn),
      dropped: dropped.map(({ part, enteredIn }) => ({ part, since: places.get(enteredIn) ?? 0 })),
      base: beginsContext ? Math.min(this.base, usage.input) : null,
      isInFirstTurn: turn.index === 1,
    };
    places.set(arrival, this.steps.push(step) - 1);
    this.readAgain.push(arrival.readAgain);
    this.largestUncompacted = Math.max(this.largestUncompacted, usage.input);
    this.previous = { step, turn, itemsBefore };
    this.beginsContext = false;
  }

  /** Without a `request`, Codex began a new window and asked for no summary. */
  private addCompaction({ turn, itemsBefore }: InstallEntry, request: Request | undefined): void {
    const { previous, thread, beginsContext: followsCompaction } = this;
    if (!previous) return;
    const items = Array.from({ length: followsCompaction ? 0 : itemsBefore - previous.itemsBefore }, (_, index) =>
      thread.items.at(previous.itemsBefore + index),
    ).filter(({ writtenBy }) => writtenBy === null);
    const [before, guessed] = [previous.step.usage.total, sum(items, ({ weight }) => weight)];
    const usage = request?.usage ?? null;
    const showsContext = usage !== null && usage.input >= before && this.style !== "local-uncached";
    const context = showsContext ? usage.input : before + guessed;
    const step: CompactionStep = {
      kind: "compaction",
      usage,
      ...(request ? this.factsOf(request) : { settings: previous.step.settings, at: previous.step.at, cause: null }),
      context,
      added: items.map((item) => partOf(item, item, Math.floor((item.weight * (context - before)) / (guessed || 1)))),
      pauseMs: this.pauseBefore(turn),
      limit: turn.kind === "compact" || followsCompaction ? null : this.limitBehind(context, previous.turn),
    };
    this.steps.push(step);
    this.readAgain.push(null);
    this.beginsContext = true;
  }

  /** The limit is not in the rollout. It lies between the largest context that went on and the one that was compacted. */
  private limitBehind(context: number, turn: Turn): CompactionStep["limit"] {
    const byDefault = explainContextLeft(turn.context)?.compactsAt.tokens ?? context;
    const near = Math.min(context, byDefault);
    if (context >= NEAR_DEFAULT_LIMIT * byDefault) return { inForce: near, highest: near };
    if (context < NEAR_DEFAULT_LIMIT * this.largestUncompacted) return null;
    return { inForce: Math.min(context, Math.round((this.largestUncompacted + context) / 2)), highest: byDefault };
  }
}

export function workOf(family: Family<SavingsNeeds>): FamilyWork {
  const bases = new Map<string | null, number>();
  const threads = family.map((thread): ThreadWork => {
    const maker = new StepMaker(thread, bases.get(thread.parentId) ?? USUAL_BASE);
    bases.set(thread.id, maker.base);
    return {
      relation: thread.relation,
      parentModel: thread.turns[0]?.origin?.turn.requests[0]?.settings.model ?? null,
      compactionStyle: maker.style,
      steps: maker.steps,
      refetches: maker.refetches(),
    };
  });
  return { id: family[0].id, threads };
}
