import type { ItemEntry } from "../model/history.ts";
import type { Request } from "../model/request.ts";
import type { Source } from "../model/source.ts";
import type { Thread } from "../model/thread.ts";
import type { Turn } from "../model/turn.ts";
import { maxBy } from "../support/collections.ts";

/** What a line has to do with a request. `after` is no tie, and only gives the line's place in the file. */
export type RequestTie = "usage" | "output" | "tool-result" | "install" | "after";

/** Where a line of a rollout belongs. */
export interface LineRole {
  thread: Thread<"items">;
  /** Null before the thread's first turn. */
  turn: Turn | null;
  /** Whether the turn is the parent's, copied into this file. */
  inherited: boolean;
  request: { request: Request; tie: RequestTie } | null;
}

/** The last of some things that begins on or before a line. */
function lastUpTo<T extends { source: Source }>(things: readonly T[], { file, line }: Source): T | undefined {
  const earlier = things.filter(({ source }) => source.file === file && source.line <= line);
  return maxBy(earlier, ({ source }) => source.line);
}

/** Null if the file is none of these threads'. */
export function roleOf(threads: readonly Thread<"items">[], at: Source): LineRole | null {
  // Rollouts that were joined with `cat` put several threads in one file.
  const thread = lastUpTo(threads, at) ?? threads.find(({ files }) => files.includes(at.file));
  if (!thread) return null;
  const isHere = ({ file, line }: Source) => line === at.line && file === at.file;
  const copied = thread.inheritance?.turns ?? [];
  const turns = [...copied, ...thread.turns];
  const requests = turns.flatMap((turn) => turn.requests);
  const compactions = turns.flatMap((turn) => turn.compactions);
  const item = itemAt(thread, at);

  const ties: [RequestTie, Request | null | undefined][] = [
    ["usage", requests.find(({ usage, source }) => usage && isHere(source))],
    ["output", item?.writtenBy],
    ["tool-result", item?.calledBy],
    ["install", compactions.find(({ install }) => install && isHere(install.source))?.request],
  ];
  // With two processes on one file, a line need not belong to the turn that began last. Its request settles that.
  for (const [tie, request] of ties) {
    const turn = request && turns.find((candidate) => candidate.requests.includes(request));
    if (turn) return { thread, turn, inherited: copied.includes(turn), request: { request, tie } };
  }
  const turn = item?.turn ?? lastUpTo(turns, at) ?? null;
  const before = lastUpTo(turn?.requests.filter(({ usage }) => usage) ?? [], at);
  const request = before ? { request: before, tie: "after" as const } : null;
  return { thread, turn, inherited: turn !== null && copied.includes(turn), request };
}

/** The item on a line, or its first part. */
function itemAt({ items }: Thread<"items">, { file, line }: Source): ItemEntry | null {
  for (let index = 0; index < items.length; index++) {
    const item = items.at(index);
    if (item.source.line === line && item.source.file === file) return item;
  }
  return null;
}
