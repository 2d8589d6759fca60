import type { LineSink } from "../../files/lines.ts";
import type { ScannedLine } from "./scanned.ts";
import { END, LENGTH } from "./scanner/row.ts";
import { type Batch, type BatchSink, ScanningSplitter, viewsOf } from "./splitter.ts";

const NOTHING = viewsOf(new ArrayBuffer(0));

/** Walks through the batches of one file. It stands for each line in turn, so that a line costs no object. */
export class ScannedLines implements BatchSink, ScannedLine {
  /** Null where WebAssembly cannot run. */
  readonly splitter: ScanningSplitter | null;
  stopped = false;
  number = 0;
  bytes = NOTHING.bytes;
  start = 0;
  end = 0;
  rows = NOTHING.rows;
  doubles = NOTHING.doubles;
  row = 0;
  shift = 0;
  dropped = 0;
  scanner: object = NOTHING;

  constructor(
    file: string,
    private readonly sink: LineSink<ScannedLine>,
  ) {
    this.splitter = ScanningSplitter.create(file, this);
  }

  take({ views, start, firstRow, endRow, shift, dropped, scanner }: Batch): void {
    const { rows } = views;
    this.bytes = views.bytes;
    this.rows = rows;
    this.doubles = views.doubles;
    this.shift = shift;
    this.dropped = dropped;
    this.scanner = scanner;
    this.end = start - 1;
    for (let row = firstRow; row < endRow && !this.stopped; row += rows[row + LENGTH] ?? endRow) {
      this.number++;
      this.row = row;
      this.start = this.end + 1;
      this.end = (rows[row + END] ?? 0) + shift;
      this.sink.line(this);
      this.dropped = 0;
    }
  }

  abridge(textBytes: number, depth: number): string | null {
    return this.splitter?.abridge(this.bytes, this.start, this.end, textBytes, depth) ?? null;
  }
}
