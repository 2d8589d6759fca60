// One rollout can lie in several files: live and archived, plain and compressed, or in the homes of two machines.

import type { Listed } from "../../codex/catalog.ts";
import { isCompressed } from "../../codex/home.ts";
import { fileChunks } from "../../files/bytes.ts";
import { statOf } from "../../files/disk.ts";
import type { Request } from "../../model/request.ts";
import type { Thread } from "../../model/thread.ts";
import type { Turn } from "../../model/turn.ts";
import { sameUsage } from "../../model/usage.ts";
import { groupBy } from "../../support/collections.ts";

/** The files that hold one rollout, with the one to read first. */
export type Copies = [string, ...string[]];

/**
 * A thread's rollouts, oldest first. It has more than one if it was reverted.
 * The copy to read is the named one, else a plain one as Codex prefers, and the longest of those.
 */
export function rolloutsOf(files: readonly Listed[], named?: string): Copies[] {
  if (files.length === 1) return files.map(({ path }) => [path]);
  const rank = ({ path }: Listed) =>
    path === named
      ? Number.MAX_SAFE_INTEGER
      : (statOf(path)?.size ?? 0) - (isCompressed(path) ? Number.MAX_SAFE_INTEGER : 0);
  const ranked = files.toSorted((a, b) => rank(b) - rank(a) || (a.path < b.path ? -1 : 1));
  return [...groupBy(ranked, ({ identity }) => identity?.createdAt ?? Number.POSITIVE_INFINITY)]
    .sort(([a], [b]) => a - b)
    .map(([, [first, ...others]]) => [first.path, ...others.map(({ path }) => path)]);
}

/** Whether a file begins with all the bytes of another, as it does with a copy that was made earlier. */
export function beginsWith(file: string, start: string): boolean {
  const chunks = fileChunks(file);
  try {
    for (const expected of fileChunks(start)) {
      const next = chunks.next();
      if (next.done || !expected.equals(next.value.subarray(0, expected.length))) return false;
    }
    return true;
  } finally {
    chunks.return(undefined);
  }
}

export interface PlacedRequest {
  request: Request;
  turn: Turn;
}

export const recordedRequestsOf = ({ inheritance, turns }: Thread): PlacedRequest[] =>
  [...(inheritance?.turns ?? []), ...turns].flatMap((turn) =>
    turn.requests.filter(({ usage }) => usage).map((request) => ({ request, turn })),
  );

/** Migration rewrites a file's lines, can change its times, and gives ids to turns that had none. Usage stays. */
function isSameRequest(a: PlacedRequest, b: PlacedRequest): boolean {
  if (!a.request.usage || !b.request.usage || !sameUsage(a.request.usage, b.request.usage)) return false;
  if (a.request.endedAt === b.request.endedAt) return true;
  return a.turn.id === null || b.turn.id === null ? a.turn.id !== b.turn.id : a.turn.id === b.turn.id;
}

/** The line from which a copy goes on by itself, after the last request that is known. Null if it adds no request. */
export function departureOf(copy: readonly PlacedRequest[], known: readonly PlacedRequest[]): number | null {
  const totalOf = ({ request }: PlacedRequest) => request.usage?.total;
  const byTotal = groupBy(known, totalOf);
  const last = copy.findLastIndex((one) => byTotal.get(totalOf(one))?.some((other) => isSameRequest(one, other)));
  const [shared, own] = [copy[last], copy[last + 1]];
  if (!own) return null;
  return shared?.turn === own.turn ? shared.request.source.line + 1 : own.turn.source.line;
}
