// Joins a bill whose rows are requests. It goes from the surest evidence to the weakest: the response's id, then equal
// counts at the right time, then time alone for a request that has no counts or other ones.
import { type Bill, type BillRow, type BillRows, modelKey } from "../../model/bill.ts";
import { entryOf, firstIndex, groupBy } from "../../support/collections.ts";
import { centreOf, clockOf, JITTER_MS, MOST_OFFSET_MS, type Offsets, type Reading, readingOf } from "./clock.ts";
import { isBilledAs, type Join, type Pairing, type RolloutRequest } from "./requests.ts";

/** How far outside of a request a row may lie if it has the request's counts, or names its thread for certain. */
const SURE_SLACK_MS = 2000;

/** The rows nearest to a request that are considered for it. The bound keeps the join's time linear. */
const MOST_CANDIDATES = 200;

/** A worse kind of evidence loses to any difference in time. */
const PENALTY_MS = 1e12;

/** A row that could be a request's, and how badly it fits. */
interface Fit {
  row: number;
  request: RolloutRequest;
  /** The penalties, and how far the row sticks out of the request. */
  cost: number;
  /** Decides between rows that both lie inside. */
  nearness: number;
  /** Differences in `cost` up to this say nothing. */
  doubtMs: number;
}

const countsKey = ({ input, output }: Pick<BillRow["usage"], "input" | "output">): number => input * 2 ** 24 + output;

const names = ({ thread }: BillRow, request: RolloutRequest): boolean =>
  thread === request.thread.own || thread === request.thread.root;

class RequestJoin implements Join {
  readonly pairings = new Map<number, Pairing>();
  private readonly rows: BillRows;
  private readonly paired = new Set<RolloutRequest>();
  /** The threads here that some row names. */
  private readonly named = new Set<number>();
  /** The names that the bill has for each model here, which a gateway is free to choose. */
  private readonly aliases = new Map<string | null, Set<string | null>>();
  private offsets: (time: number) => Offsets = clockOf([]);

  constructor(
    private readonly bill: Bill,
    requests: readonly RolloutRequest[],
  ) {
    this.rows = bill.rows;
    const readings: Reading[] = [];
    const rowsWith = this.joinByIds(requests, readings);
    const recorded = requests.filter((request) => request.usage && !this.paired.has(request));
    const alike = groupBy(recorded, ({ usage }) => (usage ? countsKey(usage) : 0));

    // Counts that stand once on each side are surest. Of the pairs with others, the wrong ones find no support.
    const readingsWith = (isOnce: boolean) =>
      [...alike].flatMap(([key, group]) => {
        const rows = rowsWith.get(key) ?? [];
        return (rows.length === 1 && group.length === 1) === isOnce ? this.readingsOf(rows.slice(0, 2), group) : [];
      });
    const sure = [...readings, ...readingsWith(true)];
    this.offsets = clockOf(sure.length >= 2 ? sure : [...sure, ...readingsWith(false)]);

    for (const [key, group] of alike) {
      const rows = rowsWith.get(key);
      if (rows) this.assign(group.map((request) => this.fitsByCounts(request, rows)));
    }
    const left = new Uint32Array(this.rows.length).map((_, row) => row).filter((row) => !this.pairings.has(row));
    this.assign(requests.filter((one) => !this.paired.has(one)).map((request) => this.fitsByTime(request, left)));
  }

  readonly offsetAt = (time: number): number => centreOf(this.offsets(time));

  /** Also gives the other rows that have the counts of some request, in order of time. */
  private joinByIds(requests: readonly RolloutRequest[], readings: Reading[]): Map<number, number[]> {
    const byId = new Map(requests.map((request) => [request.responseId, request]));
    const threads = new Set(requests.flatMap(({ thread }) => [thread.own, thread.root]));
    const keys = new Set(requests.map(({ usage }) => usage && countsKey(usage)));
    const rowsWith = new Map<number, number[]>();
    for (let index = 0; index < this.rows.length; index++) {
      const row = this.rows.get(index);
      if (row.thread !== null && threads.has(row.thread)) this.named.add(row.thread);
      const request = row.responseId === null ? undefined : byId.get(row.responseId);
      const key = countsKey(row.usage);
      if (request && !this.paired.has(request)) {
        this.pair(index, request, false);
        readings.push(...readingOf(row, request, true));
      } else if (keys.has(key)) entryOf(rowsWith, key, () => []).push(index);
    }
    return rowsWith;
  }

  private readingsOf(rows: readonly number[], requests: readonly RolloutRequest[]): Reading[] {
    return rows.flatMap((index) => {
      const row = this.rows.get(index);
      const possible = requests.filter((request) => !this.isOthers(row, request)).slice(0, 2);
      return possible.flatMap((request) => readingOf(row, request, false));
    });
  }

  /** Whether the row is another thread's: for certain, or since the bill names the request's thread in other rows. */
  private isOthers(row: BillRow, request: RolloutRequest): boolean {
    const { own, root } = request.thread;
    if (this.bill.namesThreads) return row.thread !== null && row.thread !== own;
    return (this.named.has(own) || this.named.has(root)) && !names(row, request);
  }

  private hasModelOf(row: BillRow, { settings: { model } }: RolloutRequest): boolean {
    if (model === null || row.model === null) return true;
    return row.model === modelKey(model) || (this.aliases.get(model)?.has(row.model) ?? false);
  }

  private fitsByCounts(request: RolloutRequest, rows: readonly number[]): Fit[] {
    const { usage } = request;
    const penalties = (row: BillRow) =>
      this.bill.namesThreads && this.isOthers(row, request)
        ? null
        : Number(this.isOthers(row, request)) + Number(usage && !isBilledAs(row.usage, usage));
    const near = this.fits(request, rows, SURE_SLACK_MS, penalties);
    if (near.length > 0) return near;
    // The times in a rollout are inferred, and can be far off. The thread and the counts together need no time.
    const isUndated = request.startedAt === null || request.endedAt === null;
    return this.fits(request, rows, MOST_OFFSET_MS, (row) =>
      isUndated || names(row, request) ? penalties(row) : null,
    );
  }

  private fitsByTime(request: RolloutRequest, rows: ArrayLike<number>): Fit[] {
    const { usage, inputRange, estimatedInput, phase, startedAt, endedAt } = request;
    if (startedAt === null || endedAt === null) return [];
    const { namesThreads } = this.bill;
    const { least, most } = this.offsets(endedAt);
    return this.fits(request, rows, namesThreads ? SURE_SLACK_MS : JITTER_MS, (row) => {
      const isCompaction = row.mark === "compaction";
      if (row.mark === "prewarm" || (isCompaction && phase !== "compact")) return null;
      if (this.isOthers(row, request) && (namesThreads || !isCompaction)) return null;
      if (!isCompaction && !this.hasModelOf(row, request)) return null;
      const { input, output } = row.usage;
      const hasSize = usage
        ? input === usage.input || (isNear(input, usage.input, 0.05, 0) && isNear(output, usage.output, 0.2, 20))
        : !inputRange || (inputRange[0] <= input && input <= inputRange[1]);
      const lateMs = row.endedAt === null ? 0 : Math.max(row.endedAt - endedAt - most, endedAt + least - row.endedAt);
      const endsAlike = lateMs <= 1000 + row.roundingMs + 0.05 * (endedAt - startedAt);
      // A request without usage is known only by its traces, so it may have gone on after the last of them.
      const isPlausible = names(row, request)
        ? usage === null || endsAlike
        : endsAlike && (hasSize || (usage === null && row.mark === "estimate"));
      if (!isPlausible) return null;
      const isAsEstimated = estimatedInput !== null && isNear(input, estimatedInput, 0.1, 2000);
      return Number(!hasSize) + Number(!usage && !isAsEstimated) + Number(!isCompaction && phase === "compact");
    });
  }

  /** The rows, which are in order of time, that begin during a request. `penalties` gives null to rule one out. */
  private fits(
    request: RolloutRequest,
    rows: ArrayLike<number>,
    slackMs: number,
    penalties: (row: BillRow) => number | null,
  ): Fit[] {
    const [start, end] = [request.startedAt ?? request.at ?? 0, request.endedAt ?? request.at ?? 0];
    const offsets = this.offsets(end);
    const offset = centreOf(offsets);
    const [from, to] = [start + offsets.least - slackMs, end + offsets.most + slackMs];
    const firstFrom = (time: number) => firstIndex(rows.length, (one) => this.rows.timeAt(rows[one] ?? 0) >= time);
    const [first, last] = [firstFrom(from - MOST_ROUNDING_MS), firstFrom(to + MOST_ROUNDING_MS + 1)];
    const middle = firstFrom(offset + (this.bill.namesThreads ? end : start));
    const begin = Math.max(first, Math.min(middle - MOST_CANDIDATES / 2, last - MOST_CANDIDATES));
    const fits: Fit[] = [];
    for (let position = begin; position < Math.min(last, begin + MOST_CANDIDATES); position++) {
      const index = rows[position] ?? 0;
      const row = this.rows.get(index);
      const penalty = row.at + row.roundingMs < from || row.at - row.roundingMs > to ? null : penalties(row);
      if (penalty === null) continue;
      const [rowStart, rowEnd] = [row.at - offset, (row.endedAt ?? row.at) - offset];
      fits.push({
        row: index,
        request,
        cost: penalty * PENALTY_MS + Math.max(0, start - rowStart) + Math.max(0, rowEnd - end),
        nearness: Math.abs(row.endedAt === null ? rowStart - start : rowEnd - end),
        doubtMs: JITTER_MS + row.roundingMs,
      });
    }
    return fits.sort(byCost);
  }

  /** Takes the best fits first. A request that is left out then gets a row if the one that took it can have another. */
  private assign(fitsOfEach: readonly Fit[][]): void {
    const all = fitsOfEach.flat().sort(byCost);
    const fitsOf = groupBy(all, ({ request }) => request);
    const taken = new Map<number, Fit>();
    const served = new Set<RolloutRequest>();
    const take = (fit: Fit) => taken.set(fit.row, fit) && served.add(fit.request);
    for (const fit of all) if (!taken.has(fit.row) && !served.has(fit.request)) take(fit);

    const isAsGood = (fit: Fit, than: Fit) => fit.cost <= than.cost + fit.doubtMs;
    const freeFit = (held: Fit) => fitsOf.get(held.request)?.find((fit) => !taken.has(fit.row) && isAsGood(fit, held));
    for (const fit of all) {
      const held = served.has(fit.request) ? undefined : taken.get(fit.row);
      const moved = held && isAsGood(fit, held) && freeFit(held);
      if (moved) for (const one of [moved, fit]) take(one);
    }

    const rivalsFor = groupBy(all, ({ row }) => row);
    const isSameAnswer = (a: RolloutRequest, b: RolloutRequest) => a.thread === b.thread && a.turn === b.turn;
    const fitOf = new Map([...taken.values()].map((fit) => [fit.request, fit]));
    for (const fit of taken.values()) {
      // Another request could have this row if it has none, or if this request could have that one's in exchange.
      const couldTake = (rival: Fit) => {
        const held = fitOf.get(rival.request);
        if (!held) return isAsGood(rival, fit);
        const back = fitsOf.get(fit.request)?.find(({ row }) => row === held.row);
        return back !== undefined && isAsGood(rival, held) && isAsGood(back, fit);
      };
      const rivals = rivalsFor.get(fit.row)?.filter(({ request }) => !isSameAnswer(request, fit.request)) ?? [];
      this.pair(fit.row, fit.request, freeFit(fit) !== undefined || rivals.some(couldTake));
    }
  }

  private pair(row: number, request: RolloutRequest, ambiguous: boolean): void {
    this.pairings.set(row, { requests: [request], ambiguous });
    this.paired.add(request);
    entryOf(this.aliases, request.settings.model, () => new Set()).add(this.rows.get(row).model);
  }
}

const MOST_ROUNDING_MS = 500;

const byCost = (a: Fit, b: Fit): number => a.cost - b.cost || a.nearness - b.nearness;

const isNear = (a: number, b: number, share: number, least: number): boolean =>
  Math.abs(a - b) <= Math.max(least, share * b);

export const joinRequests = (bill: Bill, requests: readonly RolloutRequest[]): Join => new RequestJoin(bill, requests);
