import type { Request } from "../../model/request.ts";
import type { Turn } from "../../model/turn.ts";
import type { Counter, CounterState } from "../counter/counter.ts";
import type { Draft } from "../turns/turns.ts";

const inFileOrder = (a: Request, b: Request): number => a.source.line - b.source.line;

export function moveRequest(request: Request, from: Turn, to: Turn): void {
  if (from === to) return;
  from.requests = from.requests.filter((other) => other !== request);
  to.requests = [...to.requests, request].sort(inFileOrder);
  to.compactions.push(...from.compactions.filter((compaction) => compaction.request === request));
  from.compactions = from.compactions.filter((compaction) => compaction.request !== request);
}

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
 * A count has no turn id, so it goes to the turn that began last. If two processes write at once that can be wrong,
 * which shows when a turn ends: its own counts are the last one and that count's ancestors. Gives whether it was so.
 */
export function untangle(ending: Draft, drafts: readonly Draft[], counter: Counter): boolean {
  if (drafts.at(-1) === ending && counter.lastJump < ending.firstState) return false;
  const own = new Set<CounterState>();
  for (
    let state: CounterState | null = counter.position;
    state && state.order >= ending.firstState;
    state = state.parent
  ) {
    own.add(state);
  }
  const branched = own.size < counter.states.length - ending.firstState;
  if (!branched && drafts.at(-1) === ending) return false;

  const others = drafts.filter((draft) => draft !== ending && (draft.open || draft.endState > ending.firstState));
  const tangled = new Set(others.filter((draft) => drafts.indexOf(draft) > drafts.indexOf(ending)));
  for (const state of counter.states.slice(ending.firstState)) {
    const { request, order } = state;
    const holder = request && [ending, ...others].find(({ turn }) => turn.requests.includes(request));
    if (!request || !holder?.open) continue;
    const other = others.findLast((draft) => draft.firstState <= order && order < draft.endState);
    if (own.has(state) && ending.turn.status !== "interrupted") {
      moveRequest(request, holder.turn, ending.turn);
    } else if (!own.has(state) && holder === ending && other) {
      moveRequest(request, ending.turn, other.turn);
      tangled.add(other);
    }
  }
  if (tangled.size === 0) return false;
  for (const { turn, open } of [ending, ...tangled]) if (open) dropUnrecorded(turn);
  return true;
}
