// OpenAI's usage: the pages of /v1/organization/usage/completions, or the dashboard's CSV.
import { asArray, asObject, secondsAsTime } from "../../codex/json.ts";
import { type BillRow, fingerprint } from "../../model/bill.ts";
import type { Period } from "../../model/period.ts";
import type { Source } from "../../model/source.ts";
import { sum } from "../../model/usage.ts";
import { entryOf, groupBy, maxBy } from "../../support/collections.ts";
import { InspectError } from "../../support/errors.ts";
import { billedUsage, modelIn, RowFields } from "../fields.ts";
import { type BillFormat, type BillSink, billRow, refusal } from "../format.ts";

/** What an export can be grouped by. A field is empty unless it is. */
const GROUPS = ["model", "project_id", "user_id", "api_key_id", "batch", "service_tier"];

/** A spreadsheet may round the seconds to 1.8E+09, and leaves the ISO time beside them alone. */
function timeOf(record: RowFields, name: string): number {
  const iso = /^\d{10}$/.test(record.text(name) ?? "") ? null : record.time(`${name}_iso`);
  const time = iso ? iso.at - iso.roundingMs : secondsAsTime(record.count(name));
  if (time === null) throw record.fault(name, "is no time in Unix seconds");
  return time;
}

function rowOf(result: RowFields, { from, to }: Period): BillRow {
  const { file } = result.source;
  if (result.has("amount")) throw refusal(file, true);
  if (!result.has("input_tokens") || !result.has("output_tokens"))
    throw refusal(file, false, "is not a bill of completions, but other usage");
  const tokens = result.inputAndOutput("input_tokens", "output_tokens");
  const requests = result.count("num_model_requests");
  if (requests === null && tokens.input > 0) throw result.fault("num_model_requests", "is missing");
  const usage = billedUsage(tokens, {
    cachedInput: result.countIfGiven("input_cached_tokens"),
    cacheWriteInput: result.countIfGiven("input_cache_write_tokens"),
  });
  const model = modelIn(result.text("model"));
  return billRow({ at: from, roundingMs: 0 }, usage, {
    source: result.source,
    endedAt: to,
    requests: requests ?? 0,
    model,
  });
}

/** What one file says of one bucket. */
interface Bucket extends Period {
  /** A bit for each of `GROUPS` that its results have. */
  grouping: number;
  results: Map<number, BillRow>;
}

const totalOf = (buckets: readonly Bucket[]): number =>
  sum(buckets, ({ results }) => sum(results.values(), ({ usage }) => usage.total));

/** Of two exports of one result, the later has at least as much. */
function keepLarger({ results }: Bucket, key: number, row: BillRow): void {
  if (row.usage.total > (results.get(key)?.usage.total ?? 0)) results.set(key, row);
}

/** Exports that are grouped alike may each hold other keys or projects, so their results are put together. */
function merged([first, ...others]: [Bucket, ...Bucket[]]): Bucket {
  for (const { results } of others) for (const [key, row] of results) keepLarger(first, key, row);
  return first;
}

/** Exports with other widths or groups are other views of the same usage. The fullest is used, and else the finest. */
function withoutOverlaps(buckets: readonly Bucket[]): Bucket[] {
  const width = ({ from, to }: Bucket) => to - from;
  const runs: Bucket[][] = [];
  let end = 0;
  for (const bucket of buckets.toSorted((a, b) => a.from - b.from || width(b) - width(a))) {
    if (bucket.from >= end) runs.push([]);
    runs.at(-1)?.push(bucket);
    end = Math.max(end, bucket.to);
  }
  return runs.flatMap((run) => {
    const finestFirst = run.toSorted((a, b) => width(a) - width(b) || b.grouping - a.grouping || a.from - b.from);
    const views = [...groupBy(finestFirst, (bucket) => `${width(bucket)} ${bucket.grouping}`).values()];
    const view = maxBy(views, totalOf) ?? [];
    if (view.every((bucket, index) => bucket.from >= (view[index - 1]?.to ?? 0))) return view;
    const [row] = view[0]?.results.values() ?? [];
    throw new InspectError(`cannot read ${row?.source.file}: its buckets overlap in part with others of the bill`);
  });
}

function addedUp([first, ...others]: [BillRow, ...BillRow[]]): BillRow {
  const all = [first, ...others];
  const part = (name: "cachedInput" | "cacheWriteInput") =>
    all.some(({ usage }) => usage[name] === null) ? null : sum(all, ({ usage }) => usage[name] ?? 0);
  const usage = billedUsage(
    { input: sum(all, (row) => row.usage.input), output: sum(all, (row) => row.usage.output) },
    { cachedInput: part("cachedInput"), cacheWriteInput: part("cacheWriteInput") },
  );
  return { ...first, requests: sum(all, ({ requests }) => requests), usage };
}

/** A rollout knows no key or project, so a row is one bucket and model. */
function addRows(into: BillSink, buckets: Iterable<Bucket>, results: number): void {
  const alike = groupBy(buckets, ({ from, to, grouping }) => `${from} ${to} ${grouping}`);
  const kept = withoutOverlaps([...alike.values()].map(merged));
  into.repeat(results - sum(kept, (bucket) => bucket.results.size));
  for (const bucket of kept)
    for (const rows of groupBy(bucket.results.values(), ({ model }) => model).values()) into.add(addedUp(rows), null);
}

export const openAiUsage: BillFormat = {
  kind: "openai-usage",
  rowIs: "bucket",
  namesThreads: false,
  recognises: (has) =>
    (has("start_time") && has("end_time") && (has("results") || (has("input_tokens") && has("output_tokens")))) ||
    (has("data") && has("has_more") && has("next_page")),
  open(into) {
    const buckets = new Map<string, Bucket>();
    const starts = new Set<number>();
    const unfinished: { end: number; source: Source }[] = [];
    let [end, results] = [0, 0];

    /** The results that one export has for the current bucket so far, by their groups. */
    let run = { bucket: "", lastRow: 0, totals: new Map<string, number[]>() };

    function readBucket(record: RowFields): void {
      const period = { from: timeOf(record, "start_time"), to: timeOf(record, "end_time") };
      if (period.to <= period.from) throw record.fault("end_time", "is not after start_time");
      into.cover(period);
      starts.add(period.from);
      end = period.to;
      const { file, row: position } = record.source;
      const name = `${file} ${period.from} ${period.to}`;
      if (record.has("results") || name !== run.bucket || position !== run.lastRow + 1)
        run = { bucket: name, lastRow: 0, totals: new Map() };
      run.lastRow = position;
      const listed = asArray(record.values.results).map((result) => new RowFields(asObject(result), record.source));
      for (const result of record.has("results") ? listed : [record]) {
        const row = rowOf(result, period);
        if (row.usage.total === 0) continue;
        const create = () => ({ ...period, grouping: 0, results: new Map() });
        const bucket = entryOf(buckets, name, create);
        const groups = GROUPS.map((name) => result.text(name)?.toLowerCase());
        for (const group of groups.keys()) if (groups[group]) bucket.grouping |= 1 << (GROUPS.length - group);
        // Results with the same groups and other counts differ in a column that is gone, or that is not known here.
        const totals = entryOf(run.totals, groups.join("\n"), () => []);
        if (!totals.includes(row.usage.total)) totals.push(row.usage.total);
        keepLarger(bucket, fingerprint([...groups, totals.indexOf(row.usage.total)].join("\n")), row);
        results++;
      }
    }

    return {
      read(record) {
        if (record.has("start_time")) readBucket(record);
        else if (record.values.has_more === true) unfinished.push({ end, source: record.source });
      },
      finish() {
        addRows(into, buckets.values(), results);
        const message = "a page of the bill says has_more, and the page after it is missing";
        for (const { end, source } of unfinished)
          if (!starts.has(end)) into.warn({ code: "bill-incomplete", message, source });
      },
    };
  },
};
