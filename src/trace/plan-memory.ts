import { GrowingMisses } from "../analysis/context/cache/growing.ts";
import type { CallLists } from "../model/tool-call.ts";
import type { Turn } from "../model/turn.ts";
import type { SpanContext } from "./span.ts";

/** What later turns need to know of a turn that has been planned. */
export interface PlannedTurn {
  root: SpanContext;
  provisional: boolean;
  calls: CallLists;
  /** An install, of this turn or an earlier one, that no sample has used yet. */
  unusedInstall: SpanContext | null;
}

/**
 * A turn's spans depend on the turns before it. Whoever plans a growing thread again and again keeps what they need
 * here, so that a new turn does not cost a pass over all the old ones. Use one memory for one set of options.
 */
export class PlanMemory {
  /** The turns whose ids are final. Whoever changes a turn gives the planner a new object for it. */
  readonly turns = new WeakMap<Turn, PlannedTurn>();
  readonly misses = new GrowingMisses();
}
