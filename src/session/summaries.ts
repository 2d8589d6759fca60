import type { PriceList } from "../analysis/cost/price-list.ts";
import { Calendar } from "../analysis/sessions/calendar.ts";
import { summarise, type ThreadSummary } from "../analysis/sessions/summary.ts";
import { type Entry, type ThreadFiles, unreadable } from "../codex/files/catalog.ts";
import { Detail } from "../model/events.ts";
import type { Finding } from "../model/findings.ts";
import { groupBy } from "../support/collections.ts";
import { ThreadReader } from "./threads.ts";

/** The work of `sessions`, in a form that can be handed to worker threads. */
export interface Job {
  /** One for each thread, the largest first. */
  groups: ThreadFiles[];
  entries: Entry[];
  timeZone: string | undefined;
  prices: PriceList | null;
  /** Shared between the workers: the next group to take, and the kibibytes read so far. */
  counters: Int32Array;
}

const NEXT_GROUP = 0;
export const KIBIBYTES_READ = 1;

export interface Summaries {
  threads: ThreadSummary[];
  findings: Finding[];
}

/** Takes groups until none is left. The main thread and every worker run this same loop. */
export async function summariseGroups(
  { groups, entries, timeZone, prices, counters }: Job,
  onRead: () => void = () => {},
): Promise<Summaries> {
  const dayOf = new Calendar(timeZone).day;
  const price = prices && (await import("../analysis/cost/prices.ts")).createPricer(prices);
  const byThread = groupBy(entries, (entry) => entry.threadId);
  const reader = new ThreadReader(
    { detail: Detail.usage, content: false },
    async (id) => byThread.get(id) ?? [],
    (bytes) => {
      Atomics.add(counters, KIBIBYTES_READ, bytes >> 10);
      onRead();
    },
  );
  const summaries: Summaries = { threads: [], findings: [] };
  const next = () => groups[Atomics.add(counters, NEXT_GROUP, 1)];
  for (let files = next(); files; files = next()) {
    try {
      for (const thread of await reader.read(files)) summaries.threads.push(summarise(thread, dayOf, price));
    } catch (error) {
      summaries.findings.push(unreadable(files.paths[0] ?? "", error));
    }
  }
  return summaries;
}
