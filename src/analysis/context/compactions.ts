import type { Compaction, Install, Request } from "../../model/request.ts";
import type { Thread } from "../../model/thread.ts";
import type { Turn } from "../../model/turn.ts";

/** A compaction, or a new context window, which Codex installs without a request for a summary. */
export type Replacement = Pick<Compaction, "install" | "contextBefore"> &
  Partial<Pick<Compaction, "request" | "method" | "error">>;

export interface PlacedCompaction<Kind extends Replacement = Compaction> {
  turn: Turn;
  compaction: Kind;
  /** The first recorded request that sampled from the installed history. */
  next: Request | null;
  /** Its input, which is the true size of what Codex only estimated. */
  nextInput: number | null;
}

const keyOf = ({ source }: Pick<Install, "source">): string => `${source.line} ${source.file}`;

/** Gives a function that pairs a compaction with the first request after its install. */
function placer({ history }: Thread<"history">) {
  const firstRequests = new Map<string, Request>();
  let waiting: string | null = null;
  for (const entry of history) {
    if (entry.kind === "install") waiting = keyOf(entry);
    if (waiting === null || entry.kind !== "request" || !entry.request.usage || entry.request.phase !== "sample")
      continue;
    firstRequests.set(waiting, entry.request);
    waiting = null;
  }
  return <Kind extends Replacement>(turn: Turn, compaction: Kind): PlacedCompaction<Kind> => {
    const next = (compaction.install && firstRequests.get(keyOf(compaction.install))) ?? null;
    return { turn, compaction, next, nextInput: next?.usage?.input ?? null };
  };
}

export function compactionsOf(thread: Thread<"history">): PlacedCompaction[] {
  const place = placer(thread);
  return thread.turns.flatMap((turn) => turn.compactions.map((compaction) => place(turn, compaction)));
}

/** The compactions, and after those of each turn its new context windows. */
export function replacementsOf(thread: Thread<"history">): PlacedCompaction<Replacement>[] {
  const place = placer(thread);
  return thread.turns.flatMap((turn) => {
    return [...turn.compactions, ...turn.newWindows].map((replacement) => place<Replacement>(turn, replacement));
  });
}
