import { refuseLongLine, type Splitter } from "../../files/lines.ts";
import { type WasmMemory, WasmPool } from "../../files/wasm.ts";

/** The exports of scanner/scan.ts. */
interface Scanner {
  memory: WasmMemory;
  rows: { value: number };
  input: { value: number };
  abridgement: { value: number };
  reset(): void;
  scan(length: number): number;
  lineCount(): number;
  openLine(): number;
  keepOpenLine(length: number): number;
  abridge(start: number, end: number, textBytes: number, depth: number): number;
}

/** One piece of memory, seen in three ways. */
export interface Views {
  bytes: Buffer;
  rows: Int32Array;
  doubles: Float64Array;
}

export const viewsOf = (memory: ArrayBufferLike): Views => ({
  bytes: Buffer.from(memory),
  rows: new Int32Array(memory),
  doubles: new Float64Array(memory),
});

/** To or from shared memory, `copy` and `set` move one word at a time. `fill` is a plain `memcpy`. */
export const copyInto = (target: Buffer, at: number, source: Buffer): Buffer =>
  target.fill(source, at, at + source.length);

/** Some whole lines, and their rows. It is valid only during the call that it is passed to. */
export interface Batch {
  views: Views;
  /** The lines lie between these places in `bytes`, and the rows between those in `rows`. */
  start: number;
  end: number;
  firstRow: number;
  endRow: number;
  /** Added to an address in a row, it gives a place in `bytes`. */
  shift: number;
  /** How many bytes of inline images were left out of the first line. No other line can have lost any. */
  dropped: number;
  /** Stands for the scanner that wrote the rows. */
  scanner: object;
}

export interface BatchSink {
  /** Once this is set, the rest of the input is not scanned. */
  readonly stopped: boolean;
  take(batch: Batch): void;
}

const PAGE_BYTES = 65_536;

/** Small enough to be scanned while it is still in the processor's cache. */
const STEP_BYTES = 256 * 1024;

/** The scanner loads whole blocks, and so looks a little past the end of its input. */
const READ_AHEAD_BYTES = 128;

/** An instance of the scanner, with what would be slow to ask it for each file. */
interface Instance {
  scanner: Scanner;
  views: Views;
  input: number;
  firstRow: number;
}

const instances = new WasmPool(
  "#scanner.wasm",
  (scanner: Scanner): Instance => ({
    scanner,
    views: viewsOf(scanner.memory.buffer),
    input: scanner.input.value,
    firstRow: scanner.rows.value / 4,
  }),
);

/** Feeds the scanner, and delivers the lines with the rows that describe them. */
export class ScanningSplitter implements Splitter {
  /** The length of the line that is still open, as it stands at the start of the scanner's input. */
  private open = 0;
  private dropped = 0;

  /** Null where WebAssembly cannot run. */
  static create(file: string, sink: BatchSink): ScanningSplitter | null {
    const instance = instances.take();
    return instance && new ScanningSplitter(file, sink, instance);
  }

  private constructor(
    private readonly file: string,
    private readonly sink: BatchSink,
    private readonly instance: Instance,
  ) {
    instance.scanner.reset();
  }

  push(chunk: Buffer): void {
    for (let at = 0; at < chunk.length && !this.sink.stopped; at += STEP_BYTES)
      this.scan(chunk.copy(this.space(), 0, at));
  }

  /** Where the next bytes go. A file can be read straight into it, and `scan` is then told how many came. */
  space(): Buffer {
    const start = this.instance.input + this.open;
    return this.bytesUpTo(start + STEP_BYTES).subarray(start, start + STEP_BYTES);
  }

  scan(added: number): void {
    const { scanner, views, input, firstRow } = this.instance;
    const length = this.open + added;
    let start = input;
    for (let places = scanner.scan(length); places > 0; places = scanner.scan(length)) {
      const [end, dropped] = [scanner.openLine(), this.dropped];
      this.sink.take({ views, start, end, firstRow, endRow: firstRow + places, shift: 0, dropped, scanner });
      if (this.sink.stopped) return;
      this.dropped = 0;
      start = end;
    }
    this.open = scanner.keepOpenLine(length);
    this.dropped += input + length - start - this.open;
    refuseLongLine(this.file, scanner.lineCount() + 1, this.open + this.dropped);
  }

  flush(): void {
    if (this.open > 0) this.push(Buffer.from("\n"));
  }

  close(): void {
    instances.giveBack(this.instance);
  }

  /** See `ScannedLine.abridge`. A line from another scanner is copied into this one's input, which must be unused. */
  abridge(bytes: Buffer, start: number, end: number, textBytes: number, depth: number): string | null {
    if (end - start <= textBytes) return bytes.toString("utf8", start, end);
    const { scanner, input, views } = this.instance;
    const from = bytes === views.bytes ? start : input;
    const own = this.bytesUpTo(from + end - start);
    if (bytes !== views.bytes) copyInto(own, from, bytes.subarray(start, end));
    const length = scanner.abridge(from, from + end - start, textBytes, depth);
    const abridgement = scanner.abridgement.value;
    return length < 0 ? null : own.toString("utf8", abridgement, abridgement + length);
  }

  /** The scanner's memory, grown if need be. A page takes memory only once it is written, so it grows generously. */
  private bytesUpTo(end: number): Buffer {
    const { instance } = this;
    if (end + READ_AHEAD_BYTES > instance.views.bytes.length) {
      instance.scanner.memory.grow(Math.ceil((end + STEP_BYTES) / PAGE_BYTES));
      instance.views = viewsOf(instance.scanner.memory.buffer);
    }
    return instance.views.bytes;
  }
}
