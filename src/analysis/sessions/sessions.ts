import type { Finding } from "../../model/findings.ts";
import { inPeriod, type Period, timeOfRequest } from "../../model/period.ts";
import type { Time } from "../../model/source.ts";
import { addTotals, NO_TOTALS, type Totals, totalsOf } from "../../model/totals.ts";
import { uncachedInput } from "../../model/usage.ts";
import { groupBy, largest } from "../../support/collections.ts";
import { addCosts, type Cost, costOf, NO_COST, type Pricer } from "../cost/cost.ts";
import type { Calendar } from "./calendar.ts";
import type { FamilyDigest, ThreadDigest } from "./digest.ts";
import { type Grouping, isByTime, type Order } from "./groupings.ts";
import { requestsIn } from "./packed.ts";
import { repositoryName } from "./projects.ts";

export interface SessionQuery {
  by: Grouping;
  sort: Order;
  period: Period;
  calendar: Calendar;
  price: Pricer | null;
}

export interface Amounts {
  totals: Totals;
  cost: Cost;
}

export interface SessionRow extends Amounts {
  /** The thread's id, the day, the model and so on. */
  key: string;
  /** The session, when rows are sessions. */
  root: ThreadDigest | null;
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

/** Those requests of one thread that go into one row. */
interface Part extends Amounts {
  key: string | null;
  thread: ThreadDigest;
  root: ThreadDigest;
}

/** Gives the key of the row that a thread's request goes into. */
type KeyOf = (time: Time, model: string | null) => string | null;

function keyFinder({ by, calendar }: SessionQuery, thread: ThreadDigest, root: ThreadDigest): KeyOf {
  if (isByTime(by)) return (time) => (time === null ? null : calendar[by](time));
  switch (by) {
    case "model":
      return (_, model) => model;
    case "session":
      return () => root.id;
    case "project":
      return () => root.cwd;
    case "repository": {
      const name = root.gitRepository === null ? root.cwd : repositoryName(root.gitRepository);
      return () => name;
    }
    case "version":
      return () => thread.codexVersion;
  }
}

function partsOf(thread: ThreadDigest, root: ThreadDigest, query: SessionQuery): Part[] {
  const { by, period, price } = query;
  const { span, totals, onlyModel } = thread;
  const keyOf = keyFinder(query, thread, root);
  const whole = (key: string | null): Part[] => [{ key, thread, root, totals, cost: NO_COST }];
  if (totals.recordedRequests + totals.unrecordedRequests === 0)
    return by === "session" && inPeriod(period, thread.createdAt) ? whole(root.id) : [];

  // Most threads lie wholly outside the period, or wholly in one row, and their requests need not be unpacked.
  if (span && (span.last < period.from || span.first >= period.to)) return [];
  if (span && !price && inPeriod(period, span.first) && inPeriod(period, span.last) && (by !== "model" || onlyModel)) {
    const key = keyOf(span.first, onlyModel);
    if (key === keyOf(span.last, onlyModel)) return whole(key);
  }

  const requests = requestsIn(thread).filter((request) => inPeriod(period, timeOfRequest(request, thread)));
  const byKey = groupBy(requests, (request) => keyOf(timeOfRequest(request, thread), request.settings.model));
  return [...byKey].map(([key, some]) => ({
    key,
    thread,
    root,
    totals: totalsOf(some),
    cost: price ? costOf(some, price) : NO_COST,
  }));
}

const RANKS: Record<Order, (row: SessionRow) => number> = {
  total: ({ totals }) => totals.usage.total,
  uncached: ({ totals }) => uncachedInput(totals.usage),
  output: ({ totals }) => totals.usage.output,
  requests: ({ totals }) => totals.recordedRequests + totals.unrecordedRequests,
  cost: ({ cost }) => cost.usd,
  recent: (row) => row.lastActiveAt,
  key: () => 0,
};

/** Usage belongs to the time of its request, so a session can lie partly inside the period, or in several rows. */
export function sessionRows(families: readonly FamilyDigest[], query: SessionQuery): SessionRow[] {
  const parts = families.flatMap(({ threads }) => threads.flatMap((thread) => partsOf(thread, threads[0], query)));
  const rows = [...groupBy(parts, ({ key }) => key ?? "unknown")].map(
    ([key, group]): SessionRow => ({
      key,
      root: query.by === "session" ? group[0].root : null,
      ...addAmounts(group),
      sessions: new Set(group.map(({ root }) => root)).size,
      threads: new Set(group.map(({ thread }) => thread)).size,
      lastActiveAt: largest(group, ({ thread }) => thread.lastActiveAt),
      counterDiffers: group.some(({ thread }) => thread.counterDiffers),
    }),
  );
  const rank = RANKS[query.sort];
  return rows.sort((a, b) => rank(b) - rank(a) || (a.key < b.key ? -1 : 1));
}

/** The warnings of the families that were at work at some time in a period, or whose time is unknown. */
export function warningsIn(families: readonly FamilyDigest[], period: Period): Finding[] {
  const overlaps = ({ createdAt, lastActiveAt }: ThreadDigest) =>
    lastActiveAt === 0 || ((createdAt ?? 0) < period.to && lastActiveAt >= period.from);
  return families.flatMap(({ threads }) => (threads.some(overlaps) ? threads.flatMap(({ warnings }) => warnings) : []));
}
