import type { Turn } from "../../model/turn.ts";
import type { TrackedTurn } from "./tracked-turn.ts";

/**
 * Marks the turns that a `thread_rolled_back` undoes, and gives them, newest first. Codex counts only turns with a
 * prompt. A compaction or a `!` command that stands between two of them goes with them.
 */
export function rollBack(turns: readonly TrackedTurn[], count: number): Turn[] {
  const undone: Turn[] = [];
  for (let index = turns.length - 1, left = count; index >= 0 && left > 0; index--) {
    const turn = turns[index]?.turn;
    if (!turn || turn.rolledBack) continue;
    turn.rolledBack = true;
    undone.push(turn);
    if (turn.promptedAt !== null) left--;
  }
  return undone;
}

/**
 * A revert goes on in a new file from an ordinal in an earlier rollout. Marks the turns after that point, and gives
 * them. `rollout` is -1 if the point lies before all of the thread's own rollouts.
 */
export function revert(turns: readonly TrackedTurn[], rollout: number, endOrdinal: number): Turn[] {
  const first = turns.findIndex(
    ({ began, ordinal }) => began.rollout > rollout || (began.rollout === rollout && (ordinal ?? -1) >= endOrdinal),
  );
  const undone = first === -1 ? [] : turns.slice(first).flatMap(({ turn }) => (turn.rolledBack ? [] : [turn]));
  for (const turn of undone) turn.rolledBack = true;
  return undone;
}
