import type { UsageUpdate } from "../../model/capture.ts";
import type { Source } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import type { Turn } from "../../model/turn.ts";
import { sameUsage } from "../../model/usage.ts";
import { orderIn } from "./figures/order.ts";

/** The turn that a replayed usage update names. */
export interface ReplayOwner {
  turnId: string | null;
  /** Null for a turn that the thread inherited. */
  turnIndex: number | null;
  by: "turn-id" | "position";
}

export interface Replay {
  /** What a client that attaches now is sent: the last `token_count`, under the turn that was open at that line. */
  next: (ReplayOwner & { tokens: number; source: Source }) | null;
  /** The replays in a capture, with the id that Codex gave. */
  captured: (ReplayOwner & { namedTurnId: string; tokens: number; source: Source })[];
}

function ownerOf(thread: Thread, turn: Turn | undefined, by: ReplayOwner["by"]): ReplayOwner {
  return { turnId: turn?.id ?? null, turnIndex: turn && thread.turns.includes(turn) ? turn.index : null, by };
}

/** Codex rebuilds the thread for a client, and a rolled-back turn is no part of it. */
function turnAt(thread: Thread, source: Source, turns: readonly Turn[]): Turn | undefined {
  const order = orderIn(thread);
  return turns.findLast((turn) => order(turn.source) <= order(source) && !turn.rolledBack);
}

export function replayOf(thread: Thread, updates: readonly UsageUpdate[]): Replay {
  const turns = [...(thread.inheritance?.turns ?? []), ...thread.turns];
  const { counter } = thread;
  const open = counter ? turnAt(thread, counter.source, turns) : undefined;
  const captured = updates
    .filter((update) => update.replayed)
    .map(({ turnId, last, source }) => {
      const replay = { namedTurnId: turnId, tokens: last.total, source };
      const named = turns.find((turn) => turn.id === turnId);
      if (named) return { ...replay, ...ownerOf(thread, named, "turn-id") };
      // Where the file has no turn ids, Codex makes one up from the turn's position.
      const holding = turns.findLast((turn) => turn.requests.some(({ usage }) => usage && sameUsage(usage, last)));
      if (!holding && thread.inheritance) return { ...replay, turnId, turnIndex: null, by: "turn-id" as const };
      return { ...replay, ...ownerOf(thread, holding ?? open, "position") };
    });
  const next = counter &&
    open && {
      ...ownerOf(thread, open, open.id ? "turn-id" : "position"),
      tokens: counter.finalLast.total,
      source: counter.source,
    };
  return { next: next ?? null, captured };
}
