import { groupBy } from "../support/collections.ts";
import type { Need } from "./needs.ts";
import type { Identity, Thread } from "./thread.ts";
import type { Turn } from "./turn.ts";

/** A subagent, review or guardian works for its parent. A fork only starts from it. */
export const isChild = ({ relation }: Pick<Identity, "relation">): boolean =>
  relation !== "root" && relation !== "fork";

type Kin = Pick<Identity, "id" | "parentId" | "relation">;

/** The thread, then its children, theirs and so on. */
export function familyOf<T extends Thread>(thread: T, threads: readonly T[]): T[] {
  const family = new Set([thread]);
  const childrenOf = groupBy(threads.filter(isChild), ({ parentId }) => parentId);
  for (const parent of family) for (const child of childrenOf.get(parent.id) ?? []) family.add(child);
  return [...family];
}

export type Family<Needs extends Need = never> = [Thread<Needs>, ...Thread<Needs>[]];

/** Splits a session's threads, in which children follow their parent, at each thread that works for none of them. */
export function familiesOf<T extends Kin>(threads: readonly T[]): [T, ...T[]][] {
  const families: [T, ...T[]][] = [];
  const inFamily = new Set<string | null>();
  for (const thread of threads) {
    if (isChild(thread) && inFamily.has(thread.parentId)) {
      families.at(-1)?.push(thread);
    } else {
      families.push([thread]);
      inFamily.clear();
    }
    inFamily.add(thread.id);
  }
  return families;
}

export interface PlacedTurn<Needs extends Need = never> {
  thread: Thread<Needs>;
  turn: Turn;
}

export const placedTurns = <Needs extends Need = never>(threads: readonly Thread<Needs>[]): PlacedTurn<Needs>[] =>
  threads.flatMap((thread) => thread.turns.map((turn) => ({ thread, turn })));

/** The turns of child threads, by the parent's turn that they stand under. */
export function turnsByOrigin<Needs extends Need = never>(
  threads: readonly Thread<Needs>[],
): Map<Turn | undefined, PlacedTurn<Needs>[]> {
  return groupBy(placedTurns(threads), ({ turn }) => turn.origin?.turn);
}

/** A turn, followed by every turn of a child thread that stands under it. */
export function withDescendants<Placed extends PlacedTurn>(
  placed: Placed,
  byOrigin: Map<Turn | undefined, Placed[]>,
): Placed[] {
  return [placed, ...(byOrigin.get(placed.turn) ?? []).flatMap((child) => withDescendants(child, byOrigin))];
}

export function agentLabel({ relation, agentName }: Identity): string {
  return relation === "subagent" && agentName ? `subagent ${agentName}` : relation;
}
