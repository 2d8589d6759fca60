import type { Time } from "../model/source.ts";
import { personWaitMs } from "../model/tool-call.ts";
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

type Stretch = readonly [from: Time, to: Time];

/** The time within the turn that at least one of the stretches covers. */
function coveredMs(stretches: readonly Stretch[], start: number, end: number): number {
  const known = stretches.filter((one): one is readonly [number, number] => one[0] !== null && one[1] !== null);
  let covered = 0;
  let reached = start;
  for (const [from, to] of known.sort((a, b) => a[0] - b[0])) {
    const until = Math.min(to, end);
    covered += Math.max(0, until - Math.max(from, reached));
    reached = Math.max(reached, until);
  }
  return covered;
}

/**
 * Divides a turn's time, or gives null if the file has no times. Things overlap, and each moment counts once, for the
 * first of these that was going on: a hosted tool (it runs inside a request), a request, another tool, a wait.
 * The turn must have been read with its tool calls, at `Detail.tools`.
 */
export function turnTime({ startedAt, endedAt, requests }: Turn): TurnTime | null {
  if (startedAt === null || endedAt === null) return null;
  const hosted: Stretch[] = [];
  const model: Stretch[] = [];
  const tools: Stretch[] = [];
  const waits: Stretch[] = [];
  for (const request of requests) {
    model.push([request.startedAt, request.endedAt]);
    for (const call of request.toolCalls) {
      let from = call.startedAt;
      for (const pause of call.pauses) {
        tools.push([from, pause[0]]);
        waits.push(pause);
        from = pause[1];
      }
      (call.hosted ? hosted : tools).push([from, call.endedAt]);
      const waitMs = personWaitMs(call);
      if (waitMs > 0 && call.startedAt !== null) waits.push([call.startedAt - waitMs, call.startedAt]);
    }
  }
  const covered = (...kinds: Stretch[][]) => coveredMs(kinds.flat(), startedAt, endedAt);
  const inHosted = covered(hosted);
  const inRequests = covered(hosted, model);
  const working = covered(hosted, model, tools);
  const known = waits.length > 0 ? covered(hosted, model, tools, waits) : working;
  return {
    modelMs: inRequests - inHosted,
    toolsMs: inHosted + working - inRequests,
    waitingMs: known - working,
    otherMs: Math.max(0, endedAt - startedAt) - known,
  };
}

/** The sum over some turns, or null if none of them has times. */
export function totalTime(turns: readonly Turn[]): TurnTime | null {
  const times = turns.flatMap((turn) => turnTime(turn) ?? []);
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
