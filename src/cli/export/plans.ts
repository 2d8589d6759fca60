// From what the user selected to planned spans, through the pool.
import { setFlagsFromString } from "node:v8";
import { isMainThread } from "node:worker_threads";
import { constants, deflateRawSync, inflateRawSync } from "node:zlib";
import type { Pricer } from "../../analysis/cost/cost.ts";
import type { PriceList } from "../../analysis/cost/price-list.ts";
import type { Finding } from "../../model/findings.ts";
import { TIMELINE_NEEDS, type TimelineNeeds } from "../../model/needs.ts";
import type { Thread } from "../../model/thread.ts";
import { findingsOf, requestsOf } from "../../model/totals.ts";
import { sum } from "../../model/usage.ts";
import { asRead, type Selection } from "../../session/session.ts";
import type { Task } from "../../session/task.ts";
import { largest } from "../../support/collections.ts";
import type { SpanOptions } from "../../trace/attributes.ts";
import { endOf } from "../../trace/bodies.ts";
import { planSpans, Rounds, scopeOfPeriod, type TurnPlan } from "../../trace/plan.ts";
import type { ProgressBar } from "../progress.ts";

export interface SpansInput {
  options: Omit<SpanOptions, "pricer">;
  prices: PriceList | null;
  /** Where the session is to end. Sessions that are moved together have `options.shiftMs` instead. */
  shiftTo: number | null;
}

interface FamilySpans {
  /** The main thread plans each turn only when it is sent. A worker cannot, so it packs its turns, a round at a time. */
  turns: Iterable<TurnPlan> | { packed: PackedRound[] };
  /** Near enough for a progress bar. */
  aboutSpans: number;
  findings: Finding[];
}

/** Past this many rounds they are compressed, or the spans of a very long thread would take hundreds of megabytes. */
const PLAIN_ROUNDS = 4;

type PackedRound = string | Uint8Array;

function packed(turns: Iterable<TurnPlan>): PackedRound[] {
  const rounds = new Rounds();
  const pieces: PackedRound[] = [];
  function pack(round: TurnPlan[] | null): void {
    if (!round) return;
    const json = JSON.stringify(round);
    pieces.push(pieces.length < PLAIN_ROUNDS ? json : deflateRawSync(json, { level: constants.Z_BEST_SPEED }));
  }
  for (const turn of turns) pack(rounds.add(turn));
  pack(rounds.end());
  return pieces;
}

function* unpacked(pieces: readonly PackedRound[]): Generator<TurnPlan> {
  for (const piece of pieces) yield* JSON.parse(typeof piece === "string" ? piece : inflateRawSync(piece).toString());
}

const aboutSpans = ({ turns, calls }: Thread<"calls">): number =>
  turns.length + sum(requestsOf(turns), (request) => 1 + calls.of(request).length);

/** The prices take a while to load, so only the task that needs them does. */
export async function spansTask(isPriced: boolean): Promise<Task<TimelineNeeds, SpansInput, FamilySpans>> {
  const createPricer = isPriced ? (await import("../../analysis/cost/prices.ts")).createPricer : null;
  let pricer: Pricer | null = null;
  return {
    name: isPriced ? "pricedSpans" : "spans",
    needs: TIMELINE_NEEDS,
    isCached: () => false,
    cutsToPeriod: true,
    run(session, { options, prices, shiftTo }, period) {
      const { threads } = session;
      pricer ??= prices && (createPricer?.(prices) ?? null);
      const shiftMs = shiftTo === null ? options.shiftMs : shiftTo - endOf(threads);
      const turns = planSpans(threads, { ...options, shiftMs, pricer }, scopeOfPeriod(threads, period));
      return {
        turns: isMainThread ? turns : { packed: packed(turns) },
        aboutSpans: sum(threads, aboutSpans),
        findings: findingsOf(session),
      };
    },
  };
}

/** Sessions keep their distance from each other when they are moved, so the last one's end must be found first. */
async function movedTogether(selection: Selection, input: SpansInput): Promise<SpansInput> {
  if (input.shiftTo === null || !selection.folders) return input;
  let end = 0;
  for await (const { threads } of selection.results(asRead([]), null)) end = Math.max(end, endOf(threads));
  return { ...input, options: { ...input.options, shiftMs: input.shiftTo - end }, shiftTo: null };
}

/** With smaller files the heap stays small by itself, and collecting more often would only cost time. */
const LARGE_FILE_BYTES = 200 * 2 ** 20;

/** Spans are garbage many times their session's size, and by default V8 lets the heap grow fourfold before it collects. */
function keepHeapSmall(): void {
  setFlagsFromString("--heap-growing-percent=8");
  // The session's objects live long, and V8 would conclude that the short-lived ones do too.
  setFlagsFromString("--no-allocation-site-pretenuring");
}

/** The turns of each session in turn. `findings` is complete once they have ended. */
export async function* plansOf(
  selection: Selection,
  input: SpansInput,
  findings: Finding[],
  progress?: ProgressBar,
): AsyncGenerator<Iterable<TurnPlan>> {
  if ((await selection.bytes(largest)) > LARGE_FILE_BYTES) keepHeapSmall();
  const task = await spansTask(input.prices !== null);
  for await (const family of selection.results(task, await movedTogether(selection, input))) {
    for (const finding of family.findings) findings.push(finding);
    progress?.expect(family.aboutSpans);
    yield "packed" in family.turns ? unpacked(family.turns.packed) : family.turns;
  }
  findings.unshift(...selection.findings);
}
