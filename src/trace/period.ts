import { placedTurns } from "../model/family.ts";
import { isBounded, type Period, turnInPeriod } from "../model/period.ts";
import type { Session } from "../model/session.ts";
import type { Turn } from "../model/turn.ts";
import type { PlanScope } from "./options.ts";

/** The turns with a request in the period, and the turns that prompted them, so that no span lacks its parent. */
export function scopeOfPeriod({ threads }: Session, period: Period): PlanScope {
  if (!isBounded(period)) return {};
  const turns = new Set<Turn>();
  for (const { thread, turn } of placedTurns(threads)) if (turnInPeriod(period, turn, thread)) turns.add(turn);
  for (const { origin } of turns) if (origin?.prompted) turns.add(origin.turn);
  return { isWanted: ({ turn }) => turns.has(turn) };
}
