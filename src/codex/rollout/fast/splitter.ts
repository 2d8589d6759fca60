import { type LineSink, refuseLongLine, type Splitter } from "../../../files/lines.ts";
import { WasmInstances, type WasmMemory } from "../../../files/wasm.ts";
import type { ScannedLine } from "./scanned.ts";
import { END, LENGTH } from "./scanner/row.ts";

/** The exports of scanner/scan.ts. */
interface Scanner {
  memory: WasmMemory;
  rows: { value: number };
  input: { value: number };
  abridgement: { value: number };
  reset(): void;
  scan(length: number): number;
  keepOpenLine(length: number): number;
  abridge(start: number, end: number, textBytes: number, depth: number): number;
}

const PAGE_BYTES = 65_536;

/** Small enough to be scanned while it is still in the processor's cache. */
const STEP_BYTES = 256 * 1024;

/** The scanner loads whole blocks, and so looks a little past the end of its input. */
const READ_AHEAD_BYTES = 128;

/** One piece of memory, seen in three ways. */
const viewsOf = ({ buffer }: WasmMemory) => ({
  bytes: Buffer.from(buffer),
  rows: new Int32Array(buffer),
  doubles: new Float64Array(buffer),
});

/** An instance of the scanner. It also stands for each line in turn, so that a line costs no object. */
class LineCursor implements ScannedLine {
  number = 0;
  start = 0;
  end = 0;
  row = 0;
  dropped = 0;
  bytes: Buffer;
  rows: Int32Array;
  doubles: Float64Array;
  readonly input: number;
  readonly firstRow: number;

  constructor(readonly scanner: Scanner) {
    ({ bytes: this.bytes, rows: this.rows, doubles: this.doubles } = viewsOf(scanner.memory));
    this.input = scanner.input.value;
    this.firstRow = scanner.rows.value / 4;
  }

  /** A page takes memory only once it is written, so the memory grows generously. */
  makeRoom(end: number): void {
    if (end + READ_AHEAD_BYTES <= this.bytes.length) return;
    this.scanner.memory.grow(Math.ceil((end + STEP_BYTES) / PAGE_BYTES));
    Object.assign(this, viewsOf(this.scanner.memory));
  }

  abridge(textBytes: number, depth: number): string | null {
    const { scanner, bytes, start, end } = this;
    if (end - start <= textBytes) return bytes.toString("utf8", start, end);
    const length = scanner.abridge(start, end, textBytes, depth);
    const abridgement = scanner.abridgement.value;
    return length < 0 ? null : bytes.toString("utf8", abridgement, abridgement + length);
  }
}

const cursors = new WasmInstances("#scanner.wasm", (scanner: Scanner) => new LineCursor(scanner));

/** Feeds the scanner, and delivers the lines with the rows that describe them. */
export class ScanningSplitter implements Splitter {
  /** The length of the line that is still open, as it stands at the start of the scanner's input. */
  private open = 0;

  /** Null where WebAssembly cannot run. */
  static create(file: string, sink: LineSink<ScannedLine>): ScanningSplitter | null {
    const cursor = cursors.take();
    return cursor && new ScanningSplitter(file, sink, cursor);
  }

  private constructor(
    private readonly file: string,
    private readonly sink: LineSink<ScannedLine>,
    private readonly line: LineCursor,
  ) {
    line.scanner.reset();
    line.number = 0;
    line.dropped = 0;
  }

  push(chunk: Buffer): void {
    for (let at = 0; at < chunk.length && !this.sink.stopped; at += STEP_BYTES)
      this.scan(chunk.copy(this.space(), 0, at));
  }

  /** Where the next bytes go. A file can be read straight into it, and `scan` is then told how many came. */
  space(): Buffer {
    const start = this.line.input + this.open;
    this.line.makeRoom(start + STEP_BYTES);
    return this.line.bytes.subarray(start, start + STEP_BYTES);
  }

  scan(added: number): void {
    const { line, sink } = this;
    const { scanner, rows, input, firstRow } = line;
    const length = this.open + added;
    let start = input;
    for (let places = scanner.scan(length); places > 0; places = scanner.scan(length)) {
      for (let row = firstRow; row < firstRow + places; row += rows[row + LENGTH] ?? places) {
        line.number++;
        line.row = row;
        line.start = start;
        line.end = rows[row + END] ?? 0;
        sink.line(line);
        if (sink.stopped) return;
        line.dropped = 0;
        start = line.end + 1;
      }
    }
    this.open = scanner.keepOpenLine(length);
    line.dropped += input + length - start - this.open;
    refuseLongLine(this.file, line.number + 1, this.open + line.dropped);
  }

  flush(): void {
    if (this.open > 0) this.push(Buffer.from("\n"));
  }

  close(): void {
    cursors.giveBack(this.line);
  }
}
