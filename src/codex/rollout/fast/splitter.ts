import type { Time } from "../../../model/source.ts";
import { type Line, type LineSink, refuseLongLine, type Splitter } from "../../files/lines.ts";
import { type WasmMemory, WasmPool } from "../../files/wasm.ts";
import { END, KIND, ROW_LENGTH, TIME, UNUSUAL } from "./scanner/row.ts";

/** The exports of scanner/scan.ts. */
export interface Scanner {
  memory: WasmMemory;
  rows: { value: number };
  input: { value: number };
  abridgement: { value: number };
  reset(): void;
  scan(length: number): number;
  keepOpenLine(length: number): number;
  abridge(start: number, end: number, textBytes: number, depth: number): number;
}

/** A line in the scanner's memory. Inline images in it may have been cut short. */
export interface ScannedLine extends Line {
  /** What the scanner made of it stands in `rows`, from `row` on. */
  rows: Float64Array;
  row: number;
  /** How many bytes of inline images were left out. */
  dropped: number;
  scanner: Scanner;
}

const PAGE_BYTES = 65_536;

/** Small enough to be scanned while it is still in the processor's cache. */
const STEP_BYTES = 256 * 1024;

/** The scanner loads whole blocks, and so looks a little past the end of its input. */
const READ_AHEAD_BYTES = 128;

const scanners = new WasmPool<Scanner>("#scanner.wasm");

/** Feeds the scanner, and delivers each line with the row that describes it. */
export class ScanningSplitter implements Splitter {
  private readonly line: ScannedLine;
  /** The length of the line that is still open, as it stands at the start of the scanner's input. */
  private open = 0;

  /** Null where WebAssembly cannot run. */
  static create(file: string, sink: LineSink<ScannedLine>): ScanningSplitter | null {
    const scanner = scanners.take();
    return scanner && new ScanningSplitter(file, sink, scanner);
  }

  private constructor(
    private readonly file: string,
    private readonly sink: LineSink<ScannedLine>,
    scanner: Scanner,
  ) {
    scanner.reset();
    const bytes = Buffer.from(scanner.memory.buffer, scanner.input.value);
    const rows = new Float64Array(scanner.memory.buffer, scanner.rows.value);
    this.line = { number: 0, bytes, start: 0, end: 0, rows, row: 0, dropped: 0, scanner };
  }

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

  scan(added: number): void {
    const { line } = this;
    const { scanner } = line;
    const length = this.open + added;
    line.end = -1;
    for (let rows = scanner.scan(length); rows > 0; rows = scanner.scan(length)) this.deliver(rows);
    this.open = scanner.keepOpenLine(length);
    line.dropped += length - (line.end + 1) - this.open;
    refuseLongLine(this.file, line.number + 1, this.open + line.dropped);
  }

  flush(): void {
    if (this.open > 0) this.push(Buffer.from("\n"));
  }

  close(): void {
    scanners.giveBack(this.line.scanner);
  }

  private deliver(rows: number): void {
    const { line, sink } = this;
    for (let row = 0; row < rows * ROW_LENGTH; row += ROW_LENGTH) {
      line.number++;
      line.row = row;
      line.start = line.end + 1;
      line.end = (line.rows[row + END] ?? 0) | 0;
      sink.line(line);
      line.dropped = 0;
    }
  }

  /** A page takes memory only once it is written, so growing generously costs nothing. */
  private makeRoom(bytes: number): void {
    const { memory, input, rows } = this.line.scanner;
    memory.grow(Math.ceil((bytes + STEP_BYTES) / PAGE_BYTES));
    this.line.bytes = Buffer.from(memory.buffer, input.value);
    this.line.rows = new Float64Array(memory.buffer, rows.value);
  }
}

/** The line's JSON with every text cut to `textBytes`, and nothing deeper than `depth`. Null if that is still long. */
export function abridgedText(line: ScannedLine, textBytes: number, depth: number): string | null {
  const { bytes, start, end, scanner } = line;
  if (end - start <= textBytes) return bytes.toString("utf8", start, end);
  const length = scanner.abridge(bytes.byteOffset + start, bytes.byteOffset + end, textBytes, depth);
  return length < 0 ? null : Buffer.from(bytes.buffer, scanner.abridgement.value, length).toString();
}

/** The time that the scanner read, if it knew the line's type. */
export const timeOf = ({ rows, row }: ScannedLine): Time =>
  rows[row + KIND] === UNUSUAL ? null : (rows[row + TIME] ?? null);
