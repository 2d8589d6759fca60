import type { Time } from "../../model/source.ts";
import type { Moment } from "../moment.ts";
import type { TrackedTurn } from "../turns/tracked-turn.ts";
import type { Turns } from "../turns/turns.ts";
import type { Response } from "./response.ts";

/**
 * The turn that a `compacted` record belongs to. Without `task_started`, nothing opens a turn for `/compact`, so a
 * compaction that follows a finished turn gets one here, and takes the summarising request out of that turn.
 */
export function turnOfCompaction(turns: Turns, summarising: Response | null, readyAt: Time, now: Moment): TrackedTurn {
  const current = turns.currentAt(now);
  const isFinished = !current.isOpen || (current.isAnswered && !summarising?.hasOutput);
  if (current.hasStartRecord || !isFinished) return current;

  const request = summarising?.request;
  const own = turns.begin(
    { ...now, source: request?.source ?? now.source, at: request?.startedAt ?? readyAt ?? now.at },
    "compact",
  );
  own.turn.status = "completed";
  own.beginsWithCommand();
  if (summarising) {
    summarising.moveTo(own);
    const { turn } = current;
    const last = turn.requests.at(-1);
    turn.endedAt = last?.endedAt ?? turn.startedAt;
    if (turn.context && last?.usage) turn.context = { ...turn.context, tokens: last.usage.total };
  }
  return own;
}
