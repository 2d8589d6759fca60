import type { Finding } from "../../model/findings.ts";
import { inPeriod, type Period, timeOfRequest } from "../../model/period.ts";
import type { Time } from "../../model/source.ts";
import { addTotals, NO_TOTALS, type Totals, totalsOf } from "../../model/totals.ts";
import { uncachedInput } from "../../model/usage.ts";
import { entryOf, groupBy, largest } from "../../support/collections.ts";
import { QUARTER_HOUR_MS } from "../../support/durations.ts";
import { addCosts, type Cost, costOf, NO_COST, type Pricer, tierOf } from "../cost/cost.ts";
import type { Calendar } from "./calendar.ts";
import type { FamilyDigest, ThreadDigest } from "./digest.ts";
import { type Grouping, type Groupings, isByTime, isWithinThread, type Order } from "./groupings.ts";
import { type DigestRequest, type RequestTraits, requestsIn, subtotalsIn } from "./packed.ts";
import { folderNamer, repositoryName } from "./projects.ts";

export interface SessionQuery {
  by: Groupings;
  /** Null keeps the order of the families. */
  sort: Order | null;
  period: Period;
  calendar: Calendar;
  price: Pricer | null;
}

export interface Amounts {
  totals: Totals;
  cost: Cost;
}

/** A request, and the thread and session that it is of. */
export interface RequestPlace {
  root: ThreadDigest;
  thread: ThreadDigest;
  request: DigestRequest;
}

export interface SessionRow extends Amounts {
  /** The thread's id, the day, the model and so on: one for each grouping. */
  keys: readonly string[];
  /** The session, when rows are sessions or parts of one. */
  root: ThreadDigest | null;
  /** When rows are turns or requests: the row's last request. */
  place: RequestPlace | null;
  sessions: number;
  threads: number;
  lastActiveAt: number;
  counterDiffers: boolean;
}

export function addAmounts(all: readonly Amounts[]): Amounts {
  return {
    totals: all.reduce((totals, one) => addTotals(totals, one.totals), NO_TOTALS),
    cost: all.reduce((cost, one) => (one.cost === NO_COST ? cost : addCosts(cost, one.cost)), NO_COST),
  };
}

const UNKNOWN_KEY = "unknown";

/** A rollout without a tier may have run at the standard one, or be of a version that records none. */
export const NO_TIER = "none";

/** Stands between a row's keys while they are one text. No path or model's name holds it. */
const KEY_SEPARATOR = "\0";

type Keyed = RequestTraits & Partial<Pick<DigestRequest, "turn" | "position">>;
type KeyOf = (time: Time, request: Keyed) => string | null;

/** Gives, for a thread of a session, the function that finds its requests' keys. */
function keyFinder(by: Grouping, calendar: Calendar): (thread: ThreadDigest, root: ThreadDigest) => KeyOf {
  if (isByTime(by)) {
    // Writing out a date is slow, and no hour or day begins within a quarter hour.
    const keys = new Map<number, string>();
    return () => (time) =>
      time === null ? null : entryOf(keys, Math.floor(time / QUARTER_HOUR_MS), () => calendar[by](time));
  }
  const folderName = folderNamer();
  const always = (key: string | null) => () => key;
  switch (by) {
    case "session":
      return (_, root) => always(root.id);
    case "turn":
      return (thread) =>
        (_, { turn }) =>
          `${thread.id}/${turn}`;
    case "request":
      return (thread) =>
        (_, { turn, position }) =>
          `${thread.id}/${turn}.${position}`;
    case "model":
    case "effort":
      return () =>
        (_, { settings }) =>
          settings[by];
    case "tier":
      return () =>
        (_, { settings }) =>
          tierOf(settings) ?? NO_TIER;
    case "trigger":
      return () =>
        (_, { trigger }) =>
          trigger;
    case "relation":
      return (thread) => always(thread.relation);
    case "project":
      return (_, root) => always(folderName(root.cwd));
    case "repository":
      return (_, { gitRepository, cwd }) => always(gitRepository ? repositoryName(gitRepository) : folderName(cwd));
    case "version":
      return (thread) => always(thread.codexVersion);
  }
}

function joinedKey(parts: readonly KeyOf[]): (time: Time, request: Keyed) => string {
  const [only] = parts;
  if (only && parts.length === 1) return (time, request) => only(time, request) ?? UNKNOWN_KEY;
  return (time, request) => parts.map((keyOf) => keyOf(time, request) ?? UNKNOWN_KEY).join(KEY_SEPARATOR);
}

/** Those requests of one thread that go into one row. */
interface RowPart extends Amounts {
  key: string;
  thread: ThreadDigest;
  root: ThreadDigest;
  /** The last of them, when rows are turns or requests. */
  request?: DigestRequest;
}

function partsOf(thread: ThreadDigest, root: ThreadDigest, keyOf: ReturnType<typeof joinedKey>, query: SessionQuery) {
  const { by, period, price } = query;
  const { span, totals } = thread;
  const { runs } = thread.requests;
  const partOf = (key: string, totals: Totals): RowPart => ({ key, thread, root, totals, cost: NO_COST });
  if (!runs[0]) return by.join() === "session" && inPeriod(period, thread.createdAt) ? [partOf(root.id, totals)] : [];

  // Most threads lie wholly outside the period, or wholly in one row, and their requests need not be unpacked.
  if (span && (span.last < period.from || span.first >= period.to)) return [];
  const isDivided = isWithinThread(by[0]);
  if (span && !price && !isDivided && inPeriod(period, span.first) && inPeriod(period, span.last)) {
    const key = keyOf(span.first, runs[0]);
    if (runs.every((run) => keyOf(span.last, run) === key)) return [partOf(key, totals)];
    const byKey = groupBy(subtotalsIn(thread), (some) => keyOf(timeOfRequest(some, thread), some.traits));
    return [...byKey].map(([key, some]) => partOf(key, some.map(({ totals }) => totals).reduce(addTotals)));
  }

  const requests = requestsIn(thread).filter((request) => inPeriod(period, timeOfRequest(request, thread)));
  return [...groupBy(requests, (request) => keyOf(timeOfRequest(request, thread), request))].map(
    ([key, some]): RowPart => ({
      key,
      thread,
      root,
      request: isDivided ? some.at(-1) : undefined,
      totals: totalsOf(some),
      cost: price ? costOf(some, price) : NO_COST,
    }),
  );
}

function rowOf(key: string, parts: [RowPart, ...RowPart[]], by: Groupings): SessionRow {
  const [{ root, thread, request }] = parts;
  const { totals, cost } = parts.length === 1 ? parts[0] : addAmounts(parts);
  return {
    keys: key.split(KEY_SEPARATOR),
    root: request || by.includes("session") ? root : null,
    place: request ? { root, thread, request } : null,
    totals,
    cost,
    sessions: groupBy(parts, ({ root }) => root).size,
    threads: parts.length,
    lastActiveAt: request ? (timeOfRequest(request, thread) ?? 0) : largest(parts, ({ thread }) => thread.lastActiveAt),
    counterDiffers: parts.some(({ thread }) => thread.counterDiffers),
  };
}

const RANKS: Record<Exclude<Order, "key">, (row: SessionRow) => number> = {
  total: ({ totals }) => totals.usage.total,
  uncached: ({ totals }) => uncachedInput(totals.usage),
  output: ({ totals }) => totals.usage.output,
  requests: ({ totals }) => totals.recordedRequests + totals.unrecordedRequests,
  cost: ({ cost }) => cost.usd,
  recent: (row) => row.lastActiveAt,
};

/** Turns and requests go by their time. Rows that share their first key, such as one day's models, go by their size. */
function compareKeys(a: SessionRow, b: SessionRow): number {
  if (a.place && b.place) return a.lastActiveAt - b.lastActiveAt;
  const [first = "", second = ""] = [a.keys[0], b.keys[0]];
  return first === second ? RANKS.total(b) - RANKS.total(a) : first < second ? -1 : 1;
}

/** Usage belongs to the time of its request, so a session can lie partly inside the period, or in several rows. */
export function sessionRows(families: readonly FamilyDigest[], query: SessionQuery): SessionRow[] {
  const { by, sort, calendar } = query;
  const finders = by.map((one) => keyFinder(one, calendar));
  const parts = families.flatMap(({ threads }) =>
    threads.flatMap((thread) => {
      const keyOf = joinedKey(finders.map((finder) => finder(thread, threads[0])));
      return partsOf(thread, threads[0], keyOf, query);
    }),
  );
  const rows = [...groupBy(parts, ({ key }) => key)].map(([key, group]) => rowOf(key, group, by));
  if (sort === null) return rows;
  return rows.sort(sort === "key" ? compareKeys : (a, b) => RANKS[sort](b) - RANKS[sort](a) || compareKeys(a, b));
}

/** The warnings of the families that were at work at some time in a period, or whose time is unknown. */
export function warningsOfPeriod(families: readonly FamilyDigest[], period: Period): Finding[] {
  const overlaps = ({ createdAt, lastActiveAt }: ThreadDigest) =>
    lastActiveAt === 0 || ((createdAt ?? 0) < period.to && lastActiveAt >= period.from);
  return families.flatMap(({ threads }) => (threads.some(overlaps) ? threads.flatMap(({ warnings }) => warnings) : []));
}
