// Brings the bytes of a file or a stream to a splitter, unpacked.
import { ArchiveError, type Chunks, fileChunks, isPlain, unpacked } from "../files/bytes.ts";
import type { Splitter } from "../files/lines.ts";
import { ScanningSplitter } from "./fast/splitter.ts";

export interface FeedOptions {
  /** Says whether the rest is no longer wanted. */
  isStopped(): boolean;
  /** Told how many more bytes of the file have been read. */
  onBytes?: (bytes: number) => void;
  chunkBytes?: number;
}

/** What is wrong with an archive, whose lines were delivered up to the fault. Null if nothing is. */
export type Fault = string | null;

export async function feedChunks(splitter: Splitter, chunks: Chunks, { isStopped }: FeedOptions): Promise<Fault> {
  let fault: Fault = null;
  try {
    for await (const chunk of unpacked(chunks)) {
      splitter.push(chunk);
      if (isStopped()) return null;
    }
  } catch (error) {
    if (!(error instanceof ArchiveError)) throw error;
    fault = error.message;
  }
  splitter.flush();
  return fault;
}

/** A plain file, as nearly all are, goes from the disk to the scanner without a copy. */
export async function feedFile(splitter: Splitter, file: string, options: FeedOptions): Promise<Fault> {
  const { isStopped, onBytes, chunkBytes } = options;
  let direct = splitter instanceof ScanningSplitter ? splitter : null;
  const chunks = fileChunks(file, { chunkBytes, onBytes, into: () => direct?.space() });
  try {
    let next = chunks.next();
    if (!next.done && !(direct && isPlain(next.value))) {
      direct = null;
      return await feedChunks(splitter, resumed(Buffer.from(next.value), chunks), options);
    }
    for (; !next.done; next = chunks.next()) {
      direct?.scan(next.value.length);
      if (isStopped()) return null;
    }
    splitter.flush();
    return null;
  } finally {
    chunks.return();
  }
}

function* resumed(first: Buffer, rest: Iterable<Buffer>): Generator<Buffer> {
  yield first;
  yield* rest;
}
