import { type BilledUsage, fingerprint, OPTIONAL_PARTS } from "../../model/bill.ts";
import { familiesOf } from "../../model/family.ts";
import { timeOfRequest } from "../../model/period.ts";
import type { Request } from "../../model/request.ts";
import type { Time } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import type { Usage } from "../../model/usage.ts";

/** What the join needs of a request, as plain data, so that no thread has to stay in memory. */
export interface RolloutRequest
  extends Pick<Request, "phase" | "usage" | "missing" | "settings" | "source" | "startedAt" | "endedAt"> {
  thread: RolloutThread;
  turn: number;
  /** The time that it belongs to in a period. */
  at: Time;
  responseId: number | null;
  /** For a request without usage: the least and the most input that it can plausibly have had. */
  inputRange: [number, number] | null;
  estimatedInput: number | null;
}

interface RolloutThread extends Pick<Thread, "id" | "codexVersion"> {
  /** The fingerprints of its id, and of its family's root's, which Codex sends to a gateway for all of the family. */
  own: number;
  root: number;
}

/** What a tool's output and a new prompt can add to the context between two requests. */
const MOST_NEW_INPUT = 50_000;

/** The context before a request includes reasoning, which Codex may drop, so the input before it is a bound too. */
function inputRange(estimate: number | null, inputBefore: number): [number, number] | null {
  return estimate ? [Math.min(estimate, inputBefore) / 2, 1.25 * estimate + MOST_NEW_INPUT] : null;
}

function requestsOfThread(thread: Thread, root: Thread): RolloutRequest[] {
  const { id, codexVersion } = thread;
  const named = { id, codexVersion, own: fingerprint(id), root: fingerprint(root.id) };
  const requests: RolloutRequest[] = [];
  let inputBefore = Number.POSITIVE_INFINITY;
  for (const turn of thread.turns) {
    for (const request of turn.requests) {
      const { phase, usage, missing, settings, source, responseId } = request;
      if (usage?.total === 0) continue;
      requests.push({
        thread: named,
        turn: turn.index,
        phase,
        usage,
        missing,
        settings,
        source,
        startedAt: request.startedAt ?? turn.startedAt,
        endedAt: request.endedAt ?? turn.endedAt,
        at: timeOfRequest(request, thread),
        responseId: responseId === null ? null : fingerprint(responseId),
        estimatedInput: request.estimatedInput,
        inputRange: usage ? null : inputRange(request.estimatedInput, inputBefore),
      });
      inputBefore = usage?.input ?? inputBefore;
    }
  }
  return requests;
}

export const rolloutRequests = (threads: readonly Thread[]): RolloutRequest[] =>
  familiesOf(threads).flatMap((family) => family.flatMap((thread) => requestsOfThread(thread, family[0])));

/** A part that the bill does not give is not compared. */
export const isBilledAs = (billed: BilledUsage, usage: Usage): boolean =>
  billed.input === usage.input &&
  billed.output === usage.output &&
  OPTIONAL_PARTS.every((part) => billed[part] === null || billed[part] === usage[part]);

/** What a join says of one row of the bill. A row that it says nothing of is in no rollout. */
export interface Pairing {
  /** One request, or those of a bucket. */
  requests: RolloutRequest[];
  /** Whether another row or request fits as well, so that the files cannot tell which it is. */
  ambiguous: boolean;
}

export interface Join {
  /** By the index of the row. */
  pairings: Map<number, Pairing>;
  /** How far the bill's clock is ahead of the rollouts' around a time. */
  offsetAt(time: number): number;
}
