import { type Finding, isDamage } from "../../model/findings.ts";
import type { Request } from "../../model/request.ts";
import type { Identity, Thread } from "../../model/thread.ts";
import { requestsOf, type Totals, totalsOf } from "../../model/totals.ts";
import { sum } from "../../model/usage.ts";
import { groupBy, largest } from "../../support/collections.ts";
import { type Cost, costOf, type Pricer } from "../cost/cost.ts";

/** A thread's requests of one day and one model. */
export interface Slice {
  day: string | null;
  model: string | null;
  totals: Totals;
  cost: Cost | null;
}

/** All that a list of sessions needs of a thread. It is small, and plain enough to pass between worker threads. */
export interface ThreadSummary extends Pick<Identity, "id" | "parentId" | "relation" | "cwd" | "createdAt"> {
  file: string;
  firstPrompt: string | null;
  lastActiveAt: number;
  turns: number;
  firstTurnId: string | null;
  delegateTurnIds: string[];
  /** Whether Codex's final running total is another number than the thread's own usage. */
  counterDiffers: boolean;
  slices: Slice[];
  /** Only damage: the rest is for `explain`. */
  findings: Finding[];
}

export function summarise(thread: Thread, dayOf: (time: number) => string, price: Pricer | null): ThreadSummary {
  const { id, parentId, relation, cwd, createdAt, turns, counter } = thread;
  const dayOfRequest = ({ endedAt }: Request) => {
    const time = endedAt ?? createdAt;
    return time === null ? null : dayOf(time);
  };
  const slices = [...groupBy(requestsOf(turns), dayOfRequest)].flatMap(([day, ofDay]) =>
    [...groupBy(ofDay, (request) => request.settings.model)].map(([model, requests]) => ({
      day,
      model,
      totals: totalsOf(requests),
      cost: price && costOf(requests, price),
    })),
  );
  return {
    id,
    parentId,
    relation,
    cwd,
    createdAt,
    file: thread.source.file,
    firstPrompt: turns.find((turn) => turn.prompt)?.prompt ?? null,
    lastActiveAt: Math.max(
      createdAt ?? 0,
      largest(turns, (turn) => turn.endedAt ?? 0),
    ),
    turns: turns.length,
    firstTurnId: turns[0]?.id ?? null,
    delegateTurnIds: turns.flatMap((turn) => turn.delegateTurnId ?? []),
    counterDiffers: (counter?.finalTotal.total ?? 0) !== sum(slices, ({ totals }) => totals.usage.total),
    slices,
    findings: thread.findings.filter(isDamage),
  };
}
