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
  /** What the file does not account for, such as Codex's start-up or a pause before a retry. */
  otherMs: number;
}

/** Things overlap, and each moment counts once, for the first of these that was going on. A hosted tool runs inside a request. */
const Rank = { hosted: 0, model: 1, tool: 2, wait: 3 } as const;

interface Stretch {
  rank: number;
  from: number;
  to: number;
}

/** In the order in which they begin. */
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
  return stretches.sort((a, b) => a.from - b.from);
}

/** The time from `start` to `end` that at least one stretch up to this rank covers. */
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
export function turnTime({ calls }: Thread<"calls">, { startedAt, endedAt, requests }: Turn): TurnTime | null {
  if (startedAt === null || endedAt === null) return null;
  const stretches = stretchesOf(requests, calls);
  const inHosted = coveredMs(stretches, Rank.hosted, startedAt, endedAt);
  const inRequests = coveredMs(stretches, Rank.model, startedAt, endedAt);
  const working = coveredMs(stretches, Rank.tool, startedAt, endedAt);
  const known = coveredMs(stretches, Rank.wait, startedAt, endedAt);
  return {
    modelMs: inRequests - inHosted,
    toolsMs: inHosted + working - inRequests,
    waitingMs: known - working,
    otherMs: Math.max(0, endedAt - startedAt) - known,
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
