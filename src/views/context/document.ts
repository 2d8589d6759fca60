// The JSON of `inspect context`, which docs/context.md describes.
import type { ContextItem } from "../../analysis/context/attribution.ts";
import type { UncachedAccount } from "../../analysis/context/cache/uncached.ts";
import { type ContextAnalysis, type KeptCompaction, namedTokens } from "../../analysis/context/context.ts";
import type { ContextOverview } from "../../analysis/context/overview.ts";
import type { PollingRun } from "../../analysis/context/polling.ts";
import type { Share } from "../../analysis/context/shares.ts";
import type { Finding } from "../../model/findings.ts";
import type { CacheMiss, Category } from "../../model/history.ts";
import {
  costDocument,
  findingDocument,
  type ReportOptions,
  sourceDocument,
  usageDocument,
  usageTotal,
} from "../kit/document.ts";
import { jsonLines } from "../kit/json.ts";

const shareFields = ({ items, tokens, carriedTokens }: Share) => ({ items, tokens, carriedTokens });

const categoryDocument = (share: Share & { category: Category }) => ({
  category: share.category,
  ...shareFields(share),
});

function itemDocument(item: ContextItem, content: boolean) {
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
    ...(content && { command: call?.command ?? null, file: call?.file ?? null, label }),
  };
}

function* itemDocuments(items: readonly ContextItem[], content: boolean) {
  for (const item of items) yield itemDocument(item, content);
}

function compactionDocument({ turn, compaction, nextInput, kept }: KeptCompaction) {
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

function pollingDocument({ turn, call, requests, inputTokens, source }: PollingRun) {
  return {
    turnIndex: turn.index,
    tool: call?.name ?? null,
    requests: requests.length,
    inputTokens,
    source: sourceDocument(source),
  };
}

function missDocument({ turn, request, missedTokens, uncachedTokens, cause, cachedUpTo, pauseMs }: CacheMiss) {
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

function threadDocument(analysis: ContextAnalysis, { content, price }: ReportOptions) {
  return {
    id: analysis.thread.id,
    ...usageTotal(analysis.requests, price),
    categories: analysis.categories.map(categoryDocument),
    turns: analysis.turns.map(({ turn, tokens }) => ({
      index: turn.index,
      carried: Object.fromEntries(namedTokens(tokens).map((part) => [part.category, part.tokens])),
    })),
    items: itemDocuments(analysis.items, content),
    compactions: analysis.compactions.map(compactionDocument),
    polling: analysis.polling.map(pollingDocument),
    cacheMisses: analysis.cacheMisses.map(missDocument),
    uncached: uncachedDocument(analysis.uncached),
  };
}

function overviewDocument(overview: ContextOverview, content: boolean) {
  const { totals, cost, commands, files } = overview;
  return {
    sessions: overview.familyCount,
    usage: usageDocument(totals.usage),
    unrecordedRequests: totals.unrecordedRequests,
    ...(cost && { cost: costDocument(cost) }),
    categories: overview.categories.ranked().map(categoryDocument),
    tools: overview.tools.ranked().map((share) => ({ tool: share.tool, ...shareFields(share) })),
    ...(content && {
      commands: commands.ranked().map((share) => ({ tool: share.tool, command: share.command, ...shareFields(share) })),
      files: files.ranked().map((share) => ({ file: share.file, ...shareFields(share) })),
    }),
    uncached: uncachedDocument(overview.uncached),
    missCauses: overview.causes().map(({ cause, requests, missedTokens }) => ({ cause, requests, missedTokens })),
  };
}

/** Writes the document a thread at a time, because the items of a week's sessions would not fit in memory together. */
export class ContextDocument {
  private isOpen = false;

  constructor(private readonly options: ReportOptions) {}

  *thread(analysis: ContextAnalysis): Generator<string> {
    yield* this.isOpen ? ["    },"] : this.opening("[");
    this.isOpen = true;
    // The thread's last line is held back until it is known whether a comma follows it.
    let held: string | null = null;
    for (const line of jsonLines(threadDocument(analysis, this.options), 2)) {
      if (held !== null) yield held;
      held = line;
    }
  }

  *end(overview: ContextOverview, findings: readonly Finding[]): Generator<string> {
    yield* this.isOpen ? ["    }", "  ],"] : this.opening("[],");
    yield* jsonLines(overviewDocument(overview, this.options.content), 1, '"overview": ', ",");
    yield* jsonLines(findings.map(findingDocument), 1, '"findings": ');
    yield "}";
  }

  private opening(threads: string): string[] {
    return ["{", '  "schemaVersion": 1,', `  "threads": ${threads}`];
  }
}
