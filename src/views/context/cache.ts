// The part of `inspect context` that accounts for the uncached input.
import { isRebuild, SMALLEST_MISS } from "../../analysis/context/cache/misses.ts";
import type { ContextOverview } from "../../analysis/context/overview.ts";
import type { CauseShare, ListedMiss } from "../../analysis/context/summary.ts";
import type { MissCause } from "../../model/history.ts";
import { sum } from "../../model/usage.ts";
import { grouped } from "../../support/words.ts";
import { duration, percent } from "../kit/formats.ts";
import { type ContextView, list, numberColumn, sourceColumn, threadColumn } from "./columns.ts";
import { CAUSE_NAMES, cachedPartText } from "./misses.ts";

export interface AccountRow {
  code: "new" | "misses" | "small" | "unknown" | MissCause;
  name: string;
  /** Whether it is one of the causes that make up the row `misses`. */
  isPart?: true;
  requests?: number;
  tokens: number;
}

/** Where the uncached input went. The rows that are no part of another add up to it. */
export function accountRows(overview: ContextOverview): AccountRow[] {
  const { uncached } = overview;
  const causes = overview.causes();
  const misses = causes.filter((share) => !isRebuild(share));
  const rowOf = ({ cause, requests, missedTokens }: CauseShare) => ({ code: cause, requests, tokens: missedTokens });
  const rows: AccountRow[] = [
    { code: "new", name: "new content", tokens: uncached.newTokens },
    {
      code: "misses",
      name: "cache misses",
      requests: sum(misses, (share) => share.requests),
      tokens: uncached.missedTokens,
    },
    ...misses.map((share): AccountRow => ({ ...rowOf(share), name: CAUSE_NAMES[share.cause], isPart: true })),
    ...causes.filter(isRebuild).map((share) => ({ ...rowOf(share), name: `${CAUSE_NAMES[share.cause]}s` })),
    { code: "small", name: `misses under ${grouped(SMALLEST_MISS)} tokens`, tokens: uncached.smallMissTokens },
    { code: "unknown", name: "not known to be new or missed", tokens: uncached.unknownTokens },
  ];
  return rows.filter((row) => row.tokens > 0);
}

export function accountTable({ draw, overview }: ContextView): string[] {
  const { uncached } = overview;
  if (uncached.uncachedTokens === 0) return [];
  return draw<AccountRow>(
    [
      {
        title: `Uncached input: ${grouped(uncached.uncachedTokens)}`,
        cell: ({ name, isPart }) => (isPart ? `- ${name}` : name),
      },
      { title: "Req", align: "right", cell: ({ requests }) => (requests ? grouped(requests) : "") },
      numberColumn("Tokens", (row) => row.tokens),
      { title: "Share", align: "right", cell: (row) => percent(row.tokens, uncached.uncachedTokens) },
    ],
    accountRows(overview),
  );
}

/** A shorter pause is only the time that a tool ran, or that the user took to type. */
const NOTABLE_PAUSE_MS = 60_000;

export function missList(view: ContextView): string[] {
  return list<ListedMiss & { threadId: string }>(
    view,
    [
      { title: "Largest misses", cell: ({ cause }) => CAUSE_NAMES[cause] },
      { title: "Cached", rank: 1, cell: cachedPartText },
      {
        title: "Idle",
        align: "right",
        rank: 2,
        cell: ({ pauseMs }) => ((pauseMs ?? 0) >= NOTABLE_PAUSE_MS ? duration(pauseMs) : ""),
      },
      threadColumn(view),
      numberColumn("Turn", ({ turn }) => turn.index),
      sourceColumn(({ request }) => request.source.line),
      numberColumn("Input", ({ request }) => request.usage?.input ?? 0, 3),
      numberColumn("Missed", (miss) => miss.missedTokens),
    ],
    view.overview.misses.ranked(),
  );
}

/** What a reader should know about the misses, if anything. */
export function cacheNote(overview: ContextOverview): string | null {
  const { totals, uncached } = overview;
  if (totals.usage.cachedInput === 0 && uncached.unknownTokens + uncached.missedTokens > 0)
    return "No request has any cached input. The provider may have no cache, or may not report its use.";
  if (uncached.missedTokens === 0)
    return `No request missed the cache by ${grouped(SMALLEST_MISS)} tokens or more${overview.causes().length > 0 ? ", except at a compaction or a fork" : ""}.`;
  if (!overview.causes().some(({ cause }) => cause === "no-change")) return null;
  return "A miss is put down to the provider if the file shows no cause for it.";
}
