import type { UncachedAccount } from "../../analysis/context/cache/uncached.ts";
import { namedTokens } from "../../analysis/context/context.ts";
import type { ContextOverview } from "../../analysis/context/overview.ts";
import type { SetupShare } from "../../analysis/context/setup.ts";
import { Ranking, ranked, type Share } from "../../analysis/context/shares.ts";
import type {
  ListedCompaction,
  ListedItem,
  ListedMiss,
  ListedPolling,
  ThreadContext,
} from "../../analysis/context/summary.ts";
import type { Cost } from "../../analysis/cost/cost.ts";
import { type Finding, isWarning } from "../../model/findings.ts";
import type { CachedPart, Category, MissCause } from "../../model/history.ts";
import type { CompactionMethod } from "../../model/request.ts";
import type { ToolOutcome } from "../../model/tool-call.ts";
import type { CompactionPlace } from "../../model/turn.ts";
import {
  costDocument,
  type FindingDocument,
  findingDocument,
  type SourceDocument,
  sourceDocument,
  type UsageDocument,
  type UsageTotal,
  usageDocument,
} from "../kit/document.ts";
import { jsonLines } from "../kit/json.ts";
import { Shortener } from "../kit/shorten.ts";

/** What some items cost together. */
export interface ShareDocument {
  items: number;
  /** Their sizes when they entered the context. */
  tokens: number;
  /** What all the requests that carried them paid for them. */
  carriedTokens: number;
}

export interface ItemDocument {
  category: Category;
  /** Our own word for a part that Codex adds, such as `AGENTS.md`. */
  name: string | null;
  /** An estimate. The items of a request add up to its recorded input. */
  tokens: number;
  carriedTokens: number;
  requests: number;
  /** Null for what no line holds, such as the base instructions. */
  source: SourceDocument | null;
  turnIndex: number | null;
  tool: string | null;
  /** The MCP server that it calls, comes from, or describes the tools of. */
  server: string | null;
  /** For a tool's output. */
  outcome: ToolOutcome | null;
  /** With `--content`. */
  command?: string | null;
  file?: string | null;
  label?: string | null;
}

export interface KeptDocument {
  turnIndex: number;
  installed: boolean;
  /** Codex dropped the history without asking for a summary. */
  newWindow: boolean;
  method: CompactionMethod | null;
  place: CompactionPlace | null;
  /** Why it failed, if the file says. */
  error: string | null;
  /** That of its own request. */
  usage: UsageDocument | null;
  contextBefore: number | null;
  /** Codex's guess at `nextInput`. */
  estimatedTokens: number | null;
  nextInput: number | null;
  /** Adds up to `nextInput`. */
  kept: { category: Category; tokens: number }[];
  source: SourceDocument | null;
}

export interface PollingDocument {
  /** The turn in which the run begins. */
  turnIndex: number;
  tool: string | null;
  requests: number;
  inputTokens: number;
  source: SourceDocument;
}

export interface MissDocument {
  turnIndex: number;
  /** What was sent before, and yet was not cached. */
  missedTokens: number;
  uncachedTokens: number;
  /** `no-change` is a miss with no cause in the file, which is put down to the provider. */
  cause: MissCause;
  /** The part of the input in which the cached tokens end. */
  cachedUpTo: { part: CachedPart["part"]; turnIndex: number | null };
  pauseMs: number | null;
  source: SourceDocument;
}

/** With `--limit`: how many rows were left out of each list that it shortened. The costliest stay. */
interface Shortened {
  omitted?: Record<string, number>;
}

interface ContextSums extends UsageTotal, Shortened {
  categories: (ShareDocument & { category: Category })[];
  /** The instructions by part, the skills, and each MCP server with its definitions, calls and outputs. */
  setup: (ShareDocument & SetupShare)[];
  uncached: UncachedAccount;
}

export interface ThreadContextDocument extends ContextSums {
  id: string;
  turns: { index: number; carried: Partial<Record<Category, number>> }[];
  items: ItemDocument[];
  compactions: KeptDocument[];
  polling: PollingDocument[];
  cacheMisses: MissDocument[];
}

export interface OverviewDocument extends ContextSums {
  sessions: number;
  /** Tool outputs, by tool. */
  tools: (ShareDocument & { tool: string })[];
  /** With `--content`. */
  commands?: (ShareDocument & { tool: string; command: string | null })[];
  files?: (ShareDocument & { file: string })[];
  missCauses: { cause: MissCause; requests: number; missedTokens: number }[];
}

/** The JSON of `inspect context`. Its own `omitted` adds up those of the threads that it shows. */
export interface ContextDocument extends Shortened {
  schemaVersion: 1;
  threads: ThreadContextDocument[];
  /** Over all the threads, also those that `--limit` left out. */
  overview: OverviewDocument;
  findings: FindingDocument[];
}

const shareFields = ({ items, tokens, carriedTokens }: Share): ShareDocument => ({ items, tokens, carriedTokens });

const categoryDocument = (share: Share & { category: Category }) => ({
  category: share.category,
  ...shareFields(share),
});

const setupDocument = (share: Share & SetupShare) => ({
  part: share.part,
  server: share.server,
  ...shareFields(share),
});

function itemDocument(item: ListedItem, content: boolean): ItemDocument {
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
    server: item.server,
    outcome: category === "tool-call" ? null : (call?.outcome ?? null),
    ...(content && { command: call?.command ?? null, file: call?.file ?? null, label: label?.text ?? null }),
  };
}

function* itemDocuments(items: readonly ListedItem[], content: boolean) {
  for (const item of items) yield itemDocument(item, content);
}

function compactionDocument({ turn, compaction, place, nextInput, kept }: ListedCompaction): KeptDocument {
  const { request, install, contextBefore, method = null, error = null } = compaction;
  const source = (install ?? request)?.source;
  return {
    turnIndex: turn.index,
    installed: install !== null,
    newWindow: !request,
    method,
    place,
    error,
    usage: request?.usage ? usageDocument(request.usage) : null,
    contextBefore,
    estimatedTokens: install?.estimatedTokens ?? null,
    nextInput,
    kept: kept.map(({ category, tokens }) => ({ category, tokens })),
    source: source ? sourceDocument(source) : null,
  };
}

function pollingDocument({ turn, call, requests, inputTokens, source }: ListedPolling): PollingDocument {
  return {
    turnIndex: turn.index,
    tool: call?.name ?? null,
    requests,
    inputTokens,
    source: sourceDocument(source),
  };
}

function missDocument({
  turn,
  request,
  missedTokens,
  uncachedTokens,
  cause,
  cachedUpTo,
  pauseMs,
}: ListedMiss): MissDocument {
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

function uncachedDocument(account: UncachedAccount): UncachedAccount {
  const { uncachedTokens, newTokens, missedTokens, smallMissTokens, compactionTokens, forkTokens, unknownTokens } =
    account;
  return { uncachedTokens, newTokens, missedTokens, smallMissTokens, compactionTokens, forkTokens, unknownTokens };
}

function omitted(counts: Record<string, number>): Shortened {
  const shortened = Object.entries(counts).filter(([, count]) => count > 0);
  return shortened.length > 0 ? { omitted: Object.fromEntries(shortened) } : {};
}

/** The items are made as they are written. */
type StreamedThread = Omit<ThreadContextDocument, "items"> & { items: Iterable<ItemDocument> };

function threadDocument(thread: ThreadContext, cost: Cost | null, content: boolean): StreamedThread {
  const { turns, items, compactions, polling, misses } = thread.lists;
  return {
    id: thread.identity.id,
    usage: usageDocument(thread.totals.usage),
    unrecordedRequests: thread.totals.unrecordedRequests,
    ...(cost && { cost: costDocument(cost) }),
    categories: thread.categories.map(categoryDocument),
    setup: thread.setup.map(setupDocument),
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

function overviewDocument(overview: ContextOverview, content: boolean, limit: number): OverviewDocument {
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
    setup: overview.setup.ranked().map(setupDocument),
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
export class ContextWriter {
  private isOpen = false;
  /** With a limit, the costliest threads are held back until all have been seen. */
  private readonly costliest: Ranking<StreamedThread>;

  constructor(
    private readonly content: boolean,
    /** The most rows in a list, or 0 for all. */
    private readonly limit: number,
  ) {
    this.costliest = new Ranking(limit);
  }

  *thread(thread: ThreadContext, cost: Cost | null): Generator<string> {
    const documentOf = () => threadDocument(thread, cost, this.content);
    if (this.limit > 0) this.costliest.add(thread.totals.usage.input, documentOf);
    else yield* this.threadLines(documentOf());
  }

  *end(overview: ContextOverview, findings: readonly Finding[]): Generator<string> {
    const { rows, rest } = this.costliest.ranked();
    const shortener = new Shortener(this.limit || undefined);
    shortener.leaveOut("threads", rest.rows);
    for (const thread of rows) {
      yield* this.threadLines(thread);
      for (const [name, count] of Object.entries(thread.omitted ?? {})) shortener.leaveOut(name, count);
    }
    const shown = shortener.keep("findings", findings, (finding) => Number(isWarning(finding)));
    yield* this.isOpen ? ["    }", "  ],"] : this.opening("[],");
    yield* jsonLines(overviewDocument(overview, this.content, this.limit), 1, '"overview": ', ",");
    if (this.limit > 0) yield* jsonLines(shortener.omitted, 1, '"omitted": ', ",");
    yield* jsonLines(shown.map(findingDocument), 1, '"findings": ');
    yield "}";
  }

  private *threadLines(thread: StreamedThread): Generator<string> {
    yield* this.isOpen ? ["    },"] : this.opening("[");
    this.isOpen = true;
    // The thread's last line is held back until it is known whether a comma follows it.
    let held: string | null = null;
    for (const line of jsonLines(thread, 2)) {
      if (held !== null) yield held;
      held = line;
    }
  }

  private opening(threads: string): string[] {
    return ["{", '  "schemaVersion": 1,', `  "threads": ${threads}`];
  }
}
