import { setImmediate } from "node:timers/promises";
import { ArchiveError } from "../../files/archives.ts";
import { type ChunkOptions, type Chunks, fileChunks, isPlain, unpacked } from "../../files/bytes.ts";
import { LineSplitter, type Splitter } from "../../files/lines.ts";
import type { EventBody, EventSink, Header } from "../../model/events.ts";
import { type ReadOptions, USAGE_ONLY } from "../../model/needs.ts";
import { InspectError } from "../../support/errors.ts";
import { ScanningSplitter } from "./fast/splitter.ts";
import { LineDecoder } from "./line-decoder.ts";

/** Reading is synchronous. After this long it lets the event loop run, so that timers, signals and messages are not held up. */
const LONGEST_TURN_MS = 10;

let turnEndsAt = 0;

async function giveWay(): Promise<void> {
  await setImmediate();
  turnEndsAt = performance.now() + LONGEST_TURN_MS;
}

/** Turns the bytes of one file into events. It can be fed again and again as the file grows. */
export class RolloutReader {
  private readonly decoder: LineDecoder;
  private readonly splitter: Splitter;

  constructor(
    private readonly file: string,
    options: ReadOptions,
    private readonly sink: EventSink,
  ) {
    const decoder = new LineDecoder(file, options, sink);
    const scanning = options.thorough ? null : ScanningSplitter.create(file, decoder);
    this.decoder = decoder;
    this.splitter = scanning ?? new LineSplitter(file, { line: (line) => decoder.parse(line) });
  }

  push(chunk: Buffer): void {
    this.splitter.push(chunk);
  }

  /** Says that no more events are wanted. */
  stop(): void {
    this.decoder.stopped = true;
  }

  /** A plain file, as nearly all are, goes from the disk to the scanner without a copy. */
  async readFile({ chunkBytes, onBytes }: Pick<ChunkOptions, "chunkBytes" | "onBytes"> = {}): Promise<void> {
    const { splitter, decoder } = this;
    let direct = splitter instanceof ScanningSplitter ? splitter : null;
    const chunks = fileChunks(this.file, { chunkBytes, onBytes, into: () => direct?.space() });
    try {
      let next = chunks.next();
      if (!next.done && !(direct && isPlain(next.value))) {
        direct = null;
        return await this.unpack(resumed(Buffer.from(next.value), chunks));
      }
      for (; !next.done; next = chunks.next()) {
        direct?.scan(next.value.length);
        if (performance.now() > turnEndsAt) await giveWay();
        if (decoder.stopped) return;
      }
      this.end();
    } finally {
      chunks.return();
      splitter.close();
    }
  }

  /** Reads a whole stream, compressed or not. */
  read(chunks: Chunks): Promise<void> {
    return this.unpack(chunks).finally(() => this.splitter.close());
  }

  private async unpack(chunks: Chunks): Promise<void> {
    try {
      for await (const chunk of unpacked(chunks)) {
        this.splitter.push(chunk);
        if (performance.now() > turnEndsAt) await giveWay();
        if (this.decoder.stopped) return;
      }
    } catch (error) {
      if (!(error instanceof ArchiveError)) throw error;
      return this.end(error.message);
    }
    this.end();
  }

  /** `fault` is what is wrong with an archive, whose lines were delivered up to there. */
  private end(fault?: string): void {
    const { decoder } = this;
    this.splitter.flush();
    if (fault !== undefined) {
      if (!decoder.recognised) throw new InspectError(`cannot read ${this.file}: ${fault}`);
      this.sink.accept({ kind: "damage", code: "cut-archive", message: fault }, decoder.lines, null);
    }
    decoder.refuseUnlessRecognised();
  }
}

function* resumed(first: Buffer, rest: Iterable<Buffer>): Generator<Buffer> {
  yield first;
  yield* rest;
}

/** Most headers end within one such chunk. */
const HEADER_CHUNK_BYTES = 24 * 1024;

/** The header of a file, compressed or not. Null if its first record is something else. */
export async function readHeader(file: string): Promise<Header | null> {
  const events: EventBody[] = [];
  const reader = new RolloutReader(file, USAGE_ONLY, {
    accept(event) {
      if (event.kind === "damage") return;
      events.push(event);
      reader.stop();
    },
  });
  await reader.readFile({ chunkBytes: HEADER_CHUNK_BYTES });
  return events[0]?.kind === "header" ? events[0].header : null;
}
