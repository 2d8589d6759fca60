import type { Thread } from "../../model/thread.ts";
import type { CallLists, ToolCall } from "../../model/tool-call.ts";
import type { Turn, TurnOrigin } from "../../model/turn.ts";
import { lastIndexAtMost } from "../../support/collections.ts";

export interface PlacedCall {
  turn: Turn;
  call: ToolCall;
}

/** The parent writes a call's line a moment after it has made the call. */
const WRITE_DELAY_MS = 20;

export const callsIn = (turn: Turn, calls: CallLists): PlacedCall[] =>
  turn.requests.flatMap((request) => calls.of(request).map((call) => ({ turn, call })));

const startOf = ({ startedAt }: Turn): number => startedAt ?? 0;

const wasMadeBefore = ({ call }: PlacedCall, turn: Turn): boolean =>
  (call.calledAt ?? 0) <= startOf(turn) + WRITE_DELAY_MS;

/** Of the calls since the child's turn before, the one that set this turn off. They are taken out of `contacts`. */
function takePromptingCall(turn: Turn, contacts: PlacedCall[]): PlacedCall | undefined {
  const calls = contacts.splice(0, contacts.findLastIndex((contact) => wasMadeBefore(contact, turn)) + 1);
  const spawn = turn.index === 1 ? calls.find(({ call }) => call.agents.some(({ spawned }) => spawned)) : undefined;
  return spawn ?? calls.at(-1);
}

/** The place of a child's turn that no call set off, in the parent's turn that was running at the time. */
function originByTime(turn: Turn, { relation }: Thread, running: Turn, calls: CallLists): TurnOrigin {
  const during = !running.settled || startOf(turn) <= (running.endedAt ?? 0);
  if (relation !== "guardian") return { turn: running, call: null, prompted: during && relation === "review" };
  const awaiting = callsIn(running, calls).findLast(
    (placed) => wasMadeBefore(placed, turn) && (placed.call.endedAt ?? startOf(turn)) >= startOf(turn),
  );
  return { turn: running, call: awaiting?.call ?? null, prompted: during };
}

/**
 * Gives each of a child's turns its place in the parent. `contacts` are the parent's calls that reached the child, in
 * order, and `review` is the parent's turn that the child ran as its reviewer.
 */
export function placeTurns(
  child: Thread,
  parent: Thread<"calls">,
  contacts: PlacedCall[],
  review: Turn | undefined,
): void {
  for (const turn of child.turns) {
    const contact = takePromptingCall(turn, contacts);
    const running = review ?? parent.turns[Math.max(0, lastIndexAtMost(parent.turns, startOf, startOf(turn)))];
    if (contact) turn.origin = { ...contact, prompted: true };
    else turn.origin = running ? originByTime(turn, child, running, parent.calls) : null;
  }
}
