import type { Category, MissCause } from "../../model/history.ts";
import type { Quote } from "../../model/quote.ts";
import { addTotals, NO_TOTALS, type Totals } from "../../model/totals.ts";
import { entryOf, groupBy } from "../../support/collections.ts";
import { addCosts, type Cost, costOf, NO_COST, type Pricer } from "../cost/cost.ts";
import { requestsIn } from "../sessions/packed.ts";
import { addAccounts } from "./cache/uncached.ts";
import { type SetupShare, setupName } from "./setup.ts";
import { Ranking, Shares } from "./shares.ts";
import {
  type CauseShare,
  commandKey,
  type FamilyContext,
  type ListedCompaction,
  type ListedItem,
  type ListedMiss,
  type ListedPolling,
  type ListedTurn,
  type ThreadContext,
  type ThreadName,
  TOKENS_OF,
} from "./summary.ts";

export type OfThread<Row> = Row & { threadId: string };

/** One thread, or one family under the name of its root. */
export interface Member extends ThreadName {
  totals: Totals;
  cost: Cost | null;
}

/** What filled the context over any number of threads. Families are added one by one, and only sums and top rows stay. */
export class ContextOverview {
  totals = NO_TOTALS;
  cost: Cost | null;
  uncached = addAccounts([]);
  familyCount = 0;
  threadCount = 0;
  readonly categories = new Shares<{ category: Category }>();
  readonly setup = new Shares<SetupShare>();
  /** Tool outputs by tool, by tool and program, and by the file that was read. */
  readonly tools = new Shares<{ tool: string }>();
  readonly commands = new Shares<{ tool: string; command: string | null }>();
  readonly files = new Shares<{ file: string }>();
  readonly families: Ranking<Member>;
  readonly threads: Ranking<Member>;
  readonly items: Ranking<OfThread<{ item: ListedItem }>>;
  readonly turns: Ranking<OfThread<ListedTurn & { cost: Cost | null }>>;
  readonly compactions: Ranking<OfThread<ListedCompaction>>;
  readonly polling: Ranking<OfThread<ListedPolling>>;
  readonly misses: Ranking<OfThread<ListedMiss>>;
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

  /** Gives the totals and the cost of each of its threads. */
  addFamily({ root, threads }: FamilyContext): Member[] {
    const members = threads.map((thread) => this.addThread(thread));
    const totals = members.map((member) => member.totals).reduce(addTotals, NO_TOTALS);
    const cost = this.price && members.map((member) => member.cost ?? NO_COST).reduce(addCosts, NO_COST);
    this.families.add(totals.usage.input, () => ({ ...root, totals, cost }));
    this.familyCount++;
    this.totals = addTotals(this.totals, totals);
    this.cost = this.cost && cost && addCosts(this.cost, cost);
    return members;
  }

  /** The costliest first. */
  causes(): CauseShare[] {
    return [...this.byCause.values()].sort((a, b) => b.missedTokens - a.missedTokens);
  }

  /** The labels and prompts of the top rows. */
  quotes(): Quote[] {
    const members = (this.familyCount > 1 ? this.families : this.threads).ranked().rows;
    return [
      ...[...members, ...this.turns.ranked().rows].flatMap(({ prompt }) => prompt ?? []),
      ...this.items.ranked().rows.flatMap(({ item }) => item.label ?? []),
    ];
  }

  private addThread(thread: ThreadContext): Member {
    const { price } = this;
    const { identity, models, prompt, totals, lists } = thread;
    const requests = thread.requests ? requestsIn({ requests: thread.requests }) : [];
    const member = { identity, models, prompt, totals, cost: price && costOf(requests, price) };
    this.threads.add(totals.usage.input, () => member);
    this.threadCount++;
    this.addSums(thread);

    const placed = <Row>(row: Row): OfThread<Row> => ({ ...row, threadId: identity.id });
    const byTurn = groupBy(requests, ({ turn }) => turn);
    const costOfTurn = ({ turn }: ListedTurn) => price && costOf(byTurn.get(turn.index) ?? [], price);
    this.items.addRanked(lists.items, TOKENS_OF.items, (item) => placed({ item }));
    this.turns.addRanked(lists.turns, TOKENS_OF.turns, (row) => placed({ ...row, cost: costOfTurn(row) }));
    this.compactions.addRanked(lists.compactions, TOKENS_OF.compactions, placed);
    this.polling.addRanked(lists.polling, TOKENS_OF.polling, placed);
    this.misses.addRanked(lists.misses, TOKENS_OF.misses, placed);
    return member;
  }

  private addSums({ categories, commands, files, uncached, causes, setup }: ThreadContext): void {
    for (const share of categories) this.categories.add(share.category, () => ({ category: share.category }), share);
    for (const share of setup)
      this.setup.add(setupName(share), () => ({ part: share.part, server: share.server }), share);
    for (const share of files) this.files.add(share.file, () => ({ file: share.file }), share);
    for (const share of commands) {
      const { tool, command } = share;
      this.tools.add(tool, () => ({ tool }), share);
      this.commands.add(commandKey(share), () => ({ tool, command }), share);
    }
    this.uncached = addAccounts([this.uncached, uncached]);
    for (const { cause, requests, missedTokens } of causes) {
      const share = entryOf(this.byCause, cause, () => ({ cause, requests: 0, missedTokens: 0 }));
      share.requests += requests;
      share.missedTokens += missedTokens;
    }
  }
}
