import { Detail, type EventBody, type EventSink, type Header, type ReadOptions } from "../../model/events.ts";
import { InspectError } from "../../support/errors.ts";
import { ArchiveError, type Chunks, fileChunks, isPlain, unpacked } from "../files/bytes.ts";
import { LineSplitter, type Splitter } from "../files/lines.ts";
import { ScanningSplitter } from "./fast/splitter.ts";
import { LineDecoder } from "./line-decoder.ts";

/** Turns the bytes of one file into events. It can be fed again and again as the file grows. */
export class RolloutReader {
  private readonly decoder: LineDecoder;
  private readonly scanning: ScanningSplitter | null;
  private readonly splitter: Splitter;

  constructor(
    private readonly file: string,
    options: ReadOptions,
    private readonly sink: EventSink,
  ) {
    const decoder = new LineDecoder(file, options, sink);
    this.decoder = decoder;
    this.scanning = options.thorough ? null : ScanningSplitter.create(file, decoder);
    this.splitter = this.scanning ?? new LineSplitter(file, { line: (line) => decoder.parse(line) });
  }

  push(chunk: Buffer): void {
    this.splitter.push(chunk);
  }

  /** Says that no more events are wanted. */
  stop(): void {
    this.decoder.stopped = true;
  }

  /** Reads the file. A plain one, as nearly all are, goes from the disk to the scanner without a copy. */
  async readFile(onBytes: (bytes: number) => void, chunkBytes?: number): Promise<void> {
    let direct = this.scanning;
    const chunks = fileChunks(this.file, { chunkBytes, onBytes, into: () => direct?.space() });
    try {
      let next = chunks.next();
      if (!next.done && !(direct && isPlain(next.value))) {
        direct = null;
        return await this.unpack(resumed(Buffer.from(next.value), chunks));
      }
      for (; !next.done; next = chunks.next()) {
        direct?.scan(next.value.length);
        if (this.decoder.stopped) return;
      }
      this.end();
    } finally {
      chunks.return();
      this.splitter.close();
    }
  }

  /** Reads a whole stream, compressed or not. */
  async read(chunks: Chunks): Promise<void> {
    try {
      await this.unpack(chunks);
    } finally {
      this.splitter.close();
    }
  }

  private async unpack(chunks: Chunks): Promise<void> {
    try {
      for await (const chunk of unpacked(chunks)) {
        this.push(chunk);
        if (this.decoder.stopped) return;
      }
    } catch (error) {
      if (!(error instanceof ArchiveError)) throw error;
      this.splitter.flush();
      if (!this.decoder.recognised) throw new InspectError(`cannot read ${this.file}: ${error.message}`);
      this.sink.accept({ kind: "damage", code: "cut-archive", message: error.message }, this.splitter.lines, null);
    }
    this.end();
  }

  private end(): void {
    this.splitter.flush();
    this.decoder.refuseUnlessRecognised();
  }
}

function* resumed(first: Buffer, rest: Iterable<Buffer>): Generator<Buffer> {
  yield first;
  yield* rest;
}

/** Most headers end within one such chunk, and the lines behind them are scanned for nothing. */
const HEADER_CHUNK_BYTES = 24 * 1024;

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
  await reader.readFile(() => {}, HEADER_CHUNK_BYTES);
  return events[0]?.kind === "header" ? events[0].header : null;
}
