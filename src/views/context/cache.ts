// The part of `inspect context` that accounts for the uncached input.
import { isRebuild, SMALLEST_MISS } from "../../analysis/context/cache/misses.ts";
import type { ContextOverview } from "../../analysis/context/overview.ts";
import { type CauseShare, IDLE_MS, type ListedMiss } from "../../analysis/context/summary.ts";
import type { MissCause } from "../../model/history.ts";
import { sum } from "../../model/usage.ts";
import { grouped } from "../../support/words.ts";
import { table } from "../kit/table.ts";
import { duration, paragraphs, percent, wrap } from "../kit/text.ts";
import { type ContextView, lineColumn, list, numberColumn, threadColumn } from "./columns.ts";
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
    { code: "unknown", name: "requests not in the file", tokens: uncached.unknownTokens },
  ];
  return rows.filter((row) => row.tokens > 0);
}

function accountTable({ screen, overview }: ContextView): string[] {
  const { uncached } = overview;
  return table<AccountRow>(
    screen,
    [
      {
        title: `Uncached input: ${grouped(uncached.uncachedTokens)}`,
        cell: ({ name, isPart }) => (isPart ? `  ${name}` : name),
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

function missList(view: ContextView): string[] {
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
      lineColumn(({ request }) => request.source.line),
      numberColumn("Input", ({ request }) => request.usage?.input ?? 0, 3),
      numberColumn("Missed", (miss) => miss.missedTokens),
    ],
    view.overview.misses.ranked(),
  );
}

/** What a reader should know about the misses, if anything. */
export function cacheNote(overview: ContextOverview): string | null {
  if (overview.uncached.missedTokens === 0)
    return `No request missed the cache by ${grouped(SMALLEST_MISS)} tokens or more${overview.causes().length > 0 ? ", except at a compaction or a fork" : ""}.`;
  if (overview.totals.usage.cachedInput === 0)
    return "No request has any cached input. The provider may have no cache, or may not report its use.";
  if (!overview.causes().some(({ cause }) => cause === "no-change")) return null;
  const { idleMissTokens } = overview;
  const idle = ` ${grouped(idleMissTokens)} of these tokens followed ${IDLE_MS / 60_000} idle minutes or more, which can lose a cache sooner.`;
  return `"${CAUSE_NAMES["no-change"]}": the file shows no change that would lose the cache, and no pause past its documented lifetime. Providers do not promise a hit.${idleMissTokens > 0 ? idle : ""}`;
}

export function cacheSection(view: ContextView): string[] {
  const note = cacheNote(view.overview);
  return paragraphs(
    view.overview.uncached.uncachedTokens > 0 ? accountTable(view) : [],
    missList(view),
    note ? wrap(view.screen, note) : [],
  );
}
