// Joins a bill whose rows are the sums of a model over spans of time. OpenAI does not say whether a request that crosses
// the edge of a bucket belongs to its start or its end, so it is put where it makes a bucket add up.
import { type Bill, type BillRow, modelKey } from "../../model/bill.ts";
import { inPeriod } from "../../model/period.ts";
import { totalsOf } from "../../model/totals.ts";
import { NO_USAGE, plus, type Usage } from "../../model/usage.ts";
import { entryOf, firstIndex } from "../../support/collections.ts";
import { isBilledAs, type Join, type RolloutRequest } from "./requests.ts";

/** Sums cannot show how far two clocks differ. A request this near to an edge may be on either side. */
const CLOCK_DOUBT_MS = 2000;

/** Every choice among this many requests at a bucket's edges is tried. */
const MOST_TRIED = 12;

interface Bucket {
  index: number;
  row: BillRow;
  end: number;
  /** The requests that can be in no other place. */
  sure: RolloutRequest[];
  possible: RolloutRequest[];
  /** Set once it adds up. */
  settled: boolean;
}

/** The buckets that a request touches, which are in order of time, and whether it also touches time outside of them. */
function touched(buckets: readonly Bucket[], request: RolloutRequest, end: number) {
  const [from, to] = [(request.startedAt ?? end) - CLOCK_DOUBT_MS, end + CLOCK_DOUBT_MS];
  const first = firstIndex(buckets.length, (index) => (buckets[index]?.end ?? 0) > from);
  const options = buckets.slice(
    first,
    firstIndex(buckets.length, (index) => (buckets[index]?.row.at ?? 0) > to),
  );
  const [only] = options;
  return { options, isInside: only !== undefined && options.length === 1 && only.row.at <= from && to < only.end };
}

const holds = ({ row, end }: Bucket, time: number | null): boolean => time !== null && row.at <= time && time < end;

/** The requests at its edges with which a bucket adds up, if there are any such. */
function choiceFor(bucket: Bucket, free: readonly RolloutRequest[]): RolloutRequest[] | undefined {
  const base = totalsOf(bucket.sure).usage;
  const addsUp = (usage: Usage) => isBilledAs(bucket.row.usage, usage);
  const byEnd = free.filter(({ at }) => holds(bucket, at));
  const byStart = free.filter(({ startedAt }) => holds(bucket, startedAt));
  const byRule = [byEnd, byStart, [...free]].find((choice) => addsUp(plus(base, totalsOf(choice).usage)));
  if (byRule || free.length > MOST_TRIED) return byRule;

  function search(from: number, usage: Usage): RolloutRequest[] | undefined {
    const request = free[from];
    if (usage.total >= bucket.row.usage.total || !request) return addsUp(usage) ? [] : undefined;
    const rest = search(from + 1, plus(usage, request.usage ?? NO_USAGE));
    return rest ? [request, ...rest] : search(from + 1, usage);
  }
  return search(0, base);
}

export function joinBuckets({ rows, span }: Bill, requests: readonly RolloutRequest[]): Join {
  const models = new Set(requests.map(({ settings: { model } }) => model && modelKey(model)));
  const bucketsOf = new Map<string | null, Bucket[]>();
  for (let index = 0; index < rows.length; index++) {
    const row = rows.get(index);
    if (row.model !== null && !models.has(row.model)) continue;
    const bucket = { index, row, end: row.endedAt ?? row.at, sure: [], possible: [], settled: false };
    entryOf(bucketsOf, row.model, () => []).push(bucket);
  }

  const undecided = new Map<RolloutRequest, Bucket[]>();
  for (const request of requests) {
    const { at, settings } = request;
    if (at === null || settings.local) continue;
    // An export that is not grouped by model has one row for them all.
    const [own, ofAll] = [settings.model && modelKey(settings.model), null].map((model) =>
      touched(bucketsOf.get(model) ?? [], request, at),
    );
    const { options = [], isInside = false } = (own?.options.length ? own : ofAll) ?? {};
    if (isInside) options[0]?.sure.push(request);
    else undecided.set(request, options);
    if (!isInside && request.usage) for (const bucket of options) bucket.possible.push(request);
  }

  const buckets = [...bucketsOf.values()].flat();
  let votesForStart = 0;
  for (const bucket of buckets) {
    const free = bucket.possible.filter((request) => undecided.has(request));
    const choice = choiceFor(bucket, free);
    bucket.settled = choice !== undefined;
    for (const request of choice ?? []) {
      undecided.delete(request);
      bucket.sure.push(request);
      votesForStart += Number(holds(bucket, request.startedAt)) - Number(holds(bucket, request.at));
    }
  }

  // What is left at the edges of buckets with a gap follows the rule that the other buckets showed.
  const doubtful = new Set<Bucket>();
  for (const [request, options] of undecided) {
    const open = options.filter(({ settled }) => !settled);
    const times = votesForStart > 0 ? [request.startedAt, request.at] : [request.at, request.startedAt];
    const [holder] = times.flatMap((time) => open.filter((one) => holds(one, time)));
    // The bill's own bucket for that time adds up without it, or does not exist, so it must be in the one beside it.
    const isPushedOut = request.usage !== null && times.every((time) => span && inPeriod(span, time));
    (holder ?? (isPushedOut ? open[0] : undefined))?.sure.push(request);
    if (open.length > 1) for (const one of open) doubtful.add(one);
  }

  const pairings = buckets
    .filter(({ sure }) => sure.length > 0)
    .map((bucket) => [bucket.index, { requests: bucket.sure, ambiguous: doubtful.has(bucket) }] as const);
  return { pairings: new Map(pairings), offsetAt: () => 0 };
}
