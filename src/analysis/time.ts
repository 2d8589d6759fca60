import type { PlacedTurn } from "../model/family.ts";
import type { Request } from "../model/request.ts";
import type { Time } from "../model/source.ts";
import type { Thread } from "../model/thread.ts";
import { type CallLists, personWaitMs } from "../model/tool-call.ts";
import type { Turn } from "../model/turn.ts";
import { sum } from "../model/usage.ts";

/** How a turn's time divides. The four parts add up to the turn's duration. */
export interface TurnTime {
  /** Requests to the model, compactions included. */
  modelMs: number;
  /** Tools that were running, hosted ones included. */
  toolsMs: number;
  /** Waiting for a person to approve a call or to answer a question. */
  waitingMs: number;
  /** What the file does not account for, such as Codex's start-up or a pause before a retry, and the computer's sleep. */
  otherMs: number;
}

/** Things overlap, and each moment counts once, for the first of these that was going on. A hosted tool runs inside a request. */
const Rank = { sleep: 0, hosted: 1, model: 2, tool: 3, wait: 4 } as const;

interface Stretch {
  rank: number;
  from: number;
  to: number;
}

function stretchesOf(requests: readonly Request[], calls: CallLists): Stretch[] {
  const stretches: Stretch[] = [];
  const add = (rank: number, from: Time, to: Time) =>
    from !== null && to !== null && stretches.push({ rank, from, to });
  for (const request of requests) {
    add(Rank.model, request.startedAt, request.endedAt);
    for (const call of calls.of(request)) {
      let from = call.startedAt;
      for (const [pausedAt, resumedAt] of call.pauses) {
        add(Rank.tool, from, pausedAt);
        add(Rank.wait, pausedAt, resumedAt);
        from = resumedAt;
      }
      add(call.hosted ? Rank.hosted : Rank.tool, from, call.endedAt);
      const waitMs = personWaitMs(call);
      if (waitMs > 0 && call.startedAt !== null) add(Rank.wait, call.startedAt - waitMs, call.startedAt);
    }
  }
  return stretches;
}

/** The file says how long the computer slept, and not when. It is taken to be in the longest stretches without a line. */
function sleepsAmong(stretches: readonly Stretch[], { startedAt, endedAt, sleptMs }: Turn): Stretch[] {
  if (sleptMs === 0 || startedAt === null || endedAt === null) return [];
  const times = [startedAt, ...stretches.flatMap(({ from, to }) => [from, to]), endedAt].sort((a, b) => a - b);
  const gaps = times.slice(1).map((to, index) => ({ from: times[index] ?? to, ms: to - (times[index] ?? to) }));
  const sleeps: Stretch[] = [];
  let leftMs = sleptMs;
  for (const { from, ms } of gaps.sort((a, b) => b.ms - a.ms)) {
    if (leftMs > 0) sleeps.push({ rank: Rank.sleep, from, to: from + Math.min(ms, leftMs) });
    leftMs -= ms;
  }
  return sleeps;
}

const byStart = (a: Stretch, b: Stretch): number => a.from - b.from;

const NO_CALLS: CallLists = { of: () => [] };

/** How long a request took while the computer was awake. */
export function awakeMs(turn: Turn, { startedAt, endedAt }: Request): number {
  if (startedAt === null || endedAt === null) return 0;
  const sleeps = turn.sleptMs > 0 ? sleepsAmong(stretchesOf(turn.requests, NO_CALLS), turn).sort(byStart) : [];
  return Math.max(0, endedAt - startedAt - coveredMs(sleeps, Rank.sleep, startedAt, endedAt));
}

/** The time from `start` to `end` that at least one stretch up to this rank covers. The stretches are sorted `byStart`. */
function coveredMs(stretches: readonly Stretch[], lastRank: number, start: number, end: number): number {
  let covered = 0;
  let reached = start;
  for (const { rank, from, to } of stretches) {
    if (rank > lastRank) continue;
    const until = Math.min(to, end);
    covered += Math.max(0, until - Math.max(from, reached));
    reached = Math.max(reached, until);
  }
  return covered;
}

/** Divides a turn's time, or gives null if the file has no times. */
export function turnTime({ calls }: Thread<"calls">, turn: Turn): TurnTime | null {
  const { startedAt, endedAt } = turn;
  if (startedAt === null || endedAt === null) return null;
  const awake = stretchesOf(turn.requests, calls);
  const stretches = [...awake, ...sleepsAmong(awake, turn)].sort(byStart);
  const asleep = coveredMs(stretches, Rank.sleep, startedAt, endedAt);
  const inHosted = coveredMs(stretches, Rank.hosted, startedAt, endedAt);
  const inRequests = coveredMs(stretches, Rank.model, startedAt, endedAt);
  const working = coveredMs(stretches, Rank.tool, startedAt, endedAt);
  const known = coveredMs(stretches, Rank.wait, startedAt, endedAt);
  return {
    modelMs: inRequests - inHosted,
    toolsMs: inHosted - asleep + working - inRequests,
    waitingMs: known - working,
    otherMs: Math.max(0, endedAt - startedAt) - known + asleep,
  };
}

/** The sum over some turns, or null if none of them has times. */
export function totalTime(turns: readonly PlacedTurn<"calls">[]): TurnTime | null {
  const times = turns.flatMap(({ thread, turn }) => turnTime(thread, turn) ?? []);
  const total = (part: keyof TurnTime) => sum(times, (time) => time[part]);
  return times.length === 0
    ? null
    : {
        modelMs: total("modelMs"),
        toolsMs: total("toolsMs"),
        waitingMs: total("waitingMs"),
        otherMs: total("otherMs"),
      };
}
