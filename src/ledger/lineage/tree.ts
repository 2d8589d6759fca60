import { isChild } from "../../model/family.ts";
import type { Thread } from "../../model/thread.ts";
import { entryOf, groupBy } from "../../support/collections.ts";
import { applySpawnedTier } from "../requests/settings.ts";
import { reviewerNotFound, subagentNotFound } from "./absent.ts";
import { callsIn, type PlacedCall, placeTurns } from "./origin.ts";
import { delegatedReviews, reviewRunBy } from "./reviews.ts";

/** Up to Codex 0.125 the header of a reviewer or a guardian names no parent. */
export const isOrphan = (thread: Pick<Thread, "relation" | "parentId">): boolean =>
  isChild(thread) && thread.parentId === null;

export const ranReviewFor = (parent: Thread, orphan: Thread): boolean => reviewRunBy(orphan, parent) !== undefined;

/** A call names an agent by its thread's id, by its path, or by the end of that: `/root/a/b`, `a/b` or `b`. */
function addressesOf({ id, agentPath }: Thread): string[] {
  const names = agentPath?.split("/") ?? [];
  return [id, ...names.map((_, index) => names.slice(index).join("/"))];
}

function childrenByAddress(children: readonly Thread[]): Map<string, Thread[]> {
  const byAddress = new Map<string, Thread[]>();
  for (const child of children)
    for (const address of addressesOf(child)) entryOf(byAddress, address, () => []).push(child);
  return byAddress;
}

/** The parent's calls that reached each child, in order. */
function contactsByChild(
  { turns, calls }: Thread<"calls">,
  byAddress: Map<string, Thread[]>,
): Map<Thread, PlacedCall[]> {
  const contacts = new Map<Thread, PlacedCall[]>();
  if (byAddress.size === 0) return contacts;
  for (const placed of turns.flatMap((turn) => callsIn(turn, calls))) {
    const reached = new Set(placed.call.agents.flatMap(({ address }) => byAddress.get(address) ?? []));
    for (const child of reached) entryOf(contacts, child, () => []).push(placed);
  }
  return contacts;
}

/** Places the children's turns in the parent, and warns of each child that the parent names and that is not among them. */
function linkChildren(parent: Thread<"calls">, children: readonly Thread[]): void {
  const byAddress = childrenByAddress(children);
  const contacts = contactsByChild(parent, byAddress);
  const reviews = delegatedReviews(parent);
  const withoutReviewer = new Set(reviews);
  for (const child of children) {
    const review = reviewRunBy(child, parent, reviews);
    if (review) withoutReviewer.delete(review);
    placeTurns(child, parent, contacts.get(child) ?? [], review);
  }
  for (const { address, serviceTier } of parent.spawned)
    if (serviceTier) for (const child of byAddress.get(address) ?? []) applySpawnedTier(child, serviceTier);
  parent.findings = parent.findings.concat(
    parent.spawned.filter(({ address }) => !byAddress.has(address)).map(subagentNotFound),
    [...withoutReviewer].map(reviewerNotFound),
  );
}

/** Gives every child's turn its place in the parent, and orders the threads so that children follow their parent. */
export function linkThreads<T extends Thread<"calls">>(threads: readonly T[]): T[] {
  const orphans = threads.filter(isOrphan);
  const reviewed = orphans.length > 0 ? threads.filter((thread) => delegatedReviews(thread).length > 0) : [];
  for (const orphan of orphans) orphan.parentId = reviewed.find((parent) => ranReviewFor(parent, orphan))?.id ?? null;

  const childrenOf = groupBy(threads.filter(isChild), (thread) => thread.parentId);
  const ordered = new Set<T>();
  function visit(parent: T): void {
    ordered.add(parent);
    const children = childrenOf.get(parent.id)?.filter((child) => !ordered.has(child)) ?? [];
    linkChildren(parent, children);
    for (const child of children) visit(child);
  }
  const ids = new Set<string | null>(threads.map((thread) => thread.id));
  for (const thread of threads) if (!isChild(thread) || !ids.has(thread.parentId)) visit(thread);
  // Whatever is left names itself as an ancestor.
  for (const thread of threads) if (!ordered.has(thread)) visit(thread);
  return [...ordered];
}
