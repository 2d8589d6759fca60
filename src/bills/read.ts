import { isObject } from "../codex/json.ts";
import { ArchiveError } from "../files/archives.ts";
import { fileChunks, unpacked } from "../files/bytes.ts";
import { type Bill, type BillRow, BillRows } from "../model/bill.ts";
import type { Finding } from "../model/findings.ts";
import type { Period } from "../model/period.ts";
import { InspectError } from "../support/errors.ts";
import { grouped } from "../support/words.ts";
import { csvLayout, readCsv } from "./csv.ts";
import { RowFields } from "./fields.ts";
import { type BillFormat, type BillSink, type FormatReader, refusal } from "./format.ts";
import { codexLog } from "./formats/codex-log.ts";
import { litellm } from "./formats/litellm.ts";
import { openAiUsage } from "./formats/openai-usage.ts";
import { openRouter } from "./formats/openrouter.ts";
import { JsonSplitter } from "./json.ts";

const FORMATS: BillFormat[] = [litellm, codexLog, openAiUsage, openRouter];

const MOST_ROWS = 2_000_000;

/** Enough for a CSV's header and a sample of its numbers. */
const HEAD_BYTES = 64 * 1024;

const formatWith = (names: readonly string[]) => FORMATS.find((one) => one.recognises((name) => names.includes(name)));

const areDailySums = (names: readonly string[]): boolean =>
  (names.some((name) => /^(?:date|day|startTime|start_time|results)$/.test(name)) &&
    names.some((name) => /token|spend|requests|^amount_value$/i.test(name))) ||
  (names.includes("results") && names.includes("metadata"));

/** From a fingerprint to its row. A `Map` of a million would lie on the heap, which then grows to several times its size. */
class RowIndex {
  private keys = new Float64Array(1024).fill(Number.NaN);
  private rows = new Int32Array(1024);
  private size = 0;

  get(key: number): number | undefined {
    const place = this.placeOf(key);
    return this.keys[place] === key ? this.rows[place] : undefined;
  }

  set(key: number, row: number): void {
    const place = this.placeOf(key);
    this.size += Number(this.keys[place] !== key);
    this.keys[place] = key;
    this.rows[place] = row;
    if (this.size < 0.6 * this.keys.length) return;
    const { keys, rows } = this;
    [this.keys, this.rows, this.size] = [
      new Float64Array(2 * keys.length).fill(Number.NaN),
      new Int32Array(2 * keys.length),
      0,
    ];
    for (let old = 0; old < keys.length; old++) if (!Number.isNaN(keys[old])) this.set(keys[old] ?? 0, rows[old] ?? 0);
  }

  private placeOf(key: number): number {
    const { keys } = this;
    let place = key % keys.length;
    while (keys[place] !== key && !Number.isNaN(keys[place])) place = (place + 1) % keys.length;
    return place;
  }
}

/** Gathers one bill from its files. */
class BillReader implements BillSink {
  private opened: { format: BillFormat; reader: FormatReader; file: string } | null = null;
  private readonly rows = new BillRows();
  private rowWith = new RowIndex();
  private readonly findings: Finding[] = [];
  private span: Period | null = null;
  private repeatedRows = 0;
  private emptyRows = 0;

  add(row: BillRow, identity: number | null): void {
    const earlier = identity === null ? undefined : this.rowWith.get(identity);
    if (earlier !== undefined) {
      this.repeatedRows++;
      // Whatever the order of the files, the later export and the exacter time win.
      const { usage, roundingMs } = earlier === -1 ? row : this.rows.get(earlier);
      if ((row.usage.total - usage.total || roundingMs - row.roundingMs) > 0) this.rows.set(earlier, row);
      if (earlier !== -1 || row.usage.total === 0) return;
    }
    if (identity !== null) this.rowWith.set(identity, row.usage.total === 0 ? -1 : this.rows.length);
    this.cover({ from: row.at - row.roundingMs, to: Math.max(row.endedAt ?? 0, row.at + row.roundingMs + 1) });
    if (row.usage.total === 0) this.emptyRows++;
    else this.rows.set(this.rows.length, row);
    if (this.rows.length + this.emptyRows > MOST_ROWS) {
      const limit = `the limit of ${grouped(MOST_ROWS)} rows`;
      throw new InspectError(`cannot read ${row.source.file}: the bill passes ${limit}; export a shorter period`);
    }
  }

  repeat(rows: number): void {
    this.repeatedRows += rows;
  }

  cover({ from, to }: Period): void {
    this.span = { from: Math.min(from, this.span?.from ?? from), to: Math.max(to, this.span?.to ?? to) };
  }

  warn(finding: Finding): void {
    this.findings.push(finding);
  }

  async readFile(file: string, onBytes?: (bytes: number) => void): Promise<void> {
    let cutAt: number | null = null;
    const source = unpacked(fileChunks(file, { onBytes }));
    let isArchiveCut = false;
    async function next(): Promise<Buffer | null> {
      try {
        return (await source.next()).value ?? null;
      } catch (error) {
        if (!(error instanceof ArchiveError)) throw error;
        isArchiveCut = true;
        return null;
      }
    }
    try {
      let head = Buffer.alloc(0);
      for (let chunk = await next(); chunk; chunk = head.length < HEAD_BYTES ? await next() : null)
        head = Buffer.concat([head, chunk]);
      async function* chunks(): AsyncGenerator<Buffer> {
        for (let chunk: Buffer | null = head; chunk; chunk = await next()) yield chunk;
      }
      const isJson = /^\s*[[{]/.test(head.toString("utf8", 0, 4096));
      cutAt = await (isJson ? this.readJson(file, chunks()) : this.readSheet(file, head, chunks()));
    } finally {
      await source.return(undefined);
    }
    if (cutAt === null && !isArchiveCut) return;
    const message = "a file of the bill is cut short or damaged; its whole rows were used";
    this.warn({ code: "bill-incomplete", message, source: { file, line: cutAt ?? 1 } });
  }

  finish([file = ""]: readonly string[]): Bill {
    if (!this.opened) throw refusal(file, false, "is not a bill, or is one without a row");
    this.opened.reader.finish?.();
    this.rowWith = new RowIndex();
    this.rows.sort();
    const { kind, rowIs, namesThreads } = this.opened.format;
    const { rows, span, repeatedRows, emptyRows, findings } = this;
    return { kind, rowIs, namesThreads, rows, span, repeatedRows, emptyRows, findings };
  }

  private readerOf(format: BillFormat, file: string): FormatReader {
    this.opened ??= { format, reader: format.open(this), file };
    if (this.opened.format === format) return this.opened.reader;
    const kinds = `${file} is a bill of the kind ${format.kind}, and ${this.opened.file} of ${this.opened.format.kind}`;
    throw new InspectError(`${kinds}. They may hold the same requests, so give one kind at a time`);
  }

  /** Returns the first line on which the file is cut short, if it is. */
  private async readJson(file: string, chunks: AsyncIterable<Buffer>): Promise<number | null> {
    let cutAt: number | null = null;
    let [row, known] = [0, 0];
    const visit = (value: unknown, line: number): void => {
      if (Array.isArray(value)) {
        for (const element of value) visit(element, line);
        return;
      }
      const record = isObject(value) ? value : {};
      const isPage = Array.isArray(record.data);
      if (isPage) visit(record.data, line);
      const format = FORMATS.find((one) => one.recognises((name) => Object.hasOwn(record, name)));
      const source = { file, line, row: isPage ? row : ++row };
      if (format) {
        known++;
        this.readerOf(format, file).read(new RowFields(record, source));
      } else if (!isPage) {
        if (known === 0) throw refusal(file, areDailySums(Object.keys(record)));
        throw new InspectError(`cannot read ${file}, row ${row}: it lacks fields that the rows before it have`);
      }
    };
    const splitter = new JsonSplitter(file, {
      value: visit,
      broken(line) {
        cutAt ??= line;
      },
    });
    for await (const chunk of chunks) splitter.push(chunk);
    splitter.end();
    if (known === 0 && cutAt !== null && !this.opened)
      throw refusal(file, false, "is not a bill, or is cut short before its first row");
    return cutAt;
  }

  private readSheet(file: string, head: Buffer, chunks: AsyncIterable<Buffer>): Promise<number | null> {
    const sample = head.subarray(0, HEAD_BYTES);
    const layout = csvLayout(sample, (names) => formatWith(names) !== undefined);
    const format = layout && formatWith(layout.columns);
    if (!layout || !format) {
      if (head.toString("latin1", 0, 4) === "PK\x03\x04")
        throw refusal(file, false, "is not a bill but a workbook or a zip archive; save or unpack it as CSV");
      throw refusal(file, csvLayout(sample, areDailySums) !== null);
    }
    const reader = this.readerOf(format, file);
    const isHeader = (names: string[]) => formatWith(names) === format;
    return readCsv(file, chunks, layout, isHeader, (row) => reader.read(row));
  }
}

/** Reads the files of one bill, in any order. Its kind is told from their content. */
export async function readBill(files: readonly string[], onBytes?: (bytes: number) => void): Promise<Bill> {
  const reader = new BillReader();
  for (const file of files) await reader.readFile(file, onBytes);
  return reader.finish(files);
}
