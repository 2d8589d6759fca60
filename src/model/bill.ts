import { entryOf } from "../support/collections.ts";
import type { Finding } from "./findings.ts";
import type { Period } from "./period.ts";
import type { Source } from "./source.ts";

/** The other side's record of the same requests. Its figures are compared with ours, and enter none of our totals. */
export interface Bill {
  kind: BillKind;
  /** Whether a row is one request, or all requests of one model in a span of time. */
  rowIs: "request" | "bucket";
  /** Whether a row's `thread` is the one that made the request. Otherwise it may be a parent, or mean nothing. */
  namesThreads: boolean;
  rows: BillRows;
  /** The time that the bill covers, by its own clock. Null if it has no row. */
  span: Period | null;
  /** Rows that were left out because they stand in the files twice. */
  repeatedRows: number;
  /** Rows that were left out because they have no tokens, such as failures. */
  emptyRows: number;
  findings: Finding[];
}

export type BillKind = "litellm" | "codex-log" | "openai-usage" | "openrouter";

/** As `Usage`, but a part that the bill does not give is null. */
export interface BilledUsage {
  input: number;
  cachedInput: number | null;
  cacheWriteInput: number | null;
  output: number;
  reasoningOutput: number | null;
  total: number;
}

export const OPTIONAL_PARTS = ["cachedInput", "cacheWriteInput", "reasoningOutput"] as const;

export interface BillSource extends Source {
  /** From 1: the element of a list, the line after a CSV's header, or the log event with counts. */
  readonly row: number;
}

/** A bill holds other people's ids, so a row keeps only their `fingerprint`. */
export interface BillRow {
  source: BillSource;
  /** When the request or the bucket began, or else the only time that the bill gives. */
  at: number;
  endedAt: number | null;
  /** How far `at` can be from the real time, because it was cut to whole seconds. */
  roundingMs: number;
  requests: number;
  usage: BilledUsage;
  usd: number | null;
  /** As `modelKey` gives it. It can be a private name, and is never printed. */
  model: string | null;
  responseId: number | null;
  thread: number | null;
  /** `estimate` marks counts that lack the provider's details, and so may be the gateway's own. */
  mark: (typeof MARKS)[number];
}

const MARKS = [null, "compaction", "prewarm", "estimate"] as const;

/** 53 bits of two multiplicative hashes. Two of a million ids share one in about one bill of 18,000. */
export function fingerprint(text: string): number {
  let [high, low] = [0x811c9dc5, 0x9e3779b9];
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    high = Math.imul(high ^ code, 0x85ebca6b);
    high ^= high >>> 13;
    low = Math.imul(low ^ code, 0xc2b2ae35);
    low ^= low >>> 16;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** A bill calls `gpt-5.5` also `openai/gpt-5.5`, `gpt-5.5-2026-07-09` or `openai/gpt-5.5-20260709`. */
export const modelKey = (model: string): string => model.toLowerCase().replace(/^.*\/|-20\d\d-?\d\d-?\d\d(?=:|$)/g, "");

const [WIDE, NARROW] = [10, 7];
const BLOCK_ROWS = 4096;

/** Times, counts of tokens and fingerprints need 53 bits. Places, and positions in a list, fit into 32. */
interface Block {
  wide: Float64Array;
  narrow: Uint32Array;
}

const newBlock = (rows: number): Block => ({
  wide: new Float64Array(rows * WIDE),
  narrow: new Uint32Array(rows * NARROW),
});

const NO_BLOCK = newBlock(0);

const orNull = (value: number | undefined): number | null =>
  value === undefined || Number.isNaN(value) ? null : value;

/** Rows kept as numbers. As objects, a million of them would take twice the memory, and as much again to collect. */
export class BillRows {
  length = 0;
  private readonly blocks: Block[] = [];
  /** The names of files and models. */
  private readonly texts: (string | null)[] = [];
  private readonly textIndex = new Map<string | null, number>();
  private order: Uint32Array | null = null;

  /** Replaces a row, or adds one at `length`. */
  set(index: number, row: BillRow): void {
    const { source, usage } = row;
    if (index === this.blocks.length * BLOCK_ROWS) this.blocks.push(newBlock(BLOCK_ROWS));
    const { wide, narrow } = this.blocks[Math.floor(index / BLOCK_ROWS)] ?? NO_BLOCK;
    let at = (index % BLOCK_ROWS) * WIDE;
    wide[at++] = row.at;
    wide[at++] = row.endedAt ?? Number.NaN;
    wide[at++] = usage.input;
    wide[at++] = usage.cachedInput ?? Number.NaN;
    wide[at++] = usage.cacheWriteInput ?? Number.NaN;
    wide[at++] = usage.output;
    wide[at++] = usage.reasoningOutput ?? Number.NaN;
    wide[at++] = row.usd ?? Number.NaN;
    wide[at++] = row.responseId ?? Number.NaN;
    wide[at] = row.thread ?? Number.NaN;
    const [file, model] = [this.indexOf(source.file), this.indexOf(row.model)];
    narrow.set(
      [file, source.line, source.row, row.roundingMs, row.requests, model, MARKS.indexOf(row.mark)],
      (index % BLOCK_ROWS) * NARROW,
    );
    this.length = Math.max(this.length, index + 1);
  }

  get(index: number): BillRow {
    const stored = this.order?.[index] ?? index;
    const { wide, narrow } = this.blocks[Math.floor(stored / BLOCK_ROWS)] ?? NO_BLOCK;
    let [w, n] = [(stored % BLOCK_ROWS) * WIDE, (stored % BLOCK_ROWS) * NARROW];
    const row = {
      at: wide[w++] ?? 0,
      endedAt: orNull(wide[w++]),
      usage: {
        input: wide[w++] ?? 0,
        cachedInput: orNull(wide[w++]),
        cacheWriteInput: orNull(wide[w++]),
        output: wide[w++] ?? 0,
        reasoningOutput: orNull(wide[w++]),
        total: 0,
      },
      usd: orNull(wide[w++]),
      responseId: orNull(wide[w++]),
      thread: orNull(wide[w]),
      source: { file: this.texts[narrow[n++] ?? 0] ?? "", line: narrow[n++] ?? 0, row: narrow[n++] ?? 0 },
      roundingMs: narrow[n++] ?? 0,
      requests: narrow[n++] ?? 0,
      model: this.texts[narrow[n++] ?? 0] ?? null,
      mark: MARKS[narrow[n] ?? 0] ?? null,
    };
    row.usage.total = row.usage.input + row.usage.output;
    return row;
  }

  /** The same as `get(index).at`, for searches. */
  timeAt(index: number): number {
    const stored = this.order?.[index] ?? index;
    return this.blocks[Math.floor(stored / BLOCK_ROWS)]?.wide[(stored % BLOCK_ROWS) * WIDE] ?? Number.NaN;
  }

  /** Puts the rows in order of time, whatever the order of the files. No row may be set afterwards. */
  sort(): void {
    const tieBreak = (a: BillRow, b: BillRow) =>
      a.usage.total - b.usage.total || (a.responseId ?? a.thread ?? 0) - (b.responseId ?? b.thread ?? 0);
    this.order = new Uint32Array(this.length)
      .map((_, index) => index)
      .sort((a, b) => this.timeAt(a) - this.timeAt(b) || tieBreak(this.get(a), this.get(b)));
  }

  private indexOf(text: string | null): number {
    return entryOf(this.textIndex, text, () => this.texts.push(text) - 1);
  }
}
