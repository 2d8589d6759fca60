// What `inspect context` keeps of a family. It is plain data and holds on to no thread, so that it can pass between worker
// threads and lie in the cache.

import type { CachedPart, CacheMiss, MissCause } from "../../model/history.ts";
import { type Quote, quoteOf } from "../../model/quote.ts";
import type { Request } from "../../model/request.ts";
import type { Identity, Thread } from "../../model/thread.ts";
import { toolName } from "../../model/tool-call.ts";
import { modelsOf, requestsOf, type Totals } from "../../model/totals.ts";
import { type CompactionPlace, compactionPlace, type Turn } from "../../model/turn.ts";
import { sum } from "../../model/usage.ts";
import { groupBy } from "../../support/collections.ts";
import { type PackedRequests, packRequests } from "../sessions/packed.ts";
import type { UncachedAccount } from "./cache/uncached.ts";
import type { Replacement } from "./compactions.ts";
import {
  analyseContext,
  type CarriedTurn,
  type ContextAnalysis,
  type ContextScope,
  type KeptCompaction,
} from "./context.ts";
import type { ContextItem } from "./items/held.ts";
import type { PollingRun } from "./polling.ts";
import { type SetupShare, setupName, setupOf } from "./setup.ts";
import { type Ranked, Ranking, ranked, type Share, Shares } from "./shares.ts";

export interface SummaryOptions {
  /** The most rows in each list of a thread, which are then the largest. With 0 it has all, in the order of the file. */
  rows: number;
  /** Whether labels and prompts are kept. Otherwise only their places are. */
  texts: boolean;
  /** Whether the requests are kept, so that they can be priced. */
  requests: boolean;
  /** Whether instructions stay out of the list of items. Every thread has them, and `setup` adds them up. */
  setupApart?: boolean;
}

type TurnNumber = Pick<Turn, "index">;

export interface ListedItem
  extends Pick<
    ContextItem,
    "category" | "tokens" | "carriedTokens" | "requests" | "source" | "call" | "name" | "server"
  > {
  turn: TurnNumber | null;
  label: Quote | null;
}

export interface ListedTurn extends Pick<CarriedTurn, "tokens"> {
  turn: Pick<Turn, "index" | "kind" | "imported" | "trigger">;
  prompt: Quote | null;
}

export interface ListedCompaction extends Pick<KeptCompaction, "nextInput" | "kept"> {
  turn: Pick<Turn, "index" | "startedAt">;
  compaction: Replacement;
  place: CompactionPlace | null;
}

export interface ListedPolling extends Pick<PollingRun, "source" | "call" | "inputTokens"> {
  turn: TurnNumber;
  requests: number;
}

export interface ListedMiss extends Pick<CacheMiss, "missedTokens" | "uncachedTokens" | "cause" | "pauseMs"> {
  request: Pick<Request, "source" | "usage">;
  turn: TurnNumber;
  cachedUpTo: { part: CachedPart["part"]; turn: TurnNumber | null };
}

/** The rows of each list. */
export interface ContextLists {
  items: ListedItem;
  turns: ListedTurn;
  compactions: ListedCompaction;
  polling: ListedPolling;
  misses: ListedMiss;
}

/** What ranks a row in its list. A compaction is ranked by the context that it replaced. */
export const TOKENS_OF = {
  items: ({ carriedTokens }: Pick<ListedItem, "carriedTokens">) => carriedTokens,
  turns: ({ tokens }: Pick<ListedTurn, "tokens">) => sum(tokens, Number),
  compactions: ({ compaction }: Pick<ListedCompaction, "compaction">) => compaction.contextBefore ?? 0,
  polling: ({ inputTokens }: Pick<ListedPolling, "inputTokens">) => inputTokens,
  misses: ({ missedTokens }: Pick<ListedMiss, "missedTokens">) => missedTokens,
};

export interface CauseShare {
  cause: MissCause;
  requests: number;
  missedTokens: number;
}

export interface ThreadName {
  identity: Identity & Pick<Thread, "source">;
  models: string[];
  /** Its first prompt. */
  prompt: Quote | null;
}

export interface ThreadContext extends ThreadName {
  totals: Totals;
  requests: PackedRequests | null;
  categories: ContextAnalysis["categories"];
  setup: (Share & SetupShare)[];
  /** Tool outputs by tool and program, and by the file that was read. */
  commands: (Share & { tool: string; command: string | null })[];
  files: (Share & { file: string })[];
  lists: { [Name in keyof ContextLists]: Ranked<ContextLists[Name]> };
  uncached: UncachedAccount;
  causes: CauseShare[];
}

/** `root` names the family, and need not be among the threads that were analysed. */
export interface FamilyContext {
  root: ThreadName;
  threads: ThreadContext[];
}

export function threadNameOf(thread: Thread, texts: boolean): ThreadName {
  const { id, parentId, relation, createdAt, agentName, agentPath, cwd, codexVersion, origin, traits, source } = thread;
  const first = thread.turns.find(({ prompt }) => prompt);
  return {
    identity: { id, parentId, relation, createdAt, agentName, agentPath, cwd, codexVersion, origin, traits, source },
    models: modelsOf(requestsOf(thread.turns)),
    prompt: first ? quoteOf(first.prompt, first.promptSource, texts) : null,
  };
}

const isListed = (item: ContextItem, { setupApart }: SummaryOptions): boolean =>
  !setupApart || item.call !== null || !setupOf(item);

export const isToolOutput = ({ category, call }: ContextItem): boolean =>
  category === "tool-output" || (category === "image" && call !== null);

/** Adds up items as they come, so that they need not all be kept. */
class ItemSums {
  readonly commands = new Shares<{ tool: string; command: string | null }>();
  readonly files = new Shares<{ file: string }>();
  readonly largest: Ranking<ContextItem>;

  readonly setup = new Shares<SetupShare>();

  constructor(private readonly options: SummaryOptions) {
    this.largest = new Ranking(options.rows);
  }

  add(item: ContextItem): void {
    const { call } = item;
    const setup = setupOf(item);
    if (setup) this.setup.add(setupName(setup), () => setup, item);
    if (isListed(item, this.options)) this.largest.add(item.carriedTokens, () => item);
    if (!isToolOutput(item)) return;
    const tool = call ? toolName(call) : (item.name ?? "unknown");
    const { command = null, file = null } = call ?? {};
    this.commands.add(commandKey({ tool, command }), () => ({ tool, command }), item);
    if (file !== null) this.files.add(file, () => ({ file }), item);
  }
}

export const commandKey = ({ tool, command }: { tool: string; command: string | null }): string =>
  command === null ? tool : `${tool} ${command}`;

const numberOf = ({ index }: Turn): TurnNumber => ({ index });

function itemRow(item: ContextItem, texts: boolean): ListedItem {
  const { category, tokens, carriedTokens, requests, source, call, name, server, turn, callLine } = item;
  // A tool's output has the label of its call.
  const label = quoteOf(item.label, source && { file: source.file, line: callLine || source.line }, texts);
  return { category, tokens, carriedTokens, requests, source, call, name, server, turn: turn && numberOf(turn), label };
}

function carriedRow({ turn, tokens }: CarriedTurn, texts: boolean): ListedTurn {
  const { index, kind, imported, trigger } = turn;
  return { turn: { index, kind, imported, trigger }, prompt: quoteOf(turn.prompt, turn.promptSource, texts), tokens };
}

function compactionRow({ turn, compaction, nextInput, kept }: KeptCompaction): ListedCompaction {
  const place = compaction.request ? compactionPlace(turn, compaction.request) : null;
  return { turn: { index: turn.index, startedAt: turn.startedAt }, compaction, place, nextInput, kept };
}

function pollingRow({ turn, source, call, requests, inputTokens }: PollingRun): ListedPolling {
  return { turn: numberOf(turn), source, call, requests: requests.length, inputTokens };
}

function missRow({ request: { source, usage }, turn, cachedUpTo, ...figures }: CacheMiss): ListedMiss {
  const { missedTokens, uncachedTokens, cause, pauseMs } = figures;
  const part = { part: cachedUpTo.part, turn: cachedUpTo.turn && numberOf(cachedUpTo.turn) };
  return {
    request: { source, usage },
    turn: numberOf(turn),
    cachedUpTo: part,
    missedTokens,
    uncachedTokens,
    cause,
    pauseMs,
  };
}

function packedRequests({ thread, requests }: ContextAnalysis): PackedRequests {
  const inScope = new Set(requests);
  const turns = thread.turns.map((turn) => ({ ...turn, requests: turn.requests.filter((one) => inScope.has(one)) }));
  return packRequests(turns, requests.length);
}

/** `sums` has the items that the analysis did not keep. */
export function threadContextOf(
  analysis: ContextAnalysis,
  options: SummaryOptions,
  sums = new ItemSums(options),
): ThreadContext {
  const { rows, texts } = options;
  const { thread, totals, categories, uncached, cacheMisses } = analysis;
  const listOf = <Whole>(all: Whole[], tokensOf: (row: Whole) => number): Ranked<Whole> =>
    rows === 0 ? { rows: all, rest: { rows: 0, tokens: 0 } } : ranked(all, rows, tokensOf);
  const mapped = <Whole, Row>(list: Ranked<Whole>, rowOf: (whole: Whole, texts: boolean) => Row): Ranked<Row> => ({
    rows: list.rows.map((whole) => rowOf(whole, texts)),
    rest: list.rest,
  });
  for (const item of analysis.items) sums.add(item);
  return {
    ...threadNameOf(thread, texts),
    totals,
    requests: options.requests ? packedRequests(analysis) : null,
    categories,
    setup: sums.setup.ranked(),
    commands: sums.commands.ranked(),
    files: sums.files.ranked(),
    lists: {
      items: mapped(
        rows === 0
          ? listOf(
              analysis.items.filter((item) => isListed(item, options)),
              TOKENS_OF.items,
            )
          : sums.largest.ranked(),
        itemRow,
      ),
      turns: mapped(listOf(analysis.turns, TOKENS_OF.turns), carriedRow),
      compactions: mapped(listOf(analysis.compactions, TOKENS_OF.compactions), compactionRow),
      polling: mapped(listOf(analysis.polling, TOKENS_OF.polling), pollingRow),
      misses: mapped(listOf(cacheMisses, TOKENS_OF.misses), missRow),
    },
    uncached,
    causes: [...groupBy(cacheMisses, ({ cause }) => cause)].map(([cause, misses]) => ({
      cause,
      requests: misses.length,
      missedTokens: sum(misses, TOKENS_OF.misses),
    })),
  };
}

/** Analyses a thread, and keeps no more of it on the way than the summary needs. */
export function summariseContext(
  thread: Thread<"history" | "items">,
  scope: ContextScope,
  options: SummaryOptions,
): ThreadContext {
  const sums = new ItemSums(options);
  const keeping = options.rows === 0 ? {} : { keepsItems: false, onItem: (item: ContextItem) => sums.add(item) };
  return threadContextOf(analyseContext(thread, scope, { ...keeping, keepsSamples: false }), options, sums);
}
