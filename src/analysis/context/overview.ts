import type { CacheMiss, Category, MissCause } from "../../model/history.ts";
import type { Extras } from "../../model/needs.ts";
import type { Identity, Thread } from "../../model/thread.ts";
import { toolName } from "../../model/tool-call.ts";
import { addTotals, NO_TOTALS, type Totals } from "../../model/totals.ts";
import { sum } from "../../model/usage.ts";
import { entryOf } from "../../support/collections.ts";
import { addCosts, type Cost, costOf, NO_COST, type Pricer } from "../cost/cost.ts";
import type { ContextItem } from "./attribution.ts";
import { addAccounts } from "./cache/uncached.ts";
import type { CarriedTurn, ContextAnalysis, KeptCompaction } from "./context.ts";
import type { PollingRun } from "./polling.ts";
import { Ranking, Shares } from "./shares.ts";

/** A row with the id of its thread. It does not hold the thread, so that a family can be let go once it is added. */
export type OfThread<Row> = Row & { threadId: string };

/** One thread, or one family under the name of its root. */
export interface Member {
  identity: Identity;
  /** The first prompt. */
  prompt: string | null;
  totals: Totals;
  cost: Cost | null;
}

/** An in-memory cache usually lasts five to ten idle minutes, though it can last longer. */
export const IDLE_MS = 5 * 60_000;

export interface CauseShare {
  cause: MissCause;
  requests: number;
  missedTokens: number;
}

/** A copy of a thread that says who it is, and holds on to nothing large. */
export function withoutWork(thread: Thread): Thread {
  const { history, items, ...rest }: Thread & Partial<Extras> = thread;
  return { ...rest, turns: [], inheritance: null, counter: null };
}

function memberOf(thread: Thread, totals: Totals, cost: Cost | null): Member {
  return {
    identity: withoutWork(thread),
    prompt: thread.turns.find(({ prompt }) => prompt)?.prompt ?? null,
    totals,
    cost,
  };
}

/** What filled the context over any number of threads. Families are added one by one, and only sums and top rows stay. */
export class ContextOverview {
  totals = NO_TOTALS;
  cost: Cost | null;
  uncached = addAccounts([]);
  familyCount = 0;
  threadCount = 0;
  readonly categories = new Shares<{ category: Category }>();
  /** Tool outputs by tool, by tool and program, and by the file that was read. */
  readonly tools = new Shares<{ tool: string }>();
  readonly commands = new Shares<{ tool: string; command: string | null }>();
  readonly files = new Shares<{ file: string }>();
  readonly families: Ranking<Member>;
  readonly threads: Ranking<Member>;
  readonly items: Ranking<OfThread<{ item: ContextItem }>>;
  readonly turns: Ranking<OfThread<CarriedTurn & { cost: Cost | null }>>;
  /** Ranked by the context that they replaced. */
  readonly compactions: Ranking<OfThread<KeptCompaction>>;
  readonly polling: Ranking<OfThread<PollingRun>>;
  readonly misses: Ranking<OfThread<CacheMiss>>;
  /** The missed tokens for which the file shows no change, but a pause of `IDLE_MS` or more. */
  idleMissTokens = 0;
  private readonly byCause = new Map<MissCause, CauseShare>();

  /** `most` is the number of rows to keep of each list. */
  constructor(
    most: number,
    private readonly price: Pricer | null = null,
  ) {
    this.cost = price && NO_COST;
    this.families = new Ranking(most);
    this.threads = new Ranking(most);
    this.items = new Ranking(most);
    this.turns = new Ranking(most);
    this.compactions = new Ranking(most);
    this.polling = new Ranking(most);
    this.misses = new Ranking(most);
  }

  /** `root` names the family, and need not be among the threads that were analysed. */
  addFamily(root: Thread, analyses: readonly ContextAnalysis[]): void {
    const members = analyses.map((analysis) => this.addThread(analysis));
    const totals = members.map((member) => member.totals).reduce(addTotals, NO_TOTALS);
    const cost = this.price && members.map((member) => member.cost ?? NO_COST).reduce(addCosts, NO_COST);
    this.families.add(totals.usage.input, () => memberOf(root, totals, cost));
    this.familyCount++;
    this.totals = addTotals(this.totals, totals);
    this.cost = this.cost && cost && addCosts(this.cost, cost);
  }

  /** The costliest first. */
  causes(): CauseShare[] {
    return [...this.byCause.values()].sort((a, b) => b.missedTokens - a.missedTokens);
  }

  private addThread(analysis: ContextAnalysis): Member {
    const { price } = this;
    const { thread, totals, requests } = analysis;
    const threadId = thread.id;
    const member = memberOf(thread, totals, price && costOf(requests, price));
    this.threads.add(totals.usage.input, () => member);
    this.threadCount++;
    this.uncached = addAccounts([this.uncached, analysis.uncached]);

    for (const item of analysis.items) this.addItem(item, threadId);
    const inScope = price && new Set(requests);
    for (const carried of analysis.turns) {
      const costOfTurn = () =>
        price &&
        costOf(
          carried.turn.requests.filter((one) => inScope?.has(one)),
          price,
        );
      this.turns.add(sum(carried.tokens, Number), () => ({ ...carried, threadId, cost: costOfTurn() }));
    }
    for (const row of analysis.compactions)
      this.compactions.add(row.compaction.contextBefore ?? 0, () => ({ ...row, threadId }));
    for (const run of analysis.polling) this.polling.add(run.inputTokens, () => ({ ...run, threadId }));
    for (const miss of analysis.cacheMisses) this.addMiss(miss, threadId);
    return member;
  }

  /** For an item that its analysis did not keep. */
  addItem(item: ContextItem, threadId: string): void {
    const { category, call } = item;
    this.items.add(item.carriedTokens, () => ({ item, threadId }));
    this.categories.add(category, () => ({ category }), item);
    if (category !== "tool-output" && !(category === "image" && call)) return;
    const tool = call ? toolName(call) : (item.name ?? "unknown");
    const { command = null, file = null } = call ?? {};
    this.tools.add(tool, () => ({ tool }), item);
    this.commands.add(command === null ? tool : `${tool} ${command}`, () => ({ tool, command }), item);
    if (file !== null) this.files.add(file, () => ({ file }), item);
  }

  private addMiss(miss: CacheMiss, threadId: string): void {
    const { cause, missedTokens } = miss;
    const share = entryOf(this.byCause, cause, () => ({ cause, requests: 0, missedTokens: 0 }));
    share.requests++;
    share.missedTokens += missedTokens;
    if (cause === "no-change" && (miss.pauseMs ?? 0) >= IDLE_MS) this.idleMissTokens += missedTokens;
    this.misses.add(missedTokens, () => ({ ...miss, threadId }));
  }
}
