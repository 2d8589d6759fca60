import type { UncachedAccount } from "../../analysis/context/cache/uncached.ts";
import { namedTokens } from "../../analysis/context/context.ts";
import type { ContextOverview } from "../../analysis/context/overview.ts";
import { ranked, type Share } from "../../analysis/context/shares.ts";
import type {
  ListedCompaction,
  ListedItem,
  ListedMiss,
  ListedPolling,
  ThreadContext,
} from "../../analysis/context/summary.ts";
import type { Cost } from "../../analysis/cost/cost.ts";
import type { Finding } from "../../model/findings.ts";
import type { Category } from "../../model/history.ts";
import { costDocument, findingDocument, sourceDocument, usageDocument } from "../kit/document.ts";
import { jsonLines } from "../kit/json.ts";

const shareFields = ({ items, tokens, carriedTokens }: Share) => ({ items, tokens, carriedTokens });

const categoryDocument = (share: Share & { category: Category }) => ({
  category: share.category,
  ...shareFields(share),
});

function itemDocument(item: ListedItem, content: boolean) {
  const { category, tokens, carriedTokens, requests, source, turn, call, name, label } = item;
  return {
    category,
    name,
    tokens,
    carriedTokens,
    requests,
    source: source && sourceDocument(source),
    turnIndex: turn?.index || null,
    tool: call?.name ?? null,
    server: call?.server ?? null,
    outcome: category === "tool-call" ? null : (call?.outcome ?? null),
    ...(content && { command: call?.command ?? null, file: call?.file ?? null, label: label?.text ?? null }),
  };
}

function* itemDocuments(items: readonly ListedItem[], content: boolean) {
  for (const item of items) yield itemDocument(item, content);
}

function compactionDocument({ turn, compaction, nextInput, kept }: ListedCompaction) {
  const { request, install, contextBefore } = compaction;
  const source = (install ?? request)?.source;
  return {
    turnIndex: turn.index,
    installed: install !== null,
    newWindow: !request,
    usage: request?.usage ? usageDocument(request.usage) : null,
    contextBefore,
    estimatedTokens: install?.estimatedTokens ?? null,
    nextInput,
    kept: kept.map(({ category, tokens }) => ({ category, tokens })),
    source: source ? sourceDocument(source) : null,
  };
}

function pollingDocument({ turn, call, requests, inputTokens, source }: ListedPolling) {
  return {
    turnIndex: turn.index,
    tool: call?.name ?? null,
    requests,
    inputTokens,
    source: sourceDocument(source),
  };
}

function missDocument({ turn, request, missedTokens, uncachedTokens, cause, cachedUpTo, pauseMs }: ListedMiss) {
  return {
    turnIndex: turn.index,
    missedTokens,
    uncachedTokens,
    cause,
    cachedUpTo: { part: cachedUpTo.part, turnIndex: cachedUpTo.turn?.index || null },
    pauseMs,
    source: sourceDocument(request.source),
  };
}

function uncachedDocument(account: UncachedAccount) {
  const { uncachedTokens, newTokens, missedTokens, smallMissTokens, compactionTokens, forkTokens, unknownTokens } =
    account;
  return { uncachedTokens, newTokens, missedTokens, smallMissTokens, compactionTokens, forkTokens, unknownTokens };
}

/** How many rows `--limit` left out of each list that it shortened. */
function omitted(counts: Record<string, number>): { omitted?: Record<string, number> } {
  const shortened = Object.entries(counts).filter(([, count]) => count > 0);
  return shortened.length > 0 ? { omitted: Object.fromEntries(shortened) } : {};
}

function threadDocument(thread: ThreadContext, cost: Cost | null, content: boolean) {
  const { turns, items, compactions, polling, misses } = thread.lists;
  return {
    id: thread.identity.id,
    usage: usageDocument(thread.totals.usage),
    unrecordedRequests: thread.totals.unrecordedRequests,
    ...(cost && { cost: costDocument(cost) }),
    categories: thread.categories.map(categoryDocument),
    turns: turns.rows.map(({ turn, tokens }) => ({
      index: turn.index,
      carried: Object.fromEntries(namedTokens(tokens).map((part) => [part.category, part.tokens])),
    })),
    items: itemDocuments(items.rows, content),
    compactions: compactions.rows.map(compactionDocument),
    polling: polling.rows.map(pollingDocument),
    cacheMisses: misses.rows.map(missDocument),
    uncached: uncachedDocument(thread.uncached),
    ...omitted({
      turns: turns.rest.rows,
      items: items.rest.rows,
      compactions: compactions.rest.rows,
      polling: polling.rest.rows,
      cacheMisses: misses.rest.rows,
    }),
  };
}

function overviewDocument(overview: ContextOverview, content: boolean, limit: number) {
  const { totals, cost } = overview;
  const largest = <Row extends Share>(rows: Row[]) =>
    ranked(rows, limit || Number.POSITIVE_INFINITY, (row) => row.carriedTokens);
  const tools = largest(overview.tools.ranked());
  const commands = largest(content ? overview.commands.ranked() : []);
  const files = largest(content ? overview.files.ranked() : []);
  return {
    sessions: overview.familyCount,
    usage: usageDocument(totals.usage),
    unrecordedRequests: totals.unrecordedRequests,
    ...(cost && { cost: costDocument(cost) }),
    categories: overview.categories.ranked().map(categoryDocument),
    tools: tools.rows.map((share) => ({ tool: share.tool, ...shareFields(share) })),
    ...(content && {
      commands: commands.rows.map((share) => ({ tool: share.tool, command: share.command, ...shareFields(share) })),
      files: files.rows.map((share) => ({ file: share.file, ...shareFields(share) })),
    }),
    uncached: uncachedDocument(overview.uncached),
    missCauses: overview.causes().map(({ cause, requests, missedTokens }) => ({ cause, requests, missedTokens })),
    ...omitted({ tools: tools.rest.rows, commands: commands.rest.rows, files: files.rest.rows }),
  };
}

/** Writes the document a thread at a time, because the items of a week's sessions would not fit in memory together. */
export class ContextDocument {
  private isOpen = false;

  constructor(
    private readonly content: boolean,
    /** The most rows in a list, or 0 for all. */
    private readonly limit: number,
  ) {}

  *thread(thread: ThreadContext, cost: Cost | null): Generator<string> {
    yield* this.isOpen ? ["    },"] : this.opening("[");
    this.isOpen = true;
    // The thread's last line is held back until it is known whether a comma follows it.
    let held: string | null = null;
    for (const line of jsonLines(threadDocument(thread, cost, this.content), 2)) {
      if (held !== null) yield held;
      held = line;
    }
  }

  *end(overview: ContextOverview, findings: readonly Finding[]): Generator<string> {
    yield* this.isOpen ? ["    }", "  ],"] : this.opening("[],");
    yield* jsonLines(overviewDocument(overview, this.content, this.limit), 1, '"overview": ', ",");
    yield* jsonLines(findings.map(findingDocument), 1, '"findings": ');
    yield "}";
  }

  private opening(threads: string): string[] {
    return ["{", '  "schemaVersion": 1,', `  "threads": ${threads}`];
  }
}
