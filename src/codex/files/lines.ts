import fs from "node:fs";
import { createRequire } from "node:module";
import type { Time } from "../../model/source.ts";
import { InspectError } from "../../support/errors.ts";
import { END, KIND, ROW_LENGTH, TIME, UNUSUAL } from "../rollout/fast/scanner/row.ts";

const MAX_LINE_BYTES = 256 * 1024 * 1024;

/** One line, without its LF. It is valid only during the call that it is passed to. */
export interface Line {
  number: number;
  bytes: Buffer;
  start: number;
  end: number;
  /** What the scanner made of it stands in `rows`, from `row` on. */
  rows: Float64Array;
  row: number;
  scanner: Scanner;
}

export interface LineSink {
  line(line: Line): void;
}

/** The exports of scanner/scan.ts. */
interface Scanner {
  memory: { buffer: ArrayBuffer; grow(pages: number): void };
  rows: { value: number };
  input: { value: number };
  scan(length: number): number;
  keepOpenLine(length: number): number;
  reset(): void;
  abridgement: { value: number };
  abridge(start: number, end: number, textBytes: number, depth: number): number;
}

/** Node's types leave this global out. */
declare const WebAssembly: {
  Module: new (code: Buffer) => object;
  Instance: new (module: object) => { exports: Scanner };
};

const PAGE_BYTES = 65_536;
const STEP_BYTES = 256 * 1024;
const READ_AHEAD_BYTES = 128;

let compiled: object | undefined;
const idleScanners: Scanner[] = [];

function takeScanner(): Scanner {
  compiled ??= new WebAssembly.Module(fs.readFileSync(createRequire(import.meta.url).resolve("#scanner.wasm")));
  const scanner = idleScanners.pop() ?? new WebAssembly.Instance(compiled).exports;
  scanner.reset();
  return scanner;
}

/** Splits on the LF byte and on nothing else: raw U+2028 and broken UTF-8 both occur inside real records. */
export class LineSplitter {
  private readonly scanner = takeScanner();
  private readonly line: Line = {
    number: 0,
    bytes: Buffer.alloc(0),
    start: 0,
    end: 0,
    rows: new Float64Array(),
    row: 0,
    scanner: this.scanner,
  };
  /** The length of the line that is still open. */
  private open = 0;

  constructor(
    private readonly file: string,
    private readonly sink: LineSink,
  ) {}

  get lines(): number {
    return this.line.number;
  }

  push(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; at += STEP_BYTES) this.scan(chunk.copy(this.space(), 0, at));
  }

  /** Where the next bytes go. A file can be read straight into it, and `scan` is then told how many came. */
  space(): Buffer {
    const needed = this.open + STEP_BYTES + READ_AHEAD_BYTES;
    if (needed > this.line.bytes.length) this.makeRoom(needed);
    return this.line.bytes.subarray(this.open, this.open + STEP_BYTES);
  }

  /** Delivers a last line that has no LF. It may well be cut short, so it is always parsed. */
  flush(): void {
    const { line } = this;
    if (this.open === 0) return;
    Object.assign(line, { number: line.number + 1, start: 0, end: this.open, row: 0 });
    line.rows[KIND] = UNUSUAL;
    this.open = 0;
    this.scanner.reset();
    this.sink.line(line);
  }

  /** Lets the next file use the scanner's memory. */
  close(): void {
    idleScanners.push(this.scanner);
  }

  scan(added: number): void {
    const { line, scanner } = this;
    const length = this.open + added;
    line.end = -1;
    for (let rows = scanner.scan(length); rows > 0; rows = scanner.scan(length)) this.deliver(rows);
    this.open = scanner.keepOpenLine(length);
    if (this.open > MAX_LINE_BYTES) {
      throw new InspectError(`${this.file}:${line.number + 1}: the line is longer than the limit of 256 MiB`);
    }
  }

  private deliver(rows: number): void {
    const { line, sink } = this;
    for (let row = 0; row < rows * ROW_LENGTH; row += ROW_LENGTH) {
      line.number++;
      line.row = row;
      line.start = line.end + 1;
      line.end = (line.rows[row + END] ?? 0) | 0;
      sink.line(line);
    }
  }

  /** A page takes memory only once it is written, so growing generously costs nothing. */
  private makeRoom(bytes: number): void {
    const { memory, input, rows } = this.scanner;
    const missing = input.value + bytes - memory.buffer.byteLength;
    if (missing > 0) memory.grow(Math.ceil((missing + bytes + STEP_BYTES) / PAGE_BYTES));
    this.line.bytes = Buffer.from(memory.buffer, input.value);
    this.line.rows = new Float64Array(memory.buffer, rows.value);
  }
}

/** Trimming also takes off a CR, and a byte order mark, which `cat` can leave in the middle of a file. */
export const lineText = ({ bytes, start, end }: Line): string => bytes.toString("utf8", start, end).trim();

/** The line's JSON with every text cut to `textBytes`, and nothing deeper than `depth`. Null if that is still long. */
export function abridgedText({ bytes, start, end, scanner }: Line, textBytes: number, depth: number): string | null {
  if (end - start <= textBytes) return bytes.toString("utf8", start, end);
  const length = scanner.abridge(bytes.byteOffset + start, bytes.byteOffset + end, textBytes, depth);
  return length < 0 ? null : Buffer.from(bytes.buffer, scanner.abridgement.value, length).toString();
}

/** The time that the scanner read, if it knew the line's kind. */
export const timeOf = ({ rows, row }: Line): Time => (rows[row + KIND] === UNUSUAL ? null : (rows[row + TIME] ?? null));
