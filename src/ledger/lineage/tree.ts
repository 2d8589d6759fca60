import { isChild } from "../../model/family.ts";
import type { Finding } from "../../model/findings.ts";
import { timeInId } from "../../model/ids.ts";
import type { Thread } from "../../model/thread.ts";
import type { AgentAddress, ToolCall } from "../../model/tool-call.ts";
import type { Turn, TurnOrigin } from "../../model/turn.ts";
import { groupBy } from "../../support/collections.ts";
import { shortId } from "../../support/words.ts";

/** Up to Codex 0.125 a reviewer's header names no parent, but the parent's file names the reviewer's turn. */
export function ranReviewFor(parent: Thread, orphan: Thread): boolean {
  const id = orphan.turns[0]?.id ?? null;
  return id !== null && parent.turns.some((turn) => turn.delegateTurnId === id);
}

export const isOrphan = (thread: Pick<Thread, "relation" | "parentId">): boolean =>
  isChild(thread) && thread.parentId === null;

function reaches({ address }: AgentAddress, child: Thread): boolean {
  return address === child.id || address === child.agentPath || Boolean(child.agentPath?.endsWith(`/${address}`));
}

interface PlacedCall {
  turn: Turn;
  call: ToolCall;
}

const callsOf = (turns: readonly Turn[]): PlacedCall[] =>
  turns.flatMap((turn) => turn.requests.flatMap((request) => request.toolCalls.map((call) => ({ turn, call }))));

const startOf = ({ startedAt }: { startedAt: number | null }): number => startedAt ?? 0;

/** The parent writes a call's line a moment after it has made the call. */
const WRITE_DELAY_MS = 20;

function originOf(turn: Turn, child: Thread, parent: Thread, contacts: PlacedCall[]): TurnOrigin | null {
  const start = startOf(turn) + WRITE_DELAY_MS;
  const prompting = contacts.splice(0, contacts.findLastIndex(({ call }) => startOf(call) <= start) + 1);
  const contact =
    (turn.index === 1 && prompting.find(({ call }) => call.agents.some(({ spawned }) => spawned))) || prompting.at(-1);
  if (contact) return { ...contact, prompted: true };

  const review = turn.id === null ? undefined : parent.turns.find((other) => other.delegateTurnId === turn.id);
  const running = review ?? parent.turns.findLast((other) => startOf(other) <= startOf(turn)) ?? parent.turns[0];
  if (!running) return null;
  const during = !running.settled || startOf(turn) <= (running.endedAt ?? 0);
  if (child.relation !== "guardian")
    return { turn: running, call: null, prompted: during && child.relation === "review" };
  const awaiting = callsOf([running]).findLast(
    ({ call }) => startOf(call) <= start && (call.endedAt ?? start) >= startOf(turn),
  );
  return { turn: running, call: awaiting?.call ?? null, prompted: during };
}

function missingChildren(parent: Thread, children: readonly Thread[]): Finding[] {
  const spawned = parent.spawned
    .filter((agent) => !children.some((child) => reaches(agent, child)))
    .map(({ address, source }) => ({
      source,
      what: timeInId(address) === null ? "a subagent" : `subagent ${shortId(address)}`,
    }));
  const reviews = parent.turns
    .filter(
      (turn) => turn.delegateTurnId !== null && !children.some((child) => child.turns[0]?.id === turn.delegateTurnId),
    )
    .map(({ source, index }) => ({ source, what: `the reviewer of turn ${index}` }));
  return [...spawned, ...reviews].map(({ source, what }) => ({
    code: "child-not-found",
    source,
    message: `the rollout of ${what} was not found; its usage is left out`,
  }));
}

/** Gives every child's turn its place in the parent, and orders the threads so that children follow their parent. */
export function linkThreads(threads: readonly Thread[]): Thread[] {
  const reviewed = threads.filter((thread) => thread.turns.some((turn) => turn.delegateTurnId !== null));
  for (const orphan of threads.filter(isOrphan))
    orphan.parentId = reviewed.find((parent) => ranReviewFor(parent, orphan))?.id ?? null;

  const childrenOf = groupBy(threads.filter(isChild), (thread) => thread.parentId);
  const ordered = new Set<Thread>();
  function visit(parent: Thread): void {
    ordered.add(parent);
    const children = childrenOf.get(parent.id)?.filter((child) => !ordered.has(child)) ?? [];
    const agentCalls = children.length > 0 ? callsOf(parent.turns).filter(({ call }) => call.agents.length > 0) : [];
    parent.findings = parent.findings.concat(missingChildren(parent, children));
    for (const child of children) {
      const contacts = agentCalls.filter(({ call }) => call.agents.some((agent) => reaches(agent, child)));
      for (const turn of child.turns) turn.origin = originOf(turn, child, parent, contacts);
      visit(child);
    }
  }
  const ids = new Set<string | null>(threads.map((thread) => thread.id));
  for (const thread of threads) if (!isChild(thread) || !ids.has(thread.parentId)) visit(thread);
  // Whatever is left names itself as an ancestor.
  for (const thread of threads) if (!ordered.has(thread)) visit(thread);
  return [...ordered];
}
