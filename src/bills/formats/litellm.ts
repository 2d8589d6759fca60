// LiteLLM's spend logs: the list that /spend/logs gives, or the pages of /spend/logs/v2.
import type { BillRow } from "../../model/bill.ts";
import type { Finding } from "../../model/findings.ts";
import type { Source } from "../../model/source.ts";
import { groupBy, largest } from "../../support/collections.ts";
import { grouped } from "../../support/words.ts";
import { billedUsage, idIn, modelIn, type RowFields } from "../fields.ts";
import { type BillFormat, billRow } from "../format.ts";

/** Neither endpoint gives or counts more rows than this. */
const ENDPOINT_LIMIT = 10_000;

function rowOf(record: RowFields): BillRow {
  const start = record.time("startTime");
  if (!start) throw record.fault("startTime", "is no time of the form 2026-03-02T14:30:00Z");
  const metadata = record.within("metadata");
  // Version 1.90 has the cache counts only in the provider's own usage, and later ones leave their own out at zero.
  const [extra, provided] = [metadata.within("additional_usage_values"), metadata.within("usage_object")];
  const detail = (group: string, name: string) => provided.within(group).count(name) ?? extra.within(group).count(name);
  const cachedInput = extra.count("cache_read_input_tokens") ?? detail("prompt_tokens_details", "cached_tokens");
  const isEstimate = provided.has("prompt_tokens") && cachedInput === null;
  const usage = billedUsage(record.inputAndOutput("prompt_tokens", "completion_tokens"), {
    cachedInput,
    cacheWriteInput:
      extra.count("cache_creation_input_tokens") ?? detail("prompt_tokens_details", "cache_write_tokens"),
    reasoningOutput: detail("completion_tokens_details", "reasoning_tokens"),
  });
  return billRow(start, usage, {
    source: record.source,
    endedAt: record.time("endTime")?.at,
    usd: record.dollars("spend"),
    // The group is the name that Codex asked for.
    model: modelIn(record.text("model_group") ?? record.text("model")),
    responseId: idIn(record.text("request_id")),
    thread: idIn(record.text("session_id")),
    mark: record.text("call_type")?.includes("compact") ? "compaction" : isEstimate ? "estimate" : null,
  });
}

interface Page {
  number: number;
  of: number;
  size: number | null;
  total: number | null;
  source: Source;
}

function missingIn(pages: readonly [Page, ...Page[]]): Finding[] {
  const of = largest(pages, (page) => page.of);
  const given = new Set(pages.map(({ number }) => number).filter((number) => number >= 1 && number <= of));
  if (given.size === of) return [];
  let first = 1;
  while (given.has(first)) first++;
  const more = of - given.size - 1;
  const which = more > 0 ? `and ${grouped(more)} more are` : "is";
  const message = `page ${first} of the bill's ${grouped(of)} ${which} missing`;
  return [{ code: "bill-incomplete", message, source: pages[0].source }];
}

/** Pages with the same total are one export. The total grows if requests arrive meanwhile, so the rest are pooled. */
function missingPages(pages: readonly Page[]): Finding[] {
  const exports = [...groupBy(pages, ({ size, total }) => `${size} ${total}`).values()];
  const partial = exports.filter((one) => missingIn(one).length > 0).flat();
  return [...groupBy(partial, ({ size }) => size).values()].flatMap(missingIn);
}

export const litellm: BillFormat = {
  kind: "litellm",
  rowIs: "request",
  namesThreads: false,
  recognises: (has) =>
    (has("request_id") && has("prompt_tokens") && has("completion_tokens")) || (has("data") && has("total_pages")),
  open(into) {
    const pages: Page[] = [];
    const lastRows = new Map<string, RowFields>();
    return {
      read(record) {
        const { source } = record;
        if (record.has("request_id")) {
          const row = rowOf(record);
          into.add(row, row.responseId);
          lastRows.set(source.file, record);
          return;
        }
        const [size, total] = [record.count("page_size"), record.count("total")];
        pages.push({ number: record.count("page") ?? 1, of: record.count("total_pages") ?? 0, size, total, source });
        lastRows.delete(source.file);
      },
      finish() {
        for (const finding of missingPages(pages)) into.warn(finding);
        const full =
          pages.find(({ total }) => total === ENDPOINT_LIMIT) ??
          [...lastRows.values()].find(({ source }) => source.row === ENDPOINT_LIMIT);
        const message = `LiteLLM gives at most ${grouped(ENDPOINT_LIMIT)} rows, and this export has that many, so older ones may be missing`;
        if (full) into.warn({ code: "bill-at-limit", message, source: full.source });
      },
    };
  },
};
