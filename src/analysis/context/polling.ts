import type { ItemSize } from "../../model/history.ts";
import type { Request } from "../../model/request.ts";
import type { Thread } from "../../model/thread.ts";
import type { ToolCall } from "../../model/tool-call.ts";
import type { Turn } from "../../model/turn.ts";
import { sum } from "../../model/usage.ts";

/** Requests in a row that make the same call and learn next to nothing, each at the price of the whole context. */
export interface PollingRun {
  turn: Turn;
  call: ToolCall;
  requests: Request[];
  inputTokens: number;
}

const SHORTEST_RUN = 3;

/** A request that adds more than this has read something, and is no mere poll. */
const MOST_GROWTH = 1000;

/** Only the start of a call is kept. Two that begin alike but differ by more tokens than this are not the same. */
const MOST_CHANGE = 2;

export function pollingRuns(thread: Thread): PollingRun[] {
  const sizes = new Map<ToolCall | null, ItemSize>();
  for (const entry of thread.history) if (entry.kind === "item" && entry.writtenBy) sizes.set(entry.call, entry.size);
  // Waits and timeouts vary from one poll to the next.
  const signatureOf = ({ toolCalls }: Request) =>
    toolCalls.map((call) => `${call.name} ${sizes.get(call)?.label?.replace(/\d+/g, "0")}`).join();

  return thread.turns.flatMap((turn) => {
    const runs: Request[][] = [];
    let previous: { signature: string; weight: number; input: number } | null = null;
    for (const request of turn.requests) {
      if (!request.usage) continue;
      const weight = sum(request.toolCalls, (call) => sizes.get(call)?.weight ?? 0);
      const current = { signature: signatureOf(request), weight, input: request.usage.input };
      const repeats =
        previous?.signature === current.signature &&
        Math.abs(weight - previous.weight) <= MOST_CHANGE &&
        Math.abs(current.input - previous.input) <= MOST_GROWTH;
      if (repeats) runs.at(-1)?.push(request);
      else runs.push([request]);
      previous = current;
    }
    return runs.flatMap((requests) => {
      const call = requests[0]?.toolCalls[0];
      const inputTokens = sum(requests, ({ usage }) => usage?.input ?? 0);
      return call && requests.length >= SHORTEST_RUN ? [{ turn, call, requests, inputTokens }] : [];
    });
  });
}
