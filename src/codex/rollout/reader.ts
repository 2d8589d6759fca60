import { Detail, type EventBody, type EventSink, type Header, type ReadOptions } from "../../model/events.ts";
import { InspectError } from "../../support/errors.ts";
import type { Chunks } from "../files/bytes.ts";
import { LineSplitter, type Splitter } from "../files/lines.ts";
import { ScannedLines } from "./fast/lines.ts";
import { type Fault, feedChunks, feedFile } from "./feed.ts";
import { LineDecoder } from "./line-decoder.ts";
import type { Scout } from "./scout/scout.ts";

export interface FileOptions {
  /** Told how many more bytes of the file have been read. */
  onBytes?: (bytes: number) => void;
  chunkBytes?: number;
  /** It may have scanned the file already. */
  scout?: Scout | null;
}

/** Turns the bytes of one file into events. It can be fed again and again as the file grows. */
export class RolloutReader {
  private readonly decoder: LineDecoder;
  /** Null without the fast path. */
  private readonly scanned: ScannedLines | null;
  private readonly splitter: Splitter;
  private stopped = false;
  private readonly isStopped = () => this.stopped;

  constructor(
    private readonly file: string,
    options: ReadOptions,
    private readonly sink: EventSink,
  ) {
    const decoder = new LineDecoder(file, options, sink);
    const scanned = options.thorough ? null : new ScannedLines(file, decoder);
    this.decoder = decoder;
    this.scanned = scanned?.splitter ? scanned : null;
    this.splitter = scanned?.splitter ?? new LineSplitter(file, { line: (line) => decoder.parse(line) });
  }

  push(chunk: Buffer): void {
    this.splitter.push(chunk);
  }

  /** Says that no more events are wanted. */
  stop(): void {
    this.stopped = true;
    if (this.scanned) this.scanned.stopped = true;
  }

  async readFile({ onBytes, chunkBytes, scout }: FileOptions = {}): Promise<void> {
    const { file, scanned, splitter, isStopped } = this;
    try {
      if (scanned && scout?.turnTo(file)) this.end(scout.deliver(scanned, onBytes));
      else this.end(await feedFile(splitter, file, { isStopped, onBytes, chunkBytes }));
    } finally {
      splitter.close();
    }
  }

  /** Reads a whole stream, compressed or not. */
  async read(chunks: Chunks): Promise<void> {
    try {
      this.end(await feedChunks(this.splitter, chunks, { isStopped: this.isStopped }));
    } finally {
      this.splitter.close();
    }
  }

  private end(fault: Fault): void {
    const { decoder } = this;
    if (fault !== null) {
      if (!decoder.recognised) throw new InspectError(`cannot read ${this.file}: ${fault}`);
      this.sink.accept({ kind: "damage", code: "cut-archive", message: fault }, decoder.lines, null);
    }
    decoder.refuseUnlessRecognised();
  }
}

/** Most headers end within one such chunk. */
const HEADER_FILE: FileOptions = { chunkBytes: 24 * 1024 };

const HEADER_OPTIONS: ReadOptions = { detail: Detail.usage, content: false };

/** The header of a file, compressed or not. Null if its first record is something else. */
export async function readHeader(file: string): Promise<Header | null> {
  const events: EventBody[] = [];
  const reader = new RolloutReader(file, HEADER_OPTIONS, {
    accept(event) {
      if (event.kind === "damage") return;
      events.push(event);
      reader.stop();
    },
  });
  await reader.readFile(HEADER_FILE);
  return events[0]?.kind === "header" ? events[0].header : null;
}
