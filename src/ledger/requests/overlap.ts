import type { Turn } from "../../model/turn.ts";
import type { Total, Totals } from "../counter/totals.ts";
import type { TrackedTurn } from "../turns/tracked-turn.ts";

/** With two writers' lines interleaved, output without usage is most likely the other's, and proves no request. */
function dropUnrecorded(turn: Turn): void {
  const kept = turn.requests.filter((request) => request.usage || request.phase === "compact");
  for (const dropped of turn.requests.filter((request) => !kept.includes(request))) {
    const heir = kept.find((request) => request.source.line > dropped.source.line) ?? kept.at(-1);
    if (heir) heir.toolCalls = [...dropped.toolCalls, ...heir.toolCalls];
    else if (dropped.toolCalls.length > 0) kept.push(dropped);
  }
  turn.requests = kept;
}

/**
 * A `token_count` has no turn id, so it goes to the turn that began last. If two processes write at once that can be
 * wrong, which shows when a turn ends: its own totals are the last one and that total's ancestors.
 */
export function untangle(ending: TrackedTurn, turns: readonly TrackedTurn[], totals: Totals): boolean {
  const start = ending.began.position;
  if (turns.at(-1) === ending && totals.lastJump < start) return false;
  const own = new Set<Total>();
  for (let total: Total | null = totals.current; total && total.position >= start; total = total.parent) own.add(total);
  const during = totals.all.filter(({ position }) => position >= start);
  if (own.size === during.length && turns.at(-1) === ending) return false;

  const others = turns.filter((turn) => turn !== ending && turn.endPosition > start);
  const tangled = new Set(others.filter((turn) => turn.began.position > start));
  for (const total of during) {
    const { response, position } = total;
    if (!response?.turn.isOpen) continue;
    const other = others.findLast((turn) => turn.began.position <= position && position < turn.endPosition);
    if (own.has(total) && ending.turn.status !== "interrupted") {
      response.moveTo(ending);
    } else if (!own.has(total) && response.turn === ending && other) {
      response.moveTo(other);
      tangled.add(other);
    }
  }
  if (tangled.size === 0) return false;
  for (const { turn, isOpen } of [ending, ...tangled]) if (isOpen) dropUnrecorded(turn);
  return true;
}
